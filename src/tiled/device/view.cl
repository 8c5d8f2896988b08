/* A job on one part, as the shared sources want it. Each row of a launch takes a part. */

/* It has copies of the part's numbers, since the compiler would read those again after every store. */
typedef struct View {
    __global char *heap;
    const Job *job;
    __global const RankPart *part;
    PrecisePlaces own;
    SharedPlaces shared;
    PartSizes sizes, before;
} View;

TEMPLATE View view_of(__global char *heap, const Job *job, size_t member) {
    __global const RankPart *part = (__global const RankPart *)(heap + job->crew.parts) + member;
    return (View){heap, job, part, part->precise[job->precision], part->shared, part->sizes, part->before};
}

#if VARIANT == FOR_ANY
#define ONLY_FOR_ANY(code) code
#else
#define ONLY_FOR_ANY(code)
#endif
#if VARIANT == FOR_PRECISION
#define ONLY_FOR_PRECISION(code) code
#else
#define ONLY_FOR_PRECISION(code)
#endif
#if VARIANT == FOR_LAW
#define ONLY_FOR_LAW(code) code
#else
#define ONLY_FOR_LAW(code)
#endif

#define KERNEL_HEAD(name) \
    __kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void name(__global char *heap, const Job job)

/* Begins a kernel, whose body follows as that of a function. */
#define KERNEL(name, variant)                                    \
    TEMPLATE void name##_body(const View *view, const Job *job); \
    ONLY_##variant(KERNEL_HEAD(name) {                           \
        View view = view_of(heap, &job, get_group_id(1));        \
        name##_body(&view, &job);                                \
    }) TEMPLATE void name##_body(const View *view, const Job *job)

/* The same, with memory that the work-group shares. */
#define SHARING_KERNEL(name, variant, Shared)                                            \
    TEMPLATE void name##_body(const View *view, const Job *job, __local Shared *shared); \
    ONLY_##variant(KERNEL_HEAD(name) {                                                   \
        __local Shared shared;                                                           \
        View view = view_of(heap, &job, get_group_id(1));                                \
        name##_body(&view, &job, &shared);                                               \
    }) TEMPLATE void name##_body(const View *view, const Job *job, __local Shared *shared)

#define AT(Type, place) ((__global Type *)(view->heap + (place)))
#define IF_ANY(Type, place) ((place) ? AT(Type, place) : 0)
#define UNLESS_BARE(place) (BARE ? 0 : IF_ANY(char, place))

/* The part's share of an array that the whole crew has. */
#define OWN_SLOTS(Type, place, numbers) (AT(Type, place) + view->before.slots * (numbers))
#define OWN_VECTOR(Type, place) ((place) ? AT(Type, (place) + view->before.vector_bytes) : 0)
#define NUMBERS(Type, which) OWN_VECTOR(Type, view->job->vectors[which])
#define VECTOR(which) ((Vector *)NUMBERS(char, which))
#define OFFSET ((Vector *)OWN_VECTOR(char, view->job->offset))

enum { GROUP_BLOCKS = GROUP / LANES };

#define ROWS law_rows((FrictionLaw)LAW)

TEMPLATE Cones cones_of(const View *view) {
    const Job *job = view->job;
    const PartSizes *sizes = &view->sizes;
    Cones cones;
    cones.law = (FrictionLaw)LAW;
    cones.friction = (Vector *)(job->bounds ? OWN_VECTOR(char, job->bounds) : AT(char, view->own.friction));
    cones.mobility = (Vector *)AT(char, view->own.mobility);
    cones.tangent_mobility = (Vector *)AT(char, view->own.tangent_mobility);
    cones.compliance = COMPLIANT ? (Vector *)AT(char, view->own.compliance) : 0;
    cones.tangent_compliance = (Vector *)AT(char, view->own.tangent_compliance);
    cones.resisted = (Resisted){{sizes->contact_blocks, sizes->unbounded_blocks},
                                UNLESS_BARE(view->own.resistances),
                                (Vector *)OWN_VECTOR(char, job->pressures)};
    cones.bounded = (Bounded){{sizes->unbounded_blocks, sizes->blocks},
                              AT(double, view->shared.joint_low),
                              AT(double, view->shared.joint_high),
                              AT(double, view->shared.joint_compliance)};
    cones.units = job->units;
    return cones;
}

TEMPLATE Sweep sweep_of(const View *view) {
    Sweep sweep = sweep_onward(VECTOR(0), VECTOR(1), view->job->factor, view->job->whole_cone);
    sweep.skips_cold = view->job->skips_cold;
    return sweep;
}

TEMPLATE CellMotion cell_of(const Job *job) {
    CellMotion cell = {(int)job->flow, (int)job->gradient};
    UNROLLED
    for (int k = 0; k < CELL_FREEDOMS; k++)
        cell.rates[k] = job->rates[k];
    return cell;
}

TEMPLATE BatchKind kind_of_block(__global const TileBlocks *tile, size_t block) {
    return BARE || block < tile->first_block[BATCH_GENERAL] ? BATCH_ROUND
           : block < tile->first_block[BATCH_RESTRAINED]    ? BATCH_GENERAL
                                                            : BATCH_RESTRAINED;
}

TEMPLATE BatchRun run_of_block(const View *view, __global const TileBlocks *tile, size_t block,
                               CellMotion *cell) {
    BatchRun all = {{0, 0},
                    AT(char, view->own.batches),
                    AT(uint8_t, view->shared.alike),
                    AT(uint8_t, view->shared.asleep),
                    UNLESS_BARE(view->own.levers),
                    UNLESS_BARE(view->own.slides),
                    UNLESS_BARE(view->own.resistances),
                    UNLESS_BARE(view->own.torque_levers),
                    view->sizes.contact_blocks,
                    UNLESS_BARE(view->own.images),
                    cell};
    return run_within(all, tile, kind_of_block(tile, block), (Span){block, block + 1}, IS_SINGLE);
}

/* Among the part's tiles that have slots: the place of this work-group's, and whether there is one. */
TEMPLATE size_t turn_of_group(const View *view) {
    return get_group_id(0) + (view->job->tiles == INTERIOR_TILES ? view->sizes.shared_tiles : 0);
}

TEMPLATE bool group_has_tile(const View *view) {
    return turn_of_group(view) <
           (view->job->tiles == SHARED_TILES ? view->sizes.shared_tiles : view->sizes.ordered_tiles);
}

TEMPLATE size_t tile_of_group(const View *view) {
    return (size_t)AT(int32_t, view->shared.tile_order)[turn_of_group(view)];
}

/* For one of the crew's spans or tiles. */
TEMPLATE void put_term(const View *view, size_t number, size_t term, double value) {
    AT(double, view->job->crew.terms)[term * view->job->count + number] = value;
}

TEMPLATE void put_sweep_terms(const View *view, SweepSums sums) {
    double terms[SWEEP_TERMS];
    sweep_terms(terms, view->job->least_load, AT(Span, view->shared.spans)[tile_of_group(view)], sums);
    UNROLLED
    for (size_t i = 0; i < SWEEP_TERMS; i++)
        put_term(view, view->before.ordered_tiles + turn_of_group(view), i, terms[i]);
}
