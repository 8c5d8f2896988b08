/* The passes over tiles. A tile is a work-group, and each of its colours one parallel step. */

#define FOR_OWN_BLOCKS(block, span)                                                 \
    for (size_t block = (span).first + get_local_id(0) / LANES; block < (span).end; \
         block += TILE_GROUP / LANES)

/* As in tile_passes.c: the two arrays have just traded places, so `slots` still holds the older ones. */
TEMPLATE void ready_slots(__global char *heap, const Job *job, __global const TileBlocks *tile) {
    Stored *older = AT(Number, job->own.slots), *newer = AT(Number, job->own.earlier_slots);
    for (size_t i = tile->first_slot * SLOT_NUMBERS + get_local_id(0); i < tile->end_slot * SLOT_NUMBERS;
         i += TILE_GROUP) {
        if (job->kind == PASS_PUSH)
            older[i] = is_velocity[i % SLOT_NUMBERS] != 0 ? 0 : older[i];
        else if (job->kind == PASS_STEP_BACK || job->factor == 0)
            older[i] = newer[i];
        else
            extrapolate(1, newer + i, older + i, job->factor, older + i);
    }
}

TEMPLATE void keep_cell_figures(__global char *heap, const Job *job, size_t block, const CellMotion *cell) {
    for (int k = 0; k < CELL_FREEDOMS && job->own.images; k++)
        *figure_at(heap, job, block, CELL_FIGURES + k) = (Number)-cell->pushes[k];
}

TEMPLATE void keep_figures(__global char *heap, const Job *job, size_t block, size_t first_row,
                           Figures figures) {
    *figure_at(heap, job, block, first_row + FIGURE_SQUARE) = figures.square;
    *figure_at(heap, job, block, first_row + FIGURE_LOAD) = figures.load;
    *figure_at(heap, job, block, first_row + FIGURE_CHANGE) = figures.change;
    *figure_at(heap, job, block, first_row + FIGURE_DOWNHILL) = figures.downhill;
}

/* The stages of sweep_run, for one contact. */
TEMPLATE void sweep_contact(__global char *heap, const Job *job, const Cones *cones, BatchRun run,
                            bool round) {
    const size_t block = run.blocks.first, lane = OWN_LANE;
    const Vector *offset = (Vector *)AT(char, job->offset);
    Stored *slots = AT(Number, job->own.slots);
    Sweep sweep = sweep_of(heap, job);
    FrictionLaw law = sweep_law((FrictionLaw)LAW, &sweep);
    LaneCell room, *cell = cell_open(run, &room);
    Lanes lanes = lanes_at(run, cell, block, lane, ROWS, round);
    Update force, torque;
    Frame frame;
    update_begin(&force, &frame, lanes, law, rows_load(offset, block, lane, ROWS), slots);
    update_solve(&force, law, round, cones->friction, cones->compliance ? cones : 0, sweep, block, lane);
    keep_figures(heap, job, block, FORCE_FIGURES, update_figures(&force, ROWS));
    if (ROWS > 1 && run.resistances) {
        Torques torques = torques_at(run, block, lane, round);
        torque_begin(&torque, lanes, torques, &frame, force.step, rows_load(offset, torques.block, lane, 3),
                     slots);
        torque_solve(&torque, torques, round, cones,
                     pressure_in(pressures_of(cones, sweep.earlier), block, lane), sweep);
        keep_figures(heap, job, block, TORQUE_FIGURES, update_figures(&torque, 3));
        resisted_apply(lanes, torques, &frame, force.step, torque.step, slots);
    } else {
        contact_apply(lanes, &frame, force.step, slots);
    }
    cell_close(run, cell);
}

TEMPLATE void sweep_block(__global char *heap, const Job *job, __global const TileBlocks *tile,
                          size_t block) {
    Cones cones = cones_of(heap, job);
    if (is_skipped(heap, job, &cones, block))
        return;
    CellMotion cell = cell_of(job);
    BatchRun run = run_of_block(heap, job, tile, block, &cell);
    if (run.levers)
        sweep_contact(heap, job, &cones, run, false);
    else
        sweep_contact(heap, job, &cones, run, true);
    keep_cell_figures(heap, job, block, &cell);
}

KERNEL(sweep_tiles, TILE_GROUP) {
    __global const TileBlocks *tile = AT(TileBlocks, job->shared.tiles) + ordered_tile(heap, job);
    if (job->vectors[0] != job->vectors[1])
        ready_slots(heap, job, tile);
    for (size_t colour = tile->first_colour; colour < tile->end_colour; colour++) {
        barrier(CLK_GLOBAL_MEM_FENCE);
        FOR_OWN_BLOCKS (block, AT(Span, job->shared.colours)[colour])
            sweep_block(heap, job, tile, block);
    }
}

