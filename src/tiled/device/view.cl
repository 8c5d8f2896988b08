/* A job, as the shared sources want it. */

/* Begins a kernel, whose body follows as that of a function. */
#define KERNEL(name, size)                                                                    \
    TEMPLATE void name##_body(__global char *heap, const Job *job);                           \
    __kernel __attribute__((reqd_work_group_size(size, 1, 1))) void name(__global char *heap, \
                                                                         const Job job) {     \
        name##_body(heap, &job);                                                              \
    }                                                                                         \
    TEMPLATE void name##_body(__global char *heap, const Job *job)

/* The same, with memory that the work-group shares. */
#define SHARING_KERNEL(name, size, Shared)                                                    \
    TEMPLATE void name##_body(__global char *heap, const Job *job, __local Shared *shared);   \
    __kernel __attribute__((reqd_work_group_size(size, 1, 1))) void name(__global char *heap, \
                                                                         const Job job) {     \
        __local Shared shared;                                                                \
        name##_body(heap, &job, &shared);                                                     \
    }                                                                                         \
    TEMPLATE void name##_body(__global char *heap, const Job *job, __local Shared *shared)

#define AT(Type, place) ((__global Type *)((place) ? heap + (place) : 0))
#define VECTOR(which) ((Vector *)AT(char, job->vectors[which]))
#define ROWS law_rows((FrictionLaw)LAW)

TEMPLATE Cones cones_of(__global char *heap, const Job *job) {
    Cones cones;
    cones.law = (FrictionLaw)LAW;
    cones.friction = (Vector *)AT(char, job->own.friction);
    cones.mobility = (Vector *)AT(char, job->own.mobility);
    cones.tangent_mobility = (Vector *)AT(char, job->own.tangent_mobility);
    cones.compliance = (Vector *)AT(char, job->own.compliance);
    cones.tangent_compliance = (Vector *)AT(char, job->own.tangent_compliance);
    cones.resisted = (Resisted){{job->first_resisted, job->first_bounded},
                                AT(char, job->own.resistances),
                                (Vector *)AT(char, job->pressures)};
    cones.bounded = (Bounded){{job->first_bounded, job->blocks},
                              AT(double, job->shared.joint_low),
                              AT(double, job->shared.joint_high),
                              AT(double, job->shared.joint_compliance)};
    cones.units = job->units;
    return cones;
}

TEMPLATE Sweep sweep_of(__global char *heap, const Job *job) {
    Sweep sweep = sweep_onward(VECTOR(0), VECTOR(1), job->factor, job->whole_cone);
    sweep.skips_cold = job->skips_cold;
    return sweep;
}

TEMPLATE CellMotion cell_of(const Job *job) {
    CellMotion cell = {(int)job->flow, (int)job->gradient};
    for (int k = 0; k < CELL_FREEDOMS; k++)
        cell.rates[k] = job->rates[k];
    return cell;
}

TEMPLATE BatchRun run_of_block(__global char *heap, const Job *job, __global const TileBlocks *tile,
                               size_t block, CellMotion *cell) {
    BatchRun all = {{0, 0},
                    AT(char, job->own.batches),
                    AT(uint8_t, job->shared.alike),
                    AT(uint8_t, job->shared.asleep),
                    AT(char, job->own.levers),
                    AT(char, job->own.slides),
                    AT(char, job->own.resistances),
                    AT(char, job->own.torque_levers),
                    job->first_resisted,
                    AT(char, job->own.images),
                    cell};
    BatchKind kind = block < tile->first_block[BATCH_GENERAL]      ? BATCH_ROUND
                     : block < tile->first_block[BATCH_RESTRAINED] ? BATCH_GENERAL
                                                                   : BATCH_RESTRAINED;
    return run_within(all, tile, kind, (Span){block, block + 1}, IS_SINGLE);
}

TEMPLATE JointArrays joints_of(__global char *heap, const Job *job) {
    return (JointArrays){AT(BlockRow, job->shared.joint_rows), AT(size_t, job->shared.joint_starts),
                         AT(double, job->shared.joint_matrix), AT(double, job->shared.joint_factor),
                         AT(double, job->shared.joint_work),   AT(bool, job->shared.joint_flags)};
}

/* The one that this work-group has, of those that have slots. */
TEMPLATE size_t ordered_tile(__global char *heap, const Job *job) {
    return (size_t)AT(int32_t, job->shared.tile_order)[job->first + get_group_id(0)];
}

/* The work-item's own lane of a block's figures. The cell's are the last rows. */
TEMPLATE Stored *figure_at(__global char *heap, const Job *job, size_t block, size_t row) {
    if (row >= CELL_FIGURES)
        row -= MOST_FIGURES - job->figure_rows;
    return AT(Number, job->shared.figures) + (block * job->figure_rows + row) * LANES + OWN_LANE;
}

TEMPLATE bool is_skipped(__global char *heap, const Job *job, const Cones *cones, size_t block) {
    return job->kind == PASS_SWEEP && may_skip_cold(sweep_of(heap, job), cones) &&
           AT(uint8_t, job->shared.alike)[block] >= COLD_BLOCK && AT(uint8_t, job->shared.asleep)[block];
}
