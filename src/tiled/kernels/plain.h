/* The reference kernels: one contact at a time, in portable C. */
#pragma once

#include "tiled/kernels/scalar_slots.h"

#include "tiled/kernels/table.h"
