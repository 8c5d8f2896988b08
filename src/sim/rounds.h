/* The middle of a step, from the bodies' free velocities to those that they travel by. */
#pragma once

#include "sim/round_parts.h"

/* Detects and solves, again and again if the solution takes bodies where they were not expected, or breaks a
   weld. */
bool run_rounds(const RoundParts *parts, Step *step, Error *error);
