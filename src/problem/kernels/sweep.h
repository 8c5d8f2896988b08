/* The Gauss-Seidel sweep. One update is a long chain of dependent operations, with a division and a root in
   it. So a few blocks of one colour go through it in three short loops, which the processor can overlap. */
#pragma once

#include "problem/kernels/jacobian.h"
#include "problem/kernels/update.h"

TEMPLATE void update_begin(Update *update, Frame *frame, Lanes lanes, FrictionLaw law, Triple offset,
                           const Slot *slots) {
    Side host = side_load(lanes, 0, slots), guest = side_load(lanes, 1, slots);
    frame_load(lanes, frame);
    update->velocity = triple_add(contact_velocity(lanes, frame, host, guest), offset);
    if (lanes.round) {
        update->normal = real_max(host.inverse_mass + guest.inverse_mass, real_all(NO_MOBILITY));
        update->tangent = (1 + SPHERE_RESPONSE) * update->normal;
        return;
    }
    UNROLLED
    for (int row = 0; row < lanes.rows; row++)
        UNROLLED
    for (int column = 0; column <= row; column++)
        update->block[row][column] = update->block[column][row] =
            real_load(&lanes.levers->block[row * (row + 1) / 2 + column][lanes.lane]);
    update_bound_block(update, law);
}

/* The processor's own prefetching falls behind on five streams when other cores load the memory. */
TEMPLATE void prefetch_block(BatchRun run, size_t block, int rows, const double *friction,
                             const double *offset, Sweep sweep) {
    UNROLLED
    for (size_t line = 0; line < sizeof(Batch) / sizeof(Slot); line++)
        __builtin_prefetch((const Slot *)&run.batches[block] + line);
    __builtin_prefetch(friction + block * LANES);
    UNROLLED
    for (int row = 0; row < rows; row++) {
        size_t at = (block * (size_t)rows + (size_t)row) * LANES;
        __builtin_prefetch(offset + at);
        __builtin_prefetch(sweep.impulse + at);
        __builtin_prefetch(sweep.earlier + at);
    }
}

TEMPLATE void sweep_run(BatchRun run, FrictionLaw law, bool round, const double *friction,
                        const double *offset, Sweep sweep, Slot *slots, SweepSums *sums) {
    const int rows = law_rows(law);
    LaneSums squares = {0}, largest = {0}, change = {0}, uphill = {0};
    Update updates[BLOCKS_AT_ONCE][LANES / WIDTH];
    Frame frames[BLOCKS_AT_ONCE][LANES / WIDTH];
    for (Span span = {run.blocks.first, 0}; span.first < run.blocks.end; span.first = span.end) {
        span.end = span.first + run.alike[span.first];
        FOR_LANES (block, lane, span) {
            if (lane == 0)
                prefetch_block(run, block + 2 * (size_t)BLOCKS_AT_ONCE, rows, friction, offset, sweep);
            update_begin(&updates[block - span.first][lane / WIDTH],
                         &frames[block - span.first][lane / WIDTH], lanes_at(run, block, lane, rows, round),
                         law, rows_load(offset, block, lane, rows), slots);
        }
        FOR_LANES (block, lane, span) {
            Figures figures = update_solve(&updates[block - span.first][lane / WIDTH], law, round, friction,
                                           sweep, block, lane);
            sums_add(&squares, lane, figures.square);
            sums_raise(&largest, lane, figures.square);
            sums_add(&change, lane, figures.change);
            sums_add(&uphill, lane, figures.uphill);
        }
        FOR_LANES (block, lane, span) {
            const Update *update = &updates[block - span.first][lane / WIDTH];
            contact_apply(lanes_at(run, block, lane, rows, round), &frames[block - span.first][lane / WIDTH],
                          update->step, slots);
        }
    }
    sums->correction.squares += sums_total(squares);
    sums->correction.largest = sums_largest(largest, sums->correction.largest);
    sums->change += sums_total(change);
    sums->uphill += sums_total(uphill);
}
