/* Restitution. The rounds have found how the bodies travel. A second solve on the same contacts gives the
   velocities that they leave with, by Newton's law in Moreau's form. */
#pragma once

#include "contact/cache.h"
#include "dynamics/impulses.h"

/* Collective. Returns whether it has changed the impulses from those that the bodies travel by. */
bool solve_rebounds(Solving *solving, ContactSystem *system, const Motion *motions, StepReport *report,
                    const Step *step);
