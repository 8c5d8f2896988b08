/* Tells the user where a step failed to converge, and what to change. */
#pragma once

#include "dynamics/impulses.h"

/* Collective. Call it after a step's last solve. It speaks at the first, tenth,
   hundredth ... unconverged step of the run, and at the one that ends a strict run. */
void explain_nonconvergence(ContactSystem *system, const Solver *solver, const StepReport *report,
                            const Step *step);

/* A warning is given at its first, tenth, hundredth occasion, and so on. */
bool is_power_of_ten(int64_t number);

#define RIGID_AT_GIVEN_VOLUME                                                                             \
    "Rigid grains at a given volume have no defined stress once they jam, whatever the iterations. Give " \
    "their material a youngs_modulus, or put an axis of the domain under a stress."
