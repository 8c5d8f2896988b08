/* Chooses the length that accuracy allows an automatic step. docs/scene.md lists the limits. */
#pragma once

#include "contact/search.h"
#include "model/step.h"

/* Collective, between steps. Sets the clock's `allowed`. `last` is of the step before, and `pushed` is the
   greatest acceleration, in radii, that a program gave one of this rank's bodies in it. */
bool choose_step(Ledger *ledger, Search *search, const StepReport *last, double pushed, const Step *next,
                 Error *error);

/* Collective, in a step whose velocities are final, and which had so many contacts. For its report's
 * `passing`. */
double look_at_passed(Search *search, int64_t contacts, const Step *step);
