/* What a sweep keeps track of: its sums, and the cold blocks that carry nothing. */
#pragma once

#include "tiled/kernels/update.h"

/* The terms of a sweep's sums so far. */
typedef struct Progress {
    LaneErrors errors;
    LaneSums change, downhill;
} Progress;

TEMPLATE void progress_add(Progress *progress, size_t lane, Figures figures) {
    errors_add(&progress->errors, lane, (ErrorTerms){figures.square, figures.load});
    sums_add(&progress->change, lane, figures.change);
    sums_add(&progress->downhill, lane, figures.downhill);
}

/* For terms without loads of their own. */
TEMPLATE void progress_merge(Progress *progress, const Progress *more) {
    UNROLLED
    for (size_t lane = 0; lane < LANES; lane += WIDTH) {
        sums_add(&progress->errors.squares, lane, more->errors.squares.part[lane / WIDTH]);
        sums_raise(&progress->errors.largest, lane, more->errors.largest.part[lane / WIDTH]);
        sums_add(&progress->change, lane, more->change.part[lane / WIDTH]);
        sums_add(&progress->downhill, lane, more->downhill.part[lane / WIDTH]);
    }
}

TEMPLATE SweepSums progress_total(Progress progress, const Cones *cones, size_t idle) {
    return (SweepSums){errors_total(progress.errors, cones), sums_energy(progress.change, cones),
                       -sums_energy(progress.downhill, cones), (double)idle};
}

/* Under fixed bounds, an open contact has friction. */
TEMPLATE bool law_lets_skip(const Cones *cones) {
    return !law_has_fixed_bounds(cones->law) && !cones->resisted.frozen;
}

TEMPLATE bool may_skip_cold(Sweep sweep, const Cones *cones) {
    return sweep.skips_cold && law_lets_skip(cones);
}

TEMPLATE NumberBits normal_bits(const Vector *vector, size_t block, size_t lane, int rows) {
    union {
        Number number;
        NumberBits bits;
    } both = {((const Stored *)vector)[block * (size_t)rows * LANES + lane]};
    return both.bits;
}

/* For a cold block, if neither of the last two iterates has a normal impulse. Returns its contacts then. */
TEMPLATE unsigned put_to_sleep_if_idle(BatchRun run, size_t block, Sweep sweep, int rows) {
    const LaneBatch *batch = (const LaneBatch *)run.batches + block;
    unsigned contacts = 0;
    NumberBits any = 0;
    for (size_t lane = 0; lane < LANES; lane++) {
        contacts += (batch->slot[0][lane] | batch->slot[1][lane]) != 0;
        any |= normal_bits(sweep.impulse, block, lane, rows) | normal_bits(sweep.earlier, block, lane, rows);
    }
    contacts = any == 0 ? contacts : 0;
    run.asleep[block] = contacts > 0;
    return contacts;
}

/* So that a sweep passes over a row of them at one stride. */
TEMPLATE void count_sleepers_in_rows(BatchRun run) {
    unsigned count = 0;
    for (size_t block = run.blocks.end; block-- > run.blocks.first;) {
        count = (count + (count < UCHAR_MAX)) & -(unsigned)run.asleep[block];
        run.asleep[block] = (uint8_t)count;
    }
}
