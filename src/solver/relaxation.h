/* A relaxation factor that halves itself when it proves too large for the problem. */
#pragma once

#include <math.h>

/* The projection can keep a diverging iteration bounded, so a long stall counts as divergence too. */
enum { LONGEST_STALL = 100 };

typedef struct Relaxation {
    double omega;
    double usual;     /* at or below this, a stall has other causes */
    double diverging; /* the growth of the squared error, from its least, that is divergence */
    double least;
    int stalled;
} Relaxation;

static inline Relaxation relaxation_start(double omega, double usual, double diverging) {
    return (Relaxation){omega, usual, diverging, INFINITY, 0};
}

static inline void relaxation_watch(Relaxation *self, double squares) {
    if (squares < self->least) {
        self->least = squares > 0 ? squares : INFINITY;
        self->stalled = 0;
    } else if (squares > self->diverging * self->least ||
               (self->omega > self->usual && ++self->stalled > LONGEST_STALL)) {
        *self = relaxation_start(self->omega / 2, self->usual, self->diverging);
    }
}
