/* The lanes of the kernel templates as plain numbers, one contact at a time. */
#pragma once

#include <math.h>

#include "tiled/kernels/template.h"

enum { WIDTH = 1 };

typedef Number Real;

#define real_all(value) (value)
#define real_load(from) (*(from))
#define real_store(to, value) (*(to) = (value))
#ifndef real_sqrt
#define real_sqrt _Generic((Number)0, float : sqrtf, default : sqrt)
#endif
#ifndef real_fma
#define real_fma _Generic((Number)0, float : fmaf, default : fma)
#endif
#define real_fnma(a, b, c) real_fma(-(a), b, c)

static inline Real real_min(Real a, Real b) {
    return a < b ? a : b;
}

static inline Real real_max(Real a, Real b) {
    return a > b ? a : b;
}

static inline Real real_if_negative(Real test, Real a, Real b) {
    return test < 0 ? a : b;
}
