/* Decides when sweeps may stop. A sweep estimates the error for free, but the true one costs a product. So
   the estimate, scaled by the ratio last seen between the two, says when the true one is worth computing. */
#pragma once

#include "solver/method.h"

typedef struct SweepWatch {
    double true_over_estimate;
    int64_t last_verified;
    bool is_near; /* whether one of the next few sweeps may be the last */
} SweepWatch;

/* Hopeful, so that the first check comes early rather than late. */
#define SWEEP_WATCH_START ((SweepWatch){0.5, 0, true})

/* Collective. Counts the sweep that gave `impulse`. If it returns true, that has been verified. The sums
   may be those of the sweep before; their `idle` is what the sweep passed over. */
bool sweep_watch_is_done(SweepWatch *watch, Solve *solve, const Vector *impulse, SweepSums sums);
