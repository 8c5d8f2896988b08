/* Nesterov's sequence of extrapolation factors. */
#pragma once

#include <math.h>

/* Advances theta, which is 1 at a start or a restart, and returns the factor for the next step. */
static inline double momentum_advance(double *theta) {
    double now = *theta;
    *theta = now * (sqrt(now * now + 4) - now) / 2;
    return now * (1 - now) / (now * now + *theta);
}
