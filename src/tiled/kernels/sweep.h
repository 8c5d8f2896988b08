/* The Gauss-Seidel sweep. An update waits for its loads, then for a long chain with a division and a root in
   it, and then for its stores. So the blocks of one colour go through those three stages in an order that
   lets the processor overlap them. */
#pragma once

#include "tiled/kernels/lookout.h"
#include "tiled/kernels/turning.h"
#include "tiled/kernels/update_begin.h"

/* A sweep over one run, as it goes on. */
typedef struct Sweeping {
    Progress progress;
    BatchRun run;
    const Cones *cones;
    const Vector *friction, *offset;
    Sweep sweep;
    Number *slots;
    LaneCell *cell;
    FrictionLaw law;
    bool round, is_compliant;

    bool is_tended; /* whether this sweep decides if the next ones may pass over the blocks in hand */
    Span stretch;
    size_t following; /* the first block of the next one */
} Sweeping;

TEMPLATE Lanes sweeping_lanes(const Sweeping *job, size_t block, size_t lane) {
    return lanes_at(job->run, job->cell, block, lane, law_rows(job->law), job->round);
}

TEMPLATE void stage_begin(const Sweeping *job, Update *update, Frame *frame, size_t block, size_t lane) {
    const int rows = law_rows(job->law);
    size_t ahead = block + BLOCKS_AHEAD;
    if (lane == 0 && job->run.is_far)
        prefetch_block(job->run,
                       ahead < job->stretch.end ? ahead : job->following + (ahead - job->stretch.end), rows,
                       job->cones, job->is_compliant, job->offset, job->sweep);
    update_begin(update, frame, sweeping_lanes(job, block, lane), job->law,
                 rows_load(job->offset, block, lane, rows), job->slots);
}

/* Returns the step. It takes a copy, so that nothing else goes back to memory. */
TEMPLATE Triple stage_solve(Sweeping *job, Update update, size_t block, size_t lane) {
    update_solve(&update, job->law, job->round, job->friction, job->is_compliant ? job->cones : NULL,
                 job->sweep, block, lane);
    if (job->sweep.sums != SUMS_NEVER)
        progress_add(&job->progress, lane, update_figures(&update, law_rows(job->law)));
    return update.step;
}

TEMPLATE void stage_apply(const Sweeping *job, const Frame *frame, Triple step, size_t block, size_t lane) {
    if (!job->is_tended || !rows_are_zero(step, law_rows(job->law)))
        contact_apply(sweeping_lanes(job, block, lane), frame, step, job->slots);
}

/* Each turn has one block in each stage. That needs registers that hold a whole block, and many of them. */
TEMPLATE void sweep_in_pipeline(Sweeping *job) {
    enum { FRAMES_KEPT = 4 };
    Frame frames[FRAMES_KEPT];
    Update update = {0};
    Triple step = {0};
    size_t first = job->stretch.first, count = job->stretch.end - first;
    ROLLED for (size_t turn = 0; turn < count + 2; turn++) {
        Triple applied = step;
        if (turn - 1 < count)
            step = stage_solve(job, update, first + turn - 1, 0);
        if (turn < count)
            stage_begin(job, &update, &frames[turn % FRAMES_KEPT], first + turn, 0);
        if (turn >= 2)
            stage_apply(job, &frames[(turn - 2) % FRAMES_KEPT], applied, first + turn - 2, 0);
    }
}

/* A few blocks go through each stage in a short loop of its own. `turning` is null without resistances. */
TEMPLATE void sweep_by_spans(Sweeping *job, Turning *turning) {
    Update updates[BLOCKS_AT_ONCE][LANES / WIDTH];
    Frame frames[BLOCKS_AT_ONCE][LANES / WIDTH];
    for (size_t first = job->stretch.first; first < job->stretch.end; first += BLOCKS_AT_ONCE) {
        Span span = {first,
                     first + BLOCKS_AT_ONCE < job->stretch.end ? first + BLOCKS_AT_ONCE : job->stretch.end};
        FOR_LANES (block, lane, span)
            stage_begin(job, &updates[block - first][lane / WIDTH], &frames[block - first][lane / WIDTH],
                        block, lane);
        FOR_LANES (block, lane, span) {
            Update *update = &updates[block - first][lane / WIDTH];
            update->step = stage_solve(job, *update, block, lane);
        }
        if (turning) {
            turning->forces = updates;
            turning->frames = frames;
            finish_resisted(turning, span);
            continue;
        }
        FOR_LANES (block, lane, span)
            stage_apply(job, &frames[block - first][lane / WIDTH], updates[block - first][lane / WIDTH].step,
                        block, lane);
    }
}

TEMPLATE bool run_is_bare(BatchRun run, FrictionLaw law) {
    return !run.slides && !run.images && (!run.resistances || law == LAW_NONE);
}

/* The same run, of which the compiler then knows that. */
TEMPLATE BatchRun run_as_bare(BatchRun run) {
    run.slides = run.images = run.resistances = NULL;
    return run;
}

TEMPLATE void sweep_run(BatchRun run, FrictionLaw law, bool round, bool is_compliant, bool is_bare,
                        const Cones *cones, const Vector *offset, Sweep sweep, Number *slots,
                        SweepSums *sums) {
    const bool resisted = law_rows(law) > 1 && run.resistances;
    LaneCell room, *cell = cell_open(run, &room);
    sweep.skips_cold = may_skip_cold(sweep, cones);
    Sweeping job = {
        .run = run, cones, cones->friction, offset, sweep, .cell = cell, law, round, is_compliant};
    job.slots = slots;
    Turning turning;
    if (resisted)
        turning = (Turning){run, cones, offset, sweep, slots, .cell = cell};
    size_t idle = 0;
    for (Span next = next_stretch(run, run.blocks.first, sweep); span_has_blocks(next);) {
        job.stretch = next;
        next = next_stretch(run, next.end, sweep);
        job.following = span_has_blocks(next) ? next.first : run.next_tile;
        job.is_tended = !sweep.skips_cold && is_cold(run, job.stretch.first) && law_lets_skip(cones);
        if (is_bare && WIDTH == (int)LANES)
            sweep_in_pipeline(&job);
        else
            sweep_by_spans(&job, resisted ? &turning : NULL);
        for (size_t block = job.stretch.first; block < job.stretch.end && job.is_tended; block++)
            idle += put_to_sleep_if_idle(run, block, sweep, law_rows(law));
    }
    if (idle > 0)
        count_sleepers_in_rows(run);
    cell_close(run, cell);
    if (resisted)
        progress_merge(&job.progress, &turning.progress);
    if (sweep.sums != SUMS_NEVER)
        sweep_sums_add(sums, progress_total(job.progress, cones, idle));
}
