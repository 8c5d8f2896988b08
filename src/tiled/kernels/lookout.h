/* Which blocks a sweep comes to next, and fetching them ahead of it. */
#pragma once

#include "tiled/kernels/lanes.h"

TEMPLATE bool is_cold(BatchRun run, size_t block) {
    return run.alike[block] >= COLD_BLOCK;
}

/* How many blocks the sweep passes over from this one on, up to UCHAR_MAX. */
TEMPLATE size_t passed_over(BatchRun run, size_t block, Sweep sweep) {
    return run.asleep[block] & -(size_t)sweep.skips_cold;
}

/* The next blocks to update that lie in a row, are of one colour, and are all cold or all not. They are none
   at the end of the run. */
TEMPLATE Span next_stretch(BatchRun run, size_t first, Sweep sweep) {
    for (size_t passed = UCHAR_MAX; passed == UCHAR_MAX && first < run.blocks.end; first += passed)
        passed = passed_over(run, first, sweep);
    if (first == run.blocks.end)
        return (Span){first, first};
    size_t end = first + run.alike[first] % COLD_BLOCK;
    if (!is_cold(run, first) || !sweep.skips_cold)
        return (Span){first, end};
    Span stretch = {first, first + 1};
    while (stretch.end < end && !run.asleep[stretch.end])
        stretch.end++;
    return stretch;
}

TEMPLATE void prefetch_block(BatchRun run, size_t block, int rows, const Cones *cones, bool is_compliant,
                             const Vector *offset, Sweep sweep) {
    size_t row_bytes = LANES * sizeof(Number);
    prefetch_in(run.batches, block, sizeof(LaneBatch));
    prefetch_in(offset, block, (size_t)rows * row_bytes);
    prefetch_in(sweep.impulse, block, (size_t)rows * row_bytes);
    prefetch_in(sweep.earlier, block, (size_t)rows * row_bytes);
    if (is_compliant)
        prefetch_in(cones->compliance, block, row_bytes);
    if (rows == 1)
        return;
    prefetch_in(cones->friction, block, row_bytes);
    if (is_compliant)
        prefetch_in(cones->tangent_compliance, block, row_bytes);
    if (!run.resistances)
        return;
    prefetch_in(run.resistances, block, sizeof(LaneResistances));
    prefetch_in(offset, run.first_resisted + block, 3 * row_bytes);
    prefetch_in(sweep.impulse, run.first_resisted + block, 3 * row_bytes);
    prefetch_in(sweep.earlier, run.first_resisted + block, 3 * row_bytes);
}
