/* The operations of a problem, as passes over the tiles of a ContactSystem, in either precision. */
#include "base/prefetch.h"
#include "tiled/jacobian_rows.h"
#include "tiled/joint_sweep.h"
#include "tiled/single_stand_in.h"

typedef struct Pass {
    ContactSystem *system;
    const Kernels *kernels;
    Cones cones;
    bool single;
    void *slots;
    const Vector *offset;
    Sweep sweep;
    const Problem *problem;
    CellMotion *cell; /* while the tiles are visited, if it is under stress */
    size_t next_tile; /* likewise; the last is followed by the first */
} Pass;

static BatchRun run_of(const Pass *pass, size_t tile, BatchKind kind) {
    BatchRun run = contact_system_run(pass->system, tile, kind, pass->single);
    run.cell = pass->cell;
    return run;
}

/* Most tiles have blocks of one kind only. */
#define FOR_RUNS(run, pass, tile)                                                \
    for (BatchKind kind = 0; kind < BATCH_KINDS; kind++)                         \
        if (span_has_blocks(tile_blocks(&(pass)->system->tiles.at[tile], kind))) \
            for (BatchRun(run) = run_of(pass, tile, kind); (run).blocks.end > 0; (run).blocks.end = 0)

static Pass pass_of(const Problem *problem, Sweep sweep) {
    ContactSystem *system = problem->source;
    bool single = problem->is_single;
    void *slots = single ? (void *)system->single.slots.at : system->slots.at;
    return (Pass){system,
                  problem->layout->kernels,
                  problem_cones(problem),
                  single,
                  slots,
                  problem->offset,
                  sweep,
                  problem,
                  NULL,
                  0};
}

static Units units_of(const Pass *pass) {
    return pass->single ? pass->cones.units : (Units){1, 1};
}

/* Lets the pass see a cell under stress as that moves now. */
static void see_cell(Pass *pass, CellMotion *motion) {
    if (!cell_is_coupled(&pass->system->coupling))
        return;
    *motion = cell_coupling_motion(&pass->system->coupling, units_of(pass));
    pass->cell = motion;
}

/* Joints always work in double precision, so a single-precision pass lends them their slots. */
static Slot *lend_slots(const Pass *pass, const JointBlock *block) {
    if (pass->single)
        joints_borrow_slots(block, pass->cones.units.speed, pass->slots, pass->system->slots.at);
    return pass->system->slots.at;
}

static void take_slots_back(const Pass *pass, const JointBlock *block) {
    if (pass->single)
        joints_return_slots(block, pass->cones.units.speed, pass->system->slots.at, pass->slots);
}

static void take_turns(Pass *pass, void (*visit)(const Pass *, size_t), Span turns, size_t own_tallies) {
    ContactSystem *system = pass->system;
    for (size_t turn = turns.first; turn < turns.end; turn++) {
        size_t tile = system->copies.turns.at[turn].tile;
        if (system->tiles.at[tile].first_slot == system->tiles.at[tile].end_slot)
            continue;
        pass->next_tile = system->copies.turns.at[turn + 1 < system->copies.turns.count ? turn + 1 : 0].tile;
        visit(pass, tile);
        if (pass->cell)
            cell_motion_tally(pass->cell, system->tallies.at + own_tallies);
        copies_average_swept(&system->copies, pass->kernels, pass->slots, turn);
    }
}

/* Visits the tiles and averages the copies. One reduction serves the visitor's tallies, the cell and the
 * global bodies. */
static void run_pass(Pass pass, void (*visit)(const Pass *, size_t), size_t own_tallies) {
    ContactSystem *system = pass.system;
    Copies *copies = &system->copies;
    CellMotion cell;
    see_cell(&pass, &cell);
    size_t first_mover = own_tallies + (pass.cell ? CELL_FREEDOMS : 0);
    array_reset_zeroed(&system->tallies, first_mover + TWIST_TALLIES * copies->movers.count);
    take_turns(&pass, visit, (Span){0, copies->shared_turns}, own_tallies);
    copies_average_begin(copies, pass.kernels, pass.slots);
    take_turns(&pass, visit, (Span){copies->shared_turns, copies->turns.count}, own_tallies);
    copies_average_end(copies, pass.kernels, pass.slots);
    if (system->tallies.count == 0)
        return;
    copies_tally_movers(copies, pass.kernels, pass.slots, system->tallies.at + first_mover);
    comm_tally(system->comm, system->tallies.at, system->tallies.count);
    copies_settle_movers(copies, pass.kernels, system->tallies.at + first_mover, pass.slots);
    if (pass.cell)
        cell_coupling_respond(&system->coupling, system->tallies.at + own_tallies, units_of(&pass));
}

