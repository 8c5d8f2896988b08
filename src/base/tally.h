/* Tallies of several terms at once. */
#pragma once

#include "base/tally_digits.h"
#include "base/vec3.h"

/* Each term goes to a tally of its own. */
void tally_add_each(Tally *tallies, const double *terms, size_t count);

/* With a tally for each component. */
void tally_add_vector(Tally tallies[3], Vec3 term);
Vec3 tally_vector_sum(const Tally tallies[3]);
