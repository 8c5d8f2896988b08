/* The passes over the contacts of tiles. A tile is a work-group, and each of its colours one parallel step,
   or a few if it is large. */

enum {
    /* A compiler may keep a little for itself. */
    MOST_HELD = (TILE_BYTES - sizeof(TileSums) - 256) / (SLOT_HALVES * sizeof(Half))
};

typedef struct TileMemory {
    Half held[SLOT_HALVES * MOST_HELD];
    TileSums sums;
} TileMemory;

/* As in tile_passes.c: the two arrays have just traded places, so `slots` still holds the older ones. A pass
 * without momentum, as a step back is, has a factor of 0. */
TEMPLATE Half readied_half(const Job *job, Half older, Half newer) {
    Number factor = (Number)job->factor;
    return job->kind == PASS_PUSH ? (Half)(0, 0, 0, older.w)
           : job->factor == 0     ? newer
                                  : fma((Half)(factor), newer - older, newer);
}

TEMPLATE SlotStore take_slots(const View *view, __global const TileBlocks *tile, __local Half *held) {
    const Job *job = view->job;
    uint32_t first = tile->first_slot, count = tile->end_slot - first,
             held_count = min(count, (uint32_t)MOST_HELD);
    bool has_history = job->kind != PASS_PUSH && job->vectors[0] != job->vectors[1];
    __global Half *all = OWN_SLOTS(Half, job->slots, SLOT_HALVES), *older = all + (size_t)first * SLOT_HALVES;
    __global const Half *newer =
        has_history ? OWN_SLOTS(Half, job->earlier_slots, SLOT_HALVES) + (size_t)first * SLOT_HALVES : older;
#pragma unroll 4
    for (uint32_t i = get_local_id(0); i < held_count * SLOT_HALVES; i += GROUP)
        held[i % SLOT_HALVES * held_count + i / SLOT_HALVES] = readied_half(job, older[i], newer[i]);
    for (uint32_t i = held_count * SLOT_HALVES + get_local_id(0); i < count * SLOT_HALVES; i += GROUP)
        older[i] = readied_half(job, older[i], newer[i]);
    return (SlotStore){all, held, first, held_count};
}

TEMPLATE void return_slots(const SlotStore *slots) {
    for (uint32_t i = get_local_id(0); i < slots->held_count * SLOT_HALVES; i += GROUP)
        slots->all[(size_t)slots->first_held * SLOT_HALVES + i] =
            slots->held[i % SLOT_HALVES * slots->held_count + i / SLOT_HALVES];
}

/* The stages of sweep_run, for one contact. */
TEMPLATE void sweep_contact(const View *view, BatchRun run, bool round, SlotStore *slots,
                            ContactTerms *terms) {
    const size_t block = run.blocks.first, lane = OWN_LANE;
    Cones cones = cones_of(view);
    Sweep sweep = sweep_of(view);
    FrictionLaw law = sweep_law((FrictionLaw)LAW, &sweep);
    LaneCell room, *cell = cell_open(run, &room);
    Lanes lanes = lanes_at(run, cell, block, lane, ROWS, round);
    Update force, torque;
    Frame frame;
    update_begin(&force, &frame, lanes, law, rows_load(OFFSET, block, lane, ROWS), slots);
    update_solve(&force, law, round, cones.friction, COMPLIANT ? &cones : 0, sweep, block, lane);
    terms->force = update_figures(&force, ROWS);
    if (has_torques(view)) {
        Torques torques = torques_at(run, block, lane, round);
        torque_begin(&torque, lanes, torques, &frame, force.step, rows_load(OFFSET, torques.block, lane, 3),
                     slots);
        torque_solve(&torque, torques, round, &cones,
                     pressure_in(pressures_of(&cones, sweep.earlier), block, lane), sweep);
        terms->torque = update_figures(&torque, 3);
        resisted_apply(lanes, torques, &frame, force.step, torque.step, slots);
    } else {
        contact_apply(lanes, &frame, force.step, slots);
    }
    cell_close(run, cell);
}

TEMPLATE bool is_skipped(const View *view, BatchRun run) {
    Cones cones = cones_of(view);
    Sweep sweep = sweep_of(view);
    sweep.skips_cold = may_skip_cold(sweep, &cones);
    return is_cold(run, run.blocks.first) && passed_over(run, run.blocks.first, sweep) > 0;
}

/* A push is of the first vector, less the second if there is one. */
TEMPLATE void visit_contact(const View *view, __global const TileBlocks *tile, size_t block, bool sweeps,
                            SlotStore *slots, ContactTerms *terms) {
    CellMotion cell = cell_of(view->job);
    BatchRun run = run_of_block(view, tile, block, &cell);
    if (!sweeps)
        push(run, ROWS, VECTOR(0), VECTOR(1), slots);
    else if (is_skipped(view, run))
        return;
    else if (run.levers)
        sweep_contact(view, run, false, slots, terms);
    else
        sweep_contact(view, run, true, slots, terms);
    UNROLLED
    for (int k = 0; k < CELL_FREEDOMS; k++)
        terms->pushes[k] = (Number)-cell.pushes[k];
}

