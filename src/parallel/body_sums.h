/* Adds up, for each body, terms that its contacts on any ranks give, with the same bits in any order. */
#pragma once

#include "parallel/halo.h"

/* Terms are rounded to whole quanta. A global body may have too many for that, and gets a tally. */
typedef struct BodySums {
    const Domain *domain;
    Halo *halo;
    double *of; /* by body; at the end, the sums of all but the ghosts */
    Tally *globals;
    double quantum;
} BodySums;

/* The first and the last are collective. `sums` has room for every body, and no term of this rank is larger
   than `largest`. */
BodySums body_sums_begin(const Domain *domain, Halo *halo, double *sums, double largest);
void body_sums_add(BodySums *sums, int32_t body, double term);
void body_sums_end(BodySums *sums);
