/* Gives each law and each kind of batch a loop of its own. */
#pragma once

#include "tiled/kernels/vectors.h"

static void push(BatchRun run, int rows, const Vector *impulse, const Vector *less, void *slots) {
    if (run.resistances && rows > 1 && run.levers)
        resisted_push_run(run, false, impulse, less, slots);
    else if (run.resistances && rows > 1)
        resisted_push_run(run, true, impulse, less, slots);
    else if (run.levers && rows == 1)
        push_run(run, 1, false, impulse, less, slots);
    else if (run.levers)
        push_run(run, 3, false, impulse, less, slots);
    else if (rows == 1)
        push_run(run, 1, true, impulse, less, slots);
    else
        push_run(run, 3, true, impulse, less, slots);
}

static void pull(BatchRun run, int rows, const void *slots, const Vector *add, Vector *velocity) {
    if (run.levers && rows == 1)
        pull_run(run, 1, false, slots, add, velocity);
    else if (run.levers)
        pull_run(run, 3, false, slots, add, velocity);
    else if (rows == 1)
        pull_run(run, 1, true, slots, add, velocity);
    else
        pull_run(run, 3, true, slots, add, velocity);
    if (run.resistances && run.levers)
        torques_pull_run(run, rows, false, slots, add, velocity);
    else if (run.resistances)
        torques_pull_run(run, rows, true, slots, add, velocity);
}

static void descend(Span span, const Cones *cones, StepMetric metric, double step, const Vector *impulse,
                    const Vector *velocity, Vector *result) {
    WITH_LAW(cones->law, descend_span(span, cones, law, metric, step, impulse, velocity, result))
    if (cones->resisted.at)
        torques_descend(span, cones, step, impulse, velocity, result);
}
