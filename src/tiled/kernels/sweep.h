/* The Gauss-Seidel sweep. One update is a long chain of dependent operations, with a division and a root in
   it. So a few blocks of one colour go through it in three short loops, which the processor can overlap. */
#pragma once

#include "tiled/kernels/lookout.h"
#include "tiled/kernels/progress.h"
#include "tiled/kernels/torques.h"
#include "tiled/kernels/update_begin.h"

/* The next few blocks of one colour to update, which are none at the end of the run. */
TEMPLATE Span next_span(BatchRun run, size_t first, Sweep sweep) {
    for (size_t passed = UINT8_MAX; passed == UINT8_MAX && first < run.blocks.end; first += passed)
        passed = passed_over(run, first, sweep);
    if (first == run.blocks.end)
        return (Span){first, first};
    size_t end = first + run.alike[first] % COLD_BLOCK;
    if (!is_cold(run, first) || !sweep.skips_cold)
        return (Span){first, end};
    Span span = {first, first + 1};
    while (span.end < end && !run.asleep[span.end])
        span.end++;
    return span;
}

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

TEMPLATE bool run_is_bare(BatchRun run, FrictionLaw law) {
    return !run.levers && !run.images && (!run.resistances || law == LAW_NONE);
}

/* The same run, of which the compiler then knows that. */
TEMPLATE BatchRun run_as_bare(BatchRun run) {
    run.images = run.resistances = NULL;
    return run;
}

TEMPLATE void sweep_run(BatchRun run, FrictionLaw law, bool round, bool is_compliant, const Cones *cones,
                        const Vector *offset, Sweep sweep, Number *slots, SweepSums *sums) {
    const int rows = law_rows(law);
    const Vector *friction = cones->friction;
    const Cones *compliant = is_compliant ? cones : NULL;
    const bool resisted = rows > 1 && run.resistances;
    Progress progress = {0};
    Update updates[BLOCKS_AT_ONCE][LANES / WIDTH];
    Frame frames[BLOCKS_AT_ONCE][LANES / WIDTH];
    LaneCell room, *cell = cell_open(run, &room);
    size_t idle = 0;
    sweep.skips_cold = may_skip_cold(sweep, cones);
    Turning turning;
    if (resisted)
        turning = (Turning){run, cones, offset, sweep, slots, cell, updates, .frames = frames};
    size_t ahead = run.blocks.first + BLOCKS_AHEAD - 1;
    for (Span span = next_span(run, run.blocks.first, sweep); span.first < span.end;
         span = next_span(run, span.end, sweep)) {
        FOR_LANES (block, lane, span) {
            if (lane == 0 && run.is_far)
                ahead = look_ahead(run, ahead, rows, cones, offset, sweep);
            update_begin(&updates[block - span.first][lane / WIDTH],
                         &frames[block - span.first][lane / WIDTH],
                         lanes_at(run, cell, block, lane, rows, round), law,
                         rows_load(offset, block, lane, rows), slots);
        }
        FOR_LANES (block, lane, span) {
            /* A copy, so that only the step goes back to memory. */
            Update *kept = &updates[block - span.first][lane / WIDTH], own = *kept;
            update_solve(&own, law, round, friction, compliant, sweep, block, lane);
            kept->step = own.step;
            if (sweep.sums != SUMS_NEVER)
                progress_add(&progress, lane, update_figures(&own, rows));
        }
        bool tends_cold = !sweep.skips_cold && is_cold(run, span.first) && law_lets_skip(cones);
        if (resisted)
            finish_resisted(&turning, span);
        else
            FOR_LANES (block, lane, span) {
                Triple step = updates[block - span.first][lane / WIDTH].step;
                if (!tends_cold || !rows_are_zero(step, rows))
                    contact_apply(lanes_at(run, cell, block, lane, rows, round),
                                  &frames[block - span.first][lane / WIDTH], step, slots);
            }
        if (tends_cold)
            idle += put_idle_to_sleep(run, span, sweep, rows);
    }
    if (idle > 0)
        count_sleepers_in_rows(run);
    cell_close(run, cell);
    if (resisted)
        progress_merge(&progress, &turning.progress);
    if (sweep.sums != SUMS_NEVER)
        sweep_sums_add(sums, progress_total(progress, cones, idle));
}
