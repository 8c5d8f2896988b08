/* The operations of a problem, as passes over the tiles of a ContactSystem. */
#include "problem/jacobian_rows.h"
#include "problem/resistances.h"

typedef struct Pass {
    Problem *problem;
    ContactSystem *system;
    Sweep sweep;
} Pass;

#define FOR_RUNS(run, system, tile)                                                                         \
    for (BatchKind kind = 0; kind < BATCH_KINDS; kind++)                                                    \
        for (BatchRun(run) = contact_system_run(system, tile, kind); (run).blocks.first < (run).blocks.end; \
             (run).blocks.end = 0)

#define FOR_MECHANISMS(block, system, tile)                    \
    for (size_t(block) = (system)->joints.tile_start.at[tile]; \
         (block) < (system)->joints.tile_start.at[(tile) + 1]; (block)++)

/* Visits the tiles and averages the copies. The tiles that other ranks wait for go first, so that their
   messages travel during the rest. One reduction serves the visitor's tallies and the global bodies. */
static void run_pass(const Pass *pass, void (*visit)(const Pass *, size_t), size_t own_tallies) {
    ContactSystem *system = pass->system;
    Copies *copies = &system->copies;
    array_reset_zeroed(&system->tallies, own_tallies + TWIST_TALLIES * copies->movers.count);
    for (int shared = 1; shared >= 0; shared--) {
        for (size_t tile = 0; tile < system->tiles.count; tile++)
            if (copies->tile_is_shared.at[tile] == shared &&
                system->tiles.at[tile].first_slot < system->tiles.at[tile].end_slot)
                visit(pass, tile);
        if (shared)
            copies_average_begin(copies, system->slots.at);
    }
    copies_average_end(copies, system->kernels, system->slots.at);
    if (system->tallies.count == 0)
        return;
    copies_tally_movers(copies, system->slots.at, system->tallies.at + own_tallies);
    team_tally(pass->problem->team, system->tallies.at, system->tallies.count);
    copies_settle_movers(copies, system->tallies.at + own_tallies, system->slots.at);
}

static void push_tile(const Pass *pass, size_t tile) {
    ContactSystem *system = pass->system;
    Slot *slots = system->slots.at;
    for (size_t i = system->tiles.at[tile].first_slot; i < system->tiles.at[tile].end_slot; i++) {
        memset(slots[i].linear, 0, sizeof slots->linear);
        memset(slots[i].rim, 0, sizeof slots->rim);
    }
    int rows = law_rows(pass->problem->cones.law);
    FOR_RUNS (run, system, tile)
        system->kernels->push(run, rows, pass->sweep.impulse, slots);
    resistances_push(system->tiles.at[tile].resisted, &pass->problem->cones, pass->sweep.impulse, slots);
    FOR_MECHANISMS (block, system, tile)
        joints_push(&system->joints, &system->joints.blocks.at[block], rows, pass->sweep.impulse, slots);
}

static void start_from(Problem *problem, const double *impulse) {
    run_pass(&(Pass){problem, problem->source, {.impulse = impulse}}, push_tile, 0);
}

static void swap_slots(ContactSystem *system) {
    Slots newer = system->slots;
    system->slots = system->earlier_slots;
    system->earlier_slots = newer;
}

/* A sweep has filled in the masses of both arrays by now. */
static void recall(Problem *problem, const double *earlier) {
    swap_slots(problem->source);
    start_from(problem, earlier);
    swap_slots(problem->source);
}

static void velocities(Problem *problem, const double *add, double *result) {
    const ContactSystem *system = problem->source;
    int rows = law_rows(problem->cones.law);
    for (size_t tile = 0; tile < system->tiles.count; tile++) {
        FOR_RUNS (run, system, tile)
            system->kernels->pull(run, rows, system->slots.at, add, result);
        resistances_pull(system->tiles.at[tile].resisted, &problem->cones, system->slots.at, add, result);
        FOR_MECHANISMS (block, system, tile)
            joints_pull(&system->joints, &system->joints.blocks.at[block], rows, system->slots.at, add,
                        result);
    }
}

static bool keeps_history(Sweep sweep) {
    return sweep.earlier != sweep.impulse;
}

/* Velocities are linear in the impulses, so they are extrapolated with them instead of being rebuilt. The
   two arrays have just traded places, so `slots` still holds the older ones. */
static void extrapolate_slots(ContactSystem *system, const TileBlocks *tile, double momentum) {
    Slot *older = system->slots.at + tile->first_slot;
    const Slot *newer = system->earlier_slots.at + tile->first_slot;
    size_t bytes = (tile->end_slot - tile->first_slot) * sizeof(Slot);
    if (momentum == 0)
        memcpy(older, newer, bytes);
    else
        system->kernels->extrapolate(bytes / sizeof(double), (const double *)newer, (const double *)older,
                                     momentum, (double *)older);
}

static void sweep_tile(const Pass *pass, size_t tile) {
    ContactSystem *system = pass->system;
    const Problem *problem = pass->problem;
    if (keeps_history(pass->sweep))
        extrapolate_slots(system, &system->tiles.at[tile], pass->sweep.momentum);
    SweepSums sums = {0};
    FOR_RUNS (run, system, tile)
        system->kernels->sweep(run, &problem->cones, problem->offset, pass->sweep, system->slots.at, &sums);
    resistances_sweep(system->tiles.at[tile].resisted, &problem->cones, problem->offset, pass->sweep,
                      system->slots.at, &sums);
    FOR_MECHANISMS (block, system, tile)
        joints_sweep(&system->joints, &system->joints.blocks.at[block], &problem->cones, problem->offset,
                     pass->sweep, system->slots.at, &sums);
    sweep_sums_tally(system->tallies.at, sums);
}

static SweepSums sweep(Problem *problem, Sweep job) {
    ContactSystem *system = problem->source;
    if (keeps_history(job))
        swap_slots(system);
    run_pass(&(Pass){problem, system, job}, sweep_tile, SWEEP_TALLIES);
    return sweep_sums_of(system->tallies.at);
}

Problem contact_system_problem(ContactSystem *system, FrictionLaw law, const double *offset) {
    static const ProblemOperations operations = {start_from, recall, velocities, sweep,
                                                 contact_system_matrix};
    return (Problem){.operations = &operations,
                     .source = system,
                     .team = system->domain->team,
                     .kernels = system->kernels,
                     .cones = {law,
                               system->friction.at,
                               system->mobility.at,
                               system->tangent_mobility.at,
                               system->scene->uses.compliance ? system->compliance.at : NULL,
                               {system->resisted, system->resistances.at, NULL,
                                system->scene->uses.resistance && law != LAW_NONE},
                               {system->joints.lanes, system->joints.low.at, system->joints.high.at,
                                system->joints.compliance.at}},
                     .coupling = system->coupling.inverse_mass > 0 ? &system->coupling : NULL,
                     .offset = offset,
                     .blocks = system->batches.count,
                     .spans = system->spans.at,
                     .span_count = system->spans.count,
                     .contacts = system->total_contacts + system->total_joint_rows};
}