static void push_rows(const Pass *pass, size_t tile, const Vector *impulse, const Vector *less) {
    int rows = law_rows(pass->cones.law);
    FOR_RUNS (run, pass, tile)
        pass->kernels->push(run, rows, impulse, less, pass->slots);
    FOR_MECHANISMS (block, &pass->system->joints, tile) {
        joints_push(joint_system_arrays(&pass->system->joints), block, rows, impulse, less,
                    lend_slots(pass, block));
        take_slots_back(pass, block);
    }
}

static void push_tile(const Pass *pass, size_t tile) {
    const TileBlocks *blocks = &pass->system->tiles.at[tile];
    void *slots = pass->slots;
    for (size_t i = blocks->first_slot, end = blocks->end_slot; i < end && pass->single; i++)
        slots_set_velocity(slots, true, i, (Twist){0});
    for (size_t i = blocks->first_slot, end = blocks->end_slot; i < end && !pass->single; i++)
        slots_set_velocity(slots, false, i, (Twist){0});
    push_rows(pass, tile, pass->sweep.impulse, NULL);
}

static void start_from(const Problem *problem, const Vector *impulse) {
    Pass pass = pass_of(problem, (Sweep){.impulse = impulse});
    pass.system->coupling.rates = (CellRates){0};
    run_pass(pass, push_tile, 0);
}

static void swap_slots(const Problem *problem) {
    ContactSystem *system = problem->source;
    if (problem->is_single) {
        SingleSlots newer = system->single.slots;
        system->single.slots = system->single.earlier_slots;
        system->single.earlier_slots = newer;
    } else {
        Slots newer = system->slots;
        system->slots = system->earlier_slots;
        system->earlier_slots = newer;
    }
}

static const char *earlier_slots(const Pass *pass) {
    const ContactSystem *system = pass->system;
    return pass->single ? (const char *)system->single.earlier_slots.at
                        : (const char *)system->earlier_slots.at;
}

/* Velocities are linear in the impulses, so they are extrapolated with them instead of being rebuilt. The
   two arrays have just traded places, so `slots` still holds the older ones. */
static void extrapolate_slots(const Pass *pass, size_t tile, double momentum) {
    const ContactSystem *system = pass->system;
    size_t size = kernels_slot_size(pass->kernels), first = system->tiles.at[tile].first_slot;
    size_t bytes = size * (system->tiles.at[tile].end_slot - first);
    char *older = (char *)pass->slots + size * first;
    const char *newer = earlier_slots(pass) + size * first;
    if (momentum == 0)
        memcpy(older, newer, bytes);
    else
        pass->kernels->extrapolate(bytes / (pass->single ? sizeof(float) : sizeof(double)), newer, older,
                                   momentum, older);
}

/* Two single-precision pushes would differ by their rounding, which momentum then magnifies. So this pushes
   the difference alone. */
static void step_back_tile(const Pass *pass, size_t tile) {
    extrapolate_slots(pass, tile, 0);
    push_rows(pass, tile, pass->sweep.earlier, pass->sweep.impulse);
}

/* A sweep has filled in the masses of both arrays by now. */
static void recall(const Problem *problem, Sweep coming) {
    swap_slots(problem);
    Pass pass = pass_of(problem, coming);
    CellCoupling *coupling = &pass.system->coupling;
    CellRates last = coupling->rates;
    if (pass.single)
        run_pass(pass, step_back_tile, 0);
    else
        start_from(problem, coming.earlier);
    coupling->earlier_rates = coupling->rates;
    coupling->rates = last;
    swap_slots(problem);
}

