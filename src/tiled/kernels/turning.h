/* The part of a sweep that updates the resisting torques. */
#pragma once

#include "tiled/kernels/progress.h"
#include "tiled/kernels/torques.h"

/* The longest span. */
enum { BLOCKS_AT_ONCE = 4 };

/* What the torques need of a sweep. They are the same under every law, so their loops are compiled once. */
typedef struct Turning {
    BatchRun run;
    const Cones *cones;
    const Vector *offset;
    Sweep sweep;
    Number *slots;
    LaneCell *cell;
    Update (*forces)[LANES / WIDTH]; /* of the span in hand, as are the frames */
    Frame (*frames)[LANES / WIDTH];
    Progress progress;
} Turning;

/* Updates the torques of a span whose forces are solved, and applies both. */
TEMPLATE void finish_with_torques(Turning *job, Span span, bool round) {
    const BatchRun run = job->run;
    const Sweep sweep = job->sweep;
    const Vector *offset = job->offset, *pressures = pressures_of(job->cones, sweep.earlier);
    Number *slots = job->slots;
    LaneCell *cell = job->cell;
    Update updates[BLOCKS_AT_ONCE][LANES / WIDTH], (*forces)[LANES / WIDTH] = job->forces;
    Frame(*frames)[LANES / WIDTH] = job->frames;
    FOR_LANES (block, lane, span) {
        size_t i = block - span.first, k = lane / WIDTH;
        Torques torques = torques_at(run, block, lane, round);
        torque_begin(&updates[i][k], lanes_at(run, NULL, block, lane, 3, round), torques, &frames[i][k],
                     forces[i][k].step, rows_load(offset, torques.block, lane, 3), slots);
    }
    FOR_LANES (block, lane, span)
        torque_solve(&updates[block - span.first][lane / WIDTH], torques_at(run, block, lane, round), round,
                     job->cones, pressure_in(pressures, block, lane), sweep);
    FOR_LANES (block, lane, span)
        progress_add(&job->progress, lane, update_figures(&updates[block - span.first][lane / WIDTH], 3));
    FOR_LANES (block, lane, span) {
        size_t i = block - span.first, k = lane / WIDTH;
        resisted_apply(lanes_at(run, cell, block, lane, 3, round), torques_at(run, block, lane, round),
                       &frames[i][k], forces[i][k].step, updates[i][k].step, slots);
    }
}

__attribute__((noinline)) static void finish_resisted(Turning *job, Span span) {
    if (job->run.levers)
        finish_with_torques(job, span, false);
    else
        finish_with_torques(job, span, true);
}
