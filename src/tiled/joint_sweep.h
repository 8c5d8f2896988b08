/* A mechanism's turn in a sweep. Row by row, a chain with a heavy end would take thousands of sweeps, so all
   its rows are solved together: by an active-set method, which keeps its factor for as long as the same
   rows are off their bounds. */
#pragma once

#include "tiled/joint_blocks.h"

void joints_sweep(JointArrays arrays, GLOBAL JointBlock *block, const Cones *cones, const Vector *offset,
                  Sweep sweep, GLOBAL Slot *slots);

/* After that. */
void joints_add_sums(JointArrays arrays, GLOBAL const JointBlock *block, SweepSums *sums);