static void multiply(const Problem *problem, const Vector *x, const Vector *add, Vector *result) {
    start_from(problem, x);
    Pass pass = pass_of(problem, (Sweep){.impulse = x});
    CellMotion cell;
    see_cell(&pass, &cell);
    ContactSystem *system = pass.system;
    int rows = law_rows(problem->law);
    size_t size = kernels_slot_size(pass.kernels);
    for (size_t tile = 0; tile < system->tiles.count; tile++) {
        const TileBlocks *own = &system->tiles.at[tile];
        fetch_bytes((const char *)pass.slots + size * own->first_slot,
                    size * (own->end_slot - own->first_slot));
        FOR_RUNS (run, &pass, tile)
            pass.kernels->pull(run, rows, pass.slots, add, result);
        FOR_MECHANISMS (block, &system->joints, tile)
            joints_pull(joint_system_arrays(&system->joints), block, rows, lend_slots(&pass, block), add,
                        result);
    }
    block_add_compliance(problem, x, result);
}

static void sweep_tile(const Pass *pass, size_t tile) {
    ContactSystem *system = pass->system;
    if (sweep_keeps_history(pass->sweep))
        extrapolate_slots(pass, tile, pass->sweep.momentum);
    SweepSums sums = {0};
    FOR_RUNS (run, pass, tile) {
        run.next_tile = system->tiles.at[pass->next_tile].first_block[0];
        pass->kernels->sweep(run, &pass->cones, pass->offset, pass->sweep, pass->slots, &sums);
    }
    FOR_MECHANISMS (block, &system->joints, tile) {
        JointArrays arrays = joint_system_arrays(&system->joints);
        joints_sweep(arrays, block, &pass->cones, pass->offset, pass->sweep, lend_slots(pass, block));
        joints_add_sums(arrays, block, &sums);
        take_slots_back(pass, block);
    }
    if (pass->sweep.sums == SUMS_NEVER)
        return;
    double terms[SWEEP_TERMS];
    sweep_terms(terms, pass->problem->least_load, system->spans.at[tile], sums);
    tally_add_each(pass->sweep.sums == SUMS_LATE ? system->late_sums : system->tallies.at, terms,
                   SWEEP_TERMS);
}

static SweepSums sweep(const Problem *problem, Sweep job) {
    ContactSystem *system = problem->source;
    if (sweep_keeps_history(job)) {
        swap_slots(problem);
        cell_coupling_extrapolate(&system->coupling, job.momentum);
    }
    if (job.sums == SUMS_LATE)
        memset(system->late_sums, 0, sizeof system->late_sums);
    run_pass(pass_of(problem, job), sweep_tile, job.sums == SUMS_NOW ? SWEEP_TERMS : 0);
    if (job.sums == SUMS_LATE)
        system->late_request = comm_tally_begin(system->comm, system->late_sums, SWEEP_TERMS);
    return job.sums == SUMS_NOW ? tallied_sweep(system->tallies.at) : (SweepSums){0};
}

static SweepSums late_sums(const Problem *problem) {
    ContactSystem *system = problem->source;
    comm_wait(&system->late_request);
    return tallied_sweep(system->late_sums);
}

Problem contact_system_problem(ContactSystem *system, FrictionLaw law, const double *offset) {
    static const ProblemOperations operations = {start_from,      recall,          multiply,
                                                 sweep,           late_sums,       contact_system_matrix,
                                                 single_stand_in, single_take_back};
    const JointSystem *joints = &system->joints;
    Cones cones = {.friction = as_vector(system->friction.at),
                   .mobility = as_vector(system->mobility.at),
                   .tangent_mobility = as_vector(system->tangent_mobility.at),
                   .compliance = system->uses.compliance ? as_vector(system->compliance.at) : NULL,
                   .tangent_compliance = as_vector(system->tangent_compliance.at),
                   .resisted = {system->resistances.blocks,
                                system->uses.resistance ? system->resistances.batches.at : NULL, NULL},
                   .bounded = {joints->lanes, joints->low.at, joints->high.at, joints->compliance.at}};
    if (system->is_lean) {
        cones.units = system->single.units;
        cones.resisted.at = cones.resisted.at ? system->single.resistances.at : NULL;
    }
    system->layout = (VectorLayout){system->is_lean ? system->kernels->single : system->kernels, cones,
                                    system->blocks, system->spans.at, system->spans.count};
    Problem problem = block_problem(&operations, system, &system->layout, system->comm, law, offset);
    problem.contacts = system->total_contacts + system->total_joint_rows;
    problem.is_single = system->is_lean;
    problem.has_joints = system->total_joint_rows > 0;
    problem.has_welds = system->uses.welds;
    problem.has_resistance = system->uses.resistance && law != LAW_NONE;
    return problem;
}
