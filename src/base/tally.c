#include "base/tally.h"

void tally_add_each(Tally *tallies, const double *terms, size_t count) {
    for (size_t i = 0; i < count; i++)
        tally_add(&tallies[i], terms[i]);
}

void tally_add_vector(Tally tallies[3], Vec3 term) {
    for (int axis = 0; axis < 3; axis++)
        tally_add(&tallies[axis], vec3_component(term, axis));
}

Vec3 tally_vector_sum(const Tally tallies[3]) {
    return (Vec3){tally_sum(&tallies[0]), tally_sum(&tallies[1]), tally_sum(&tallies[2])};
}
