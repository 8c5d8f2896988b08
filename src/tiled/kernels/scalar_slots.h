/* The slots of one contact at a time. */
#pragma once

#include "tiled/kernels/scalar.h"

static inline void slots_load(const Number *slots, const int32_t *slot, bool turning,
                              Real all[SLOT_NUMBERS]) {
    for (int i = 0; i < (turning ? SLOT_NUMBERS : RIM); i++)
        all[i] = slot_numbers(slots, *slot)[i];
}

static inline void rims_of_slots(const Number *slots, const int32_t *slot, Real rim[4]) {
    for (int i = 0; i < 4; i++)
        rim[i] = slot_numbers(slots, *slot)[RIM + i];
}

static inline void slots_load_both(const Number *slots, const int32_t *host, const int32_t *guest,
                                   bool turning, Real all[SLOT_NUMBERS]) {
    const Number *first = slot_numbers(slots, *host), *second = slot_numbers(slots, *guest);
    for (int i = 0; i < (turning ? SLOT_NUMBERS : RIM); i++)
        all[i] = i < INVERSE_MASS ? first[i] - second[i] : first[i] + second[i];
}

static inline void slots_add(Number *slots, const int32_t *slot, Number sign, const Real linear[3],
                             const Real *rim) {
    if (*slot == 0)
        return;
    Number *to = slot_numbers(slots, *slot);
    for (int i = 0; i < 3; i++) {
        to[LINEAR + i] = real_fma(to[INVERSE_MASS], sign * linear[i], to[LINEAR + i]);
        if (rim)
            to[RIM + i] = real_fma(to[INVERSE_MASS], rim[i], to[RIM + i]);
    }
}
