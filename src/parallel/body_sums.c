#include "parallel/body_sums.h"

#include <float.h>

/* Of the largest term. The other 15 of a double are for the number of a body's contacts. */
enum { KEPT_BITS = 38 };

BodySums body_sums_begin(const Domain *domain, Halo *halo, double *sums, double largest) {
    largest = greater(comm_max(domain->comm, largest), DBL_MIN / DBL_EPSILON);
    return (BodySums){domain, halo, memset(sums, 0, domain->bodies.count * sizeof(double)),
                      memory_zeroed(domain->global_end, sizeof(Tally)), ldexp(1, ilogb(largest) - KEPT_BITS)};
}

void body_sums_add(BodySums *sums, int32_t body, double term) {
    const Domain *domain = sums->domain;
    size_t index = (size_t)body;
    if (index >= halo_first_wall_image(sums->halo, domain))
        index = (size_t)sums->halo->origins[index - domain->owned_end].index;
    double quanta = rint(term / sums->quantum);
    if (index < domain->global_end)
        tally_add(&sums->globals[index], quanta);
    else
        sums->of[index] += quanta;
}

void body_sums_end(BodySums *sums) {
    const Domain *domain = sums->domain;
    forest_add_up(&sums->halo->forest, sizeof(double), sums->of + domain->owned_end, sums->of);
    comm_tally(domain->comm, sums->globals, domain->global_end);
    for (size_t i = 0; i < domain->owned_end; i++)
        sums->of[i] = sums->quantum * (i < domain->global_end ? tally_sum(&sums->globals[i]) : sums->of[i]);
    free(sums->globals);
}
