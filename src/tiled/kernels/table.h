/* Turns the templates into one table of kernels, with a loop of its own for each law and kind of batch. */
#pragma once

#include "tiled/kernels/average.h"
#include "tiled/kernels/dispatch.h"
#include "tiled/kernels/sweep.h"

static void sweep(BatchRun run, const Cones *cones, const Vector *offset, Sweep job, void *slots,
                  SweepSums *sums) {
    FrictionLaw update_law = sweep_law(cones->law, &job);
    if (run.levers) {
        WITH_LAW(update_law, sweep_run(run, law, false, cones, offset, job, slots, sums))
    } else {
        WITH_LAW(update_law, sweep_run(run, law, true, cones, offset, job, slots, sums))
    }
}

static ErrorSums error(Span span, const Cones *cones, const Vector *impulse, const Vector *velocity) {
    ErrorSums sums = {0};
    WITH_LAW(cones->law, sums = errors_total(error_span(span, cones, law, impulse, velocity), cones))
    return sums;
}

static TrialSums measure(Span span, const Cones *cones, Trial trial) {
    return trial_total(cones->law == LAW_NONE ? measure_span(span, cones, 1, trial)
                                              : measure_span(span, cones, 3, trial),
                       cones);
}

static ScalingSums scaling(Span span, const Cones *cones, bool has_slope, const Vector *impulse,
                           const Vector *velocity, const Vector *offset) {
    return scaling_total(scaling_span(span, cones, has_slope, impulse, velocity, offset), cones);
}

#ifdef SINGLE
#define SINGLE_TWIN NULL
#else
extern const Kernels SINGLE_KERNELS;
#define SINGLE_TWIN (&SINGLE_KERNELS)
#endif

const Kernels KERNELS = {KERNELS_NAME, SINGLE_TWIN, sweep,  push,        pull,  average, descend, error,
                         measure,      scaling,     comply, extrapolate, scale, narrow,  widen};
