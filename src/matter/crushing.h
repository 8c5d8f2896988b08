/* Splits the grains whose largest contact force is too much for them. Both are collective. */
#pragma once

#include "matter/breaks.h"
#include "measure/view.h"

/* Once the step's impulses are known, and before the bodies move. `forces` then runs parallel to them. */
typedef ARRAY(Vec3) LargestForces;
void find_largest_forces(LargestForces *forces, const StepView *view, Halo *halo);

/* Once the contacts are in the cache, and before the bodies migrate. Returns whether any was crushed,
   and all bodies are then awake. */
bool crush_grains(const LargestForces *forces, Breaks *breaks, Domain *domain, int64_t *next_id,
                  const Step *step);
