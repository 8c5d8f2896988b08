#include "base/power.h"

#include "base/vec3.h"

#define LOG_OF_TWO 0.69314718055994531

/* The series of atanh, for a mantissa between the root of a half and that of two. */
double logarithm(double value) {
    int doublings = 0;
    double mantissa = frexp(value * sqrt(2), &doublings) * sqrt(2), ratio = (mantissa - 1) / (mantissa + 1),
           sum = 0;
    for (int odd = 17; odd > 0; odd -= 2)
        sum = sum * ratio * ratio + 1.0 / odd;
    return 2 * ratio * sum + (doublings - 1) * LOG_OF_TWO;
}

static double exponential(double value) {
    double doublings = rint(clamp(value, -2000, 2000) / LOG_OF_TWO),
           rest = clamp(value - doublings * LOG_OF_TWO, -1, 1), sum = 1;
    for (int order = 11; order > 0; order--)
        sum = 1 + sum * rest * (1.0 / order);
    return ldexp(sum, (int)doublings);
}

double power_of(double base, double exponent) {
    return base == 0 ? 0 : exponential(exponent * logarithm(base));
}
