/* The reference kernels: one contact at a time, in portable C. */
#include "problem/kernels/scalar.h"

#define KERNELS kernels_plain
#define KERNELS_NAME "plain"

static inline void quads_load(const double *base, const int32_t *slot, Real quad[4]) {
    for (int i = 0; i < 4; i++)
        quad[i] = base[(size_t)*slot * 8 + (size_t)i];
}

static inline void slots_add(Slot *slots, const int32_t *slot, double sign, const Real linear[3],
                             const Real *rim) {
    Slot *to = &slots[*slot];
    for (int i = 0; i < 3; i++) {
        to->linear[i] += sign * (to->inverse_mass * linear[i]);
        if (rim)
            to->rim[i] += to->inverse_mass * rim[i];
    }
}

#include "problem/kernels/table.h"
