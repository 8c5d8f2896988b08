/* The stages of a step never need all their arrays at once. A rank with a large share gives back the pages of
   those that are idle, which changes no result. */
#pragma once

#include "sim/simulation.h"

void release_before_assembly(Simulation *sim);
void release_before_solve(Simulation *sim);

/* Once the bodies have moved. */
void release_solver(Simulation *sim);