/* The first vector, less the second if there is one. */
KERNEL(push_tiles, TILE_GROUP) {
    __global const TileBlocks *tile = AT(TileBlocks, job->shared.tiles) + ordered_tile(heap, job);
    ready_slots(heap, job, tile);
    for (size_t colour = tile->first_colour; colour < tile->end_colour; colour++) {
        barrier(CLK_GLOBAL_MEM_FENCE);
        FOR_OWN_BLOCKS (block, AT(Span, job->shared.colours)[colour]) {
            CellMotion cell = cell_of(job);
            push(run_of_block(heap, job, tile, block, &cell), ROWS, VECTOR(0), VECTOR(1),
                 AT(char, job->own.slots));
            keep_cell_figures(heap, job, block, &cell);
        }
    }
}

/* The vectors are the impulses, what is added, and the result. */
KERNEL(pull_tiles, TILE_GROUP) {
    __global const TileBlocks *tile = AT(TileBlocks, job->shared.tiles) + get_group_id(0);
    Cones cones = cones_of(heap, job);
    CellMotion cell = cell_of(job);
    FOR_OWN_BLOCKS (block, ((Span){tile->first_block[0], tile->first_block[BATCH_KINDS]})) {
        BatchRun run = run_of_block(heap, job, tile, block, &cell);
        pull(run, ROWS, AT(char, job->own.slots), VECTOR(1), VECTOR(2));
        if (cones.compliance)
            comply(run.blocks, &cones, VECTOR(0), VECTOR(2));
        if (cones.compliance && run.resistances)
            comply((Span){run.first_resisted + block, run.first_resisted + block + 1}, &cones, VECTOR(0),
                   VECTOR(2));
    }
}

TEMPLATE void visit_mechanism(__global char *heap, const Job *job, __global JointBlock *block) {
    Cones cones = cones_of(heap, job);
    cones.law = (FrictionLaw)job->law;
    JointArrays arrays = joints_of(heap, job);
    __global Slot *slots = AT(Slot, job->double_slots);
    if (job->kind == PASS_SWEEP) {
        joints_sweep(arrays, block, &cones, (Vector *)AT(char, job->offset), sweep_of(heap, job), slots);
    } else if (job->kind != PASS_PULL) {
        joints_push(arrays, block, law_rows(cones.law), VECTOR(0), VECTOR(1), slots);
    } else {
        joints_pull(arrays, block, law_rows(cones.law), slots, VECTOR(1), VECTOR(2));
        for (size_t row = 0; row < (block->rows + LANES - 1) / LANES * LANES; row++)
            bounded_comply(&cones, block->first_lane + row, AT(double, job->vectors[0]),
                           AT(double, job->vectors[2]));
    }
}

/* After a pass over the contacts. A mechanism has slots of its own, so each is one work-item. */
KERNEL(visit_mechanisms, PLAIN_GROUP) {
    __global const size_t *starts = AT(size_t, job->shared.joint_tile_starts) + ordered_tile(heap, job);
    bool borrows = job->own.slots != job->double_slots;
    for (size_t b = starts[0] + get_local_id(0); b < starts[1]; b += PLAIN_GROUP) {
        __global JointBlock *block = AT(JointBlock, job->shared.joint_blocks) + b;
        if (borrows)
            joints_borrow_slots(block, job->units.speed, AT(SingleSlot, job->own.slots),
                                AT(Slot, job->double_slots));
        visit_mechanism(heap, job, block);
        if (borrows && job->kind != PASS_PULL)
            joints_return_slots(block, job->units.speed, AT(Slot, job->double_slots),
                                AT(SingleSlot, job->own.slots));
    }
}

KERNEL(average_copies, PLAIN_GROUP) {
    if (get_global_id(0) >= job->count)
        return;
    __global const int32_t *group = AT(int32_t, job->shared.groups) +
                                    AT(int32_t, job->shared.group_starts)[job->first + get_global_id(0)];
    average_group(group + 1, group[0], AT(Number, job->own.slots));
}

KERNEL(gather_offered, PLAIN_GROUP) {
    size_t i = get_global_id(0);
    if (i < job->count)
        AT(Number, job->shared.outgoing)
    [i] =
        AT(Number, job->own.slots)[(size_t)AT(int32_t, job->shared.offered)[i / SLOT_NUMBERS] * SLOT_NUMBERS +
                                   i % SLOT_NUMBERS];
}

/* Gives a global body's copies the velocity of its own slot. Each body is a work-group. */
KERNEL(spread_means, PLAIN_GROUP) {
    __global const int32_t *starts = AT(int32_t, job->shared.mover_starts) + get_group_id(0);
    Stored *slots = AT(Number, job->own.slots),
           *mean = slots + (job->first_mover + get_group_id(0)) * SLOT_NUMBERS;
    for (size_t i = starts[0] + get_local_id(0); i < starts[1]; i += PLAIN_GROUP)
        for (int k = 0; k < SLOT_NUMBERS; k++)
            if (is_velocity[k] != 0)
                slots[(size_t)AT(int32_t, job->shared.mover_copies)[i] * SLOT_NUMBERS + k] = mean[k];
}
