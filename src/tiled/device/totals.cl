/* Sums in the processor's order. A span is a work-group whose items each add up one lane, and whose first
   then makes the span's terms of those. Tallies add the terms, in which no order matters. */

typedef struct PassSums {
    Progress progress;
    LaneSums pushes[CELL_FREEDOMS];
} PassSums;

/* Any struct of LaneSums, which each have a number for every lane. */
#define SHARE_OWN_LANE(shared, own)                                         \
    for (size_t i = OWN_LANE; i < sizeof(own) / sizeof(Number); i += LANES) \
    ((__local Number *)&(shared))[i] = ((const Number *)&(own))[i]

TEMPLATE void put_terms(__global char *heap, const Job *job, const double *terms) {
    for (size_t i = 0; i < job->term_count; i++)
        AT(double, job->shared.terms)[i * job->count + get_group_id(0)] = terms[i];
}

TEMPLATE Figures figures_at(__global char *heap, const Job *job, size_t block, size_t first_row) {
    return (Figures){*figure_at(heap, job, block, first_row + FIGURE_SQUARE),
                     *figure_at(heap, job, block, first_row + FIGURE_LOAD),
                     *figure_at(heap, job, block, first_row + FIGURE_CHANGE),
                     *figure_at(heap, job, block, first_row + FIGURE_DOWNHILL)};
}

TEMPLATE PassSums sum_own_lane(__global char *heap, const Job *job, const Cones *cones, Span blocks) {
    bool resisted = job->kind == PASS_SWEEP && law_rows(cones->law) > 1 && job->own.resistances;
    PassSums sums = {0};
    Progress turning = {0};
    FOR_LANES (block, lane, blocks) {
        if (is_skipped(heap, job, cones, block))
            continue;
        if (job->kind == PASS_SWEEP)
            progress_add(&sums.progress, lane, figures_at(heap, job, block, FORCE_FIGURES));
        if (resisted)
            progress_add(&turning, lane, figures_at(heap, job, block, TORQUE_FIGURES));
        for (int k = 0; k < CELL_FREEDOMS && job->own.images; k++)
            sums_add(&sums.pushes[k], lane, *figure_at(heap, job, block, CELL_FIGURES + k));
    }
    if (resisted)
        progress_merge(&sums.progress, &turning);
    return sums;
}

/* Returns how many contacts are idle, in the work-item's share of the blocks. */
TEMPLATE size_t tend_cold_blocks(__global char *heap, const Job *job, const Cones *cones,
                                 __global const TileBlocks *tile) {
    Sweep sweep = sweep_of(heap, job);
    size_t idle = 0;
    for (size_t block = tile->first_block[0] + OWN_LANE; block < tile->first_block[BATCH_KINDS];
         block += LANES) {
        BatchRun run = run_of_block(heap, job, tile, block, 0);
        if (!sweep.skips_cold && run.alike[block] >= COLD_BLOCK && law_lets_skip(cones))
            idle += put_idle_to_sleep(run, run.blocks, sweep, law_rows(cones->law));
    }
    return idle;
}

TEMPLATE void add_mechanisms(__global char *heap, const Job *job, size_t tile, SweepSums *sums) {
    __global const size_t *starts = AT(size_t, job->shared.joint_tile_starts);
    for (size_t b = starts ? starts[tile] : 0; starts && b < starts[tile + 1]; b++)
        joints_add_sums(joints_of(heap, job), AT(JointBlock, job->shared.joint_blocks) + b, sums);
}

typedef struct TileSums {
    PassSums by_kind[BATCH_KINDS];
    size_t idle[LANES];
} TileSums;

