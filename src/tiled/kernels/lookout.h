/* Which blocks a sweep comes to next, and fetching them ahead of it. */
#pragma once

#include "tiled/kernels/lanes.h"

TEMPLATE bool is_cold(BatchRun run, size_t block) {
    return run.alike[block] >= COLD_BLOCK;
}

/* How many blocks the sweep passes over from this one on, up to UINT8_MAX. */
TEMPLATE size_t passed_over(BatchRun run, size_t block, Sweep sweep) {
    return run.asleep[block] & -(size_t)sweep.skips_cold;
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

/* Call it once for each block that is updated, with what it last returned; at first with the block
   BLOCKS_AHEAD - 1 into the run. */
TEMPLATE size_t look_ahead(BatchRun run, size_t ahead, int rows, const Cones *cones, const Vector *offset,
                           Sweep sweep) {
    ahead += 1 + passed_over(run, ahead + 1, sweep);
    ahead = ahead == run.blocks.end ? run.next_tile : ahead;
    prefetch_block(run, ahead, rows, cones, offset, sweep);
    return ahead;
}
