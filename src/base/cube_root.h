/* The C library's cbrt need not round alike on all machines. */
#pragma once

#include <stdint.h>
#include <string.h>

/* Rounded down. Vector instructions have neither this division nor the long product that would replace it. */
static inline uint64_t third_of(uint64_t whole) {
    uint64_t third = (whole >> 2) + (whole >> 4);
    third += third >> 4;
    third += third >> 8;
    third += third >> 16;
    third += third >> 32;
    return third + (11 * (whole - 3 * third) >> 5);
}

/* Of a number that is not negative, to twelve digits. A third of its exponent is within 6% of the answer, and
   each of Halley's steps triples the digits. */
static inline double cube_root(double value) {
    if (value == 0)
        return 0;
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    bits = third_of(bits) + (UINT64_C(682) << 52);
    double root = 0;
    memcpy(&root, &bits, sizeof root);
    for (int step = 0; step < 2; step++) {
        double cube = root * root * root;
        root *= (cube + 2 * value) / (2 * cube + value);
    }
    return root;
}