/* A tile's steps follow each other, and each would otherwise wait for memory several times over. */
TEMPLATE void prefetch_for_visit(const View *view, __global const TileBlocks *tile, size_t block,
                                 bool sweeps) {
    BatchRun run = run_of_block(view, tile, block, 0);
    Cones cones = cones_of(view);
    if (sweeps && is_skipped(view, run))
        return;
    if (run.levers)
        prefetch_in(run.levers, 0, sizeof(LaneLevers));
    if (!sweeps) {
        prefetch_in(run.batches, block, sizeof(LaneBatch));
        prefetch_in(VECTOR(0), block, ROWS * LANES * sizeof(Number));
    } else {
        prefetch_block(run, block, ROWS, &cones, COMPLIANT, OFFSET, sweep_of(view));
    }
}

/* No two of these blocks share a slot. */
TEMPLATE void visit_blocks(const View *view, __global const TileBlocks *tile, uint32_t first, uint32_t count,
                           bool sweeps, SlotStore *slots, __local TileSums *sums) {
    ContactTerms terms = {0};
    uint32_t block = first + (uint32_t)get_local_id(0) / LANES;
    if (block + count < tile->first_block[BATCH_KINDS])
        prefetch_for_visit(view, tile, block + count, sweeps);
    if (block < first + count)
        visit_contact(view, tile, block, sweeps, slots, &terms);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    tile_sums_stage(view, sums, terms);
    barrier(CLK_LOCAL_MEM_FENCE);
    tile_sums_add_staged(view, sums, kind_of_block(tile, first), count * LANES);
}

TEMPLATE void tend_cold_blocks(const View *view, __global const TileBlocks *tile, __local int *idle) {
    Cones cones = cones_of(view);
    if (view->job->skips_cold || !law_lets_skip(&cones))
        return;
    for (size_t block = tile->first_block[0] + get_local_id(0); block < tile->first_block[BATCH_KINDS];
         block += GROUP) {
        BatchRun run = run_of_block(view, tile, block, 0);
        if (is_cold(run, block))
            atomic_add(idle, (int)put_to_sleep_if_idle(run, block, sweep_of(view), ROWS));
    }
}

TEMPLATE void visit_tile(const View *view, bool sweeps, __local TileMemory *memory) {
    __global const TileBlocks *tile = AT(TileBlocks, view->shared.tiles) + tile_of_group(view);
    SlotStore slots = take_slots(view, tile, memory->held);
    tile_sums_clear(&memory->sums);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    __global const Span *colour = AT(Span, view->shared.colours) + tile->first_colour;
    for (uint32_t first = tile->first_block[0], end = tile->first_block[BATCH_KINDS]; first < end;) {
        uint32_t left = (uint32_t)colour->end - first, count = min(left, (uint32_t)GROUP_BLOCKS);
        visit_blocks(view, tile, first, count, sweeps, &slots, &memory->sums);
        first += count;
        colour += count == left;
    }
    return_slots(&slots);
    tile_sums_merge_torques(view, &memory->sums);
    if (sweeps)
        tend_cold_blocks(view, tile, &memory->sums.idle);
    barrier(CLK_LOCAL_MEM_FENCE);
    tile_sums_finish(view, &memory->sums);
}

SHARING_KERNEL(sweep_tiles, FOR_LAW, TileMemory) {
    if (group_has_tile(view))
        visit_tile(view, true, shared);
}

SHARING_KERNEL(push_tiles, FOR_LAW, TileMemory) {
    if (group_has_tile(view))
        visit_tile(view, false, shared);
}

/* The vectors are the impulses, what is added, and the result. */
KERNEL(pull_tiles, FOR_LAW) {
    if (get_group_id(0) >= view->sizes.tiles)
        return;
    __global const TileBlocks *tile = AT(TileBlocks, view->shared.tiles) + get_group_id(0);
    SlotStore slots = {OWN_SLOTS(Half, job->slots, SLOT_HALVES)};
    Cones cones = cones_of(view);
    CellMotion cell = cell_of(job);
    for (size_t block = tile->first_block[0] + get_local_id(0) / LANES, end = tile->first_block[BATCH_KINDS];
         block < end; block += GROUP_BLOCKS) {
        BatchRun run = run_of_block(view, tile, block, &cell);
        pull(run, ROWS, &slots, VECTOR(1), VECTOR(2));
        if (cones.compliance)
            comply(run.blocks, &cones, VECTOR(0), VECTOR(2));
        if (cones.compliance && run.resistances)
            comply((Span){run.first_resisted + block, run.first_resisted + block + 1}, &cones, VECTOR(0),
                   VECTOR(2));
    }
}
