/* Turns the templates into one table of kernels, with a loop of its own for each law and kind of batch. */
#pragma once

#include "problem/kernels/average.h"
#include "problem/kernels/sweep.h"
#include "problem/kernels/vectors.h"

TEMPLATE void sweep_kind(BatchRun run, bool round, const Cones *cones, const double *offset, Sweep sweep,
                         Slot *slots, SweepSums *sums) {
    /* De Saxce's form of the exact law is the relaxed update, with the slip added to the normal velocity. */
    sweep.whole_cone &= cones->law == LAW_COULOMB;
    if (cones->law == LAW_COULOMB && !sweep.whole_cone)
        sweep_run(run, LAW_COULOMB, round, cones->friction, offset, sweep, slots, sums);
    else if (cones->law != LAW_NONE)
        sweep_run(run, LAW_RELAXED, round, cones->friction, offset, sweep, slots, sums);
    else
        sweep_run(run, LAW_NONE, round, cones->friction, offset, sweep, slots, sums);
}

static void sweep(BatchRun run, const Cones *cones, const double *offset, Sweep job, Slot *slots,
                  SweepSums *sums) {
    if (run.levers)
        sweep_kind(run, false, cones, offset, job, slots, sums);
    else
        sweep_kind(run, true, cones, offset, job, slots, sums);
}

static void push(BatchRun run, int rows, const double *impulse, Slot *slots) {
    if (run.levers && rows == 1)
        push_run(run, 1, false, impulse, slots);
    else if (run.levers)
        push_run(run, 3, false, impulse, slots);
    else if (rows == 1)
        push_run(run, 1, true, impulse, slots);
    else
        push_run(run, 3, true, impulse, slots);
}

static void pull(BatchRun run, int rows, const Slot *slots, const double *add, double *velocity) {
    if (run.levers && rows == 1)
        pull_run(run, 1, false, slots, add, velocity);
    else if (run.levers)
        pull_run(run, 3, false, slots, add, velocity);
    else if (rows == 1)
        pull_run(run, 1, true, slots, add, velocity);
    else
        pull_run(run, 3, true, slots, add, velocity);
}

static void descend(Span span, const Cones *cones, StepMetric metric, double step, const double *impulse,
                    const double *velocity, double *result) {
    if (cones->law == LAW_COULOMB)
        descend_span(span, cones, LAW_COULOMB, metric, step, impulse, velocity, result);
    else if (cones->law == LAW_RELAXED)
        descend_span(span, cones, LAW_RELAXED, metric, step, impulse, velocity, result);
    else
        descend_span(span, cones, LAW_NONE, metric, step, impulse, velocity, result);
}

static ErrorSums error(Span span, const Cones *cones, const double *impulse, const double *velocity) {
    if (cones->law == LAW_COULOMB)
        return error_span(span, cones, LAW_COULOMB, impulse, velocity);
    if (cones->law == LAW_RELAXED)
        return error_span(span, cones, LAW_RELAXED, impulse, velocity);
    return error_span(span, cones, LAW_NONE, impulse, velocity);
}

static TrialSums measure(Span span, const Cones *cones, Trial trial) {
    return cones->law == LAW_NONE ? measure_span(span, cones, 1, trial) : measure_span(span, cones, 3, trial);
}

const Kernels KERNELS = {KERNELS_NAME, sweep, push,    pull,        average,
                         descend,      error, measure, extrapolate, times};
