/* A problem's vectors on a device. It has the operations of the methods that take one, and no others. */
#pragma once

#include "problem/problem.h"

extern const VectorOperations device_vectors;
