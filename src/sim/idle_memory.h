/* The stages of a step never need all their arrays at once. A rank with a large share gives back the pages of
   those that are idle, which changes no result. */
#pragma once

#include "sim/round_parts.h"

void release_before_assembly(const RoundParts *parts);
void release_before_solve(const RoundParts *parts);

/* Once the bodies have moved. */
void release_solver(const RoundParts *parts);
