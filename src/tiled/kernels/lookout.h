/* Which blocks a sweep comes to next, and fetching them ahead of it. */
#pragma once

#include "tiled/kernels/lanes.h"

TEMPLATE bool is_cold(BatchRun run, size_t block) {
    return run.alike[block] >= COLD_BLOCK;
}

TEMPLATE bool is_passed_over(BatchRun run, size_t block, Sweep sweep) {
    return sweep.skips_cold && block < run.blocks.end && is_cold(run, block) && run.asleep[block];
}

/* The first block from `block` on that is to be updated, or that lies beyond the run. */
TEMPLATE size_t next_block(BatchRun run, size_t block, Sweep sweep) {
    while (is_passed_over(run, block, sweep))
        block++;
    return block;
}

TEMPLATE void prefetch_block(BatchRun run, size_t block, int rows, const Cones *cones, const Vector *offset,
                             Sweep sweep) {
    size_t row_bytes = LANES * sizeof(Number);
    prefetch_in(run.batches, block, sizeof(LaneBatch));
    prefetch_in(offset, block, (size_t)rows * row_bytes);
    prefetch_in(sweep.impulse, block, (size_t)rows * row_bytes);
    prefetch_in(sweep.earlier, block, (size_t)rows * row_bytes);
    if (cones->compliance)
        prefetch_in(cones->compliance, block, row_bytes);
    if (rows == 1)
        return;
    prefetch_in(cones->friction, block, row_bytes);
    if (cones->compliance)
        prefetch_in(cones->tangent_compliance, block, row_bytes);
    if (!run.resistances)
        return;
    prefetch_in(run.resistances, block, sizeof(LaneResistances));
    prefetch_in(offset, run.first_resisted + block, 3 * row_bytes);
    prefetch_in(sweep.impulse, run.first_resisted + block, 3 * row_bytes);
    prefetch_in(sweep.earlier, run.first_resisted + block, 3 * row_bytes);
}

typedef struct Lookout {
    size_t block, fetched_bytes;
} Lookout;

TEMPLATE Lookout lookout_begin(BatchRun run) {
    return (Lookout){run.blocks.first + BLOCKS_AHEAD - 1, 0};
}

/* A tile has about one slot for each two of its contacts. */
enum { SLOT_BYTES_OF_BLOCK = 8 * SLOT_NUMBERS * sizeof(Number) };

/* Call it once for each block that is updated. */
TEMPLATE void look_ahead(Lookout *self, BatchRun run, int rows, const Cones *cones, const Vector *offset,
                         Sweep sweep) {
    if (!run.is_far)
        return;
    self->block = next_block(run, self->block + 1, sweep);
    prefetch_block(
        run, self->block < run.blocks.end ? self->block : self->block - run.blocks.end + run.upcoming.block,
        rows, cones, offset, sweep);
    if (self->fetched_bytes >= run.upcoming.bytes)
        return;
    UNROLLED
    for (size_t at = 0; at < SLOT_BYTES_OF_BLOCK; at += CACHE_LINE) {
        prefetch_far_line(run.upcoming.slots[0] + self->fetched_bytes + at);
        prefetch_far_line(run.upcoming.slots[1] + self->fetched_bytes + at);
    }
    self->fetched_bytes += SLOT_BYTES_OF_BLOCK;
}
