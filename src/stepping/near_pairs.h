/* How long a step may be, by how fast the bodies that are near each other pass. */
#pragma once

#include "contact/search.h"
#include "model/step.h"

/* Collective, after limits_by_speeds. It searches for the pairs that come near in the step. */
bool limit_by_passing(Search *search, const Step *step, double *limit, Error *error);

/* Collective, in a step whose velocities are final. The same by its own pairs, which needs no search. */
double limit_by_passed(Search *search);