/* The terms are those of a sweep, if it was one, and then those of a cell under stress. */
SHARING_KERNEL(sum_pass, LANES, TileSums) {
    size_t number = ordered_tile(heap, job);
    __global const TileBlocks *tile = AT(TileBlocks, job->shared.tiles) + number;
    Cones cones = cones_of(heap, job);
    cones.law = (FrictionLaw)job->law;
    for (int kind = 0; kind < BATCH_KINDS; kind++) {
        PassSums own = sum_own_lane(heap, job, &cones, tile_blocks(tile, (BatchKind)kind));
        SHARE_OWN_LANE(shared->by_kind[kind], own);
    }
    shared->idle[OWN_LANE] = job->kind == PASS_SWEEP ? tend_cold_blocks(heap, job, &cones, tile) : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (OWN_LANE != 0)
        return;
    double terms[MOST_TERMS] = {0}, *pushes = terms + (job->kind == PASS_SWEEP ? SWEEP_TERMS : 0);
    SweepSums sums = {0};
    for (int kind = 0; kind < BATCH_KINDS; kind++) {
        sweep_sums_add(&sums, progress_total(shared->by_kind[kind].progress, &cones, 0));
        for (int k = 0; k < CELL_FREEDOMS; k++)
            pushes[k] -= sums_total(shared->by_kind[kind].pushes[k]);
    }
    for (int lane = 0; lane < LANES; lane++)
        sums.idle += (double)shared->idle[lane];
    if (job->kind == PASS_SWEEP) {
        add_mechanisms(heap, job, number, &sums);
        sweep_terms(terms, job->least_load, AT(Span, job->shared.spans)[number], sums);
    }
    put_terms(heap, job, terms);
}

typedef struct SpanSums {
    LaneErrors errors;
    LaneSlopes slopes;
} SpanSums;

/* For an error, the vectors are the impulses and their velocities. A trial's others follow, in the order of
   its struct. */
SHARING_KERNEL(sum_spans, LANES, SpanSums) {
    Span span = AT(Span, job->shared.spans)[get_group_id(0)];
    Cones cones = cones_of(heap, job);
    bool of_torques = span_has_lane(cones.resisted.blocks, span.first * LANES),
         of_joints = span_has_lane(cones.bounded.blocks, span.first * LANES);
    LaneErrors errors = {0};
    LaneSlopes slopes = {0};
    if (job->kind == SUM_SCALING)
        slopes =
            scaling_span(span, &cones, !of_torques, VECTOR(0), VECTOR(1), (Vector *)AT(char, job->offset));
    else if (!of_torques && !of_joints)
        errors = error_span(span, &cones, (FrictionLaw)LAW, VECTOR(0), VECTOR(1));
    if (job->kind == SUM_TRIAL)
        slopes =
            measure_span(span, &cones, ROWS, (Trial){VECTOR(2), VECTOR(3), VECTOR(0), VECTOR(1), VECTOR(4)});
    SHARE_OWN_LANE(shared->errors, errors);
    SHARE_OWN_LANE(shared->slopes, slopes);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (OWN_LANE != 0)
        return;
    double terms[MOST_TERMS];
    if (job->kind == SUM_SCALING) {
        scaling_terms(terms, scaling_total(shared->slopes, &cones));
    } else {
        error_terms(
            terms, job->least_load, span,
            of_joints ? bounded_error(span, &cones, AT(double, job->vectors[0]), AT(double, job->vectors[1]))
                      : errors_total(shared->errors, &cones));
        trial_terms(terms, trial_total(shared->slopes, &cones));
    }
    put_terms(heap, job, terms);
}

TEMPLATE void tally_mover(__global char *heap, const Job *job, size_t which, Tally *tally) {
    __global const int32_t *starts = AT(int32_t, job->shared.mover_starts) + which / MOVER_TALLIES;
    size_t axis = which % MOVER_TALLIES;
    for (size_t i = starts[0] + get_local_id(0); i < starts[1]; i += PLAIN_GROUP) {
        Stored *copy =
            AT(Number, job->own.slots) + (size_t)AT(int32_t, job->shared.mover_copies)[i] * SLOT_NUMBERS;
        tally_add(tally, (double)copy[SHARE] * (double)copy[axis < 3 ? LINEAR + axis : RIM + axis - 3]);
    }
}

typedef struct Tallies {
    Tally parts[PLAIN_GROUP];
} Tallies;

/* Each tally is a work-group. Those beyond the terms are the global bodies' velocities. */
SHARING_KERNEL(tally_terms, PLAIN_GROUP, Tallies) {
    size_t which = get_group_id(0), item = get_local_id(0);
    Tally own = {0};
    if (which >= job->term_count)
        tally_mover(heap, job, which - job->term_count, &own);
    for (size_t i = item; i < job->count && which < job->term_count; i += PLAIN_GROUP)
        tally_add(&own, AT(double, job->shared.terms)[which * job->count + i]);
    shared->parts[item] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item != 0)
        return;
    for (size_t i = 1; i < PLAIN_GROUP; i++) {
        Tally other = shared->parts[i];
        tally_merge(&own, &other);
    }
    AT(Tally, job->shared.tallies)[which] = own;
}
