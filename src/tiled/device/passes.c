#include "tiled/device/passes.h"

#include <assert.h>

#include "tiled/device/launch.h"

static_assert((int)MOVER_TALLIES == (int)TWIST_TALLIES,
              "the host settles the movers by the device's tallies");

static const Kernels *kernels_of(const Problem *problem) {
    const Kernels *kernels = ((const Backend *)problem->source)->system->kernels;
    return problem->is_single ? kernels->single : kernels;
}

/* The host's solves alone use the earlier slots, so here those hold what passes between ranks. */
static char *staged_slot(const Problem *problem, size_t slot) {
    const Backend *backend = problem->source;
    const ContactSystem *system = backend->system;
    char *room = system->is_lean ? (void *)system->single.earlier_slots.at : system->earlier_slots.at;
    return room + slot * kernels_slot_size(kernels_of(problem));
}

static void send_staged(const Problem *problem, const Job *job, size_t first, size_t count) {
    size_t size = kernels_slot_size(kernels_of(problem));
    device_send(&((Backend *)problem->source)->device, job->own.slots + first * size,
                staged_slot(problem, first), count * size);
}

static void visit_tiles(const Problem *problem, Job job, size_t first, size_t end) {
    job.first = first;
    launch_groups(problem, job.kind == PASS_SWEEP ? "sweep_tiles" : "push_tiles", FOR_LAW, &job, end - first,
                  tile_group_size(problem));
    if (job.shared.joint_blocks)
        launch_groups(problem, "visit_mechanisms", FOR_ANY, &job, end - first, PLAIN_GROUP);
}

static void fetch_offered(const Problem *problem, const Job *job) {
    Backend *backend = problem->source;
    size_t size = kernels_slot_size(kernels_of(problem)), count = backend->offered.count;
    array_resize(&backend->outgoing, count);
    launch_items(problem, "gather_offered", FOR_PRECISION, *job, count * sizeof(Slot) / sizeof(double));
    device_receive(&backend->device, backend->outgoing.at, backend->shared.outgoing, count * size);
    for (size_t i = 0; i < count; i++)
        memcpy(staged_slot(problem, (size_t)backend->offered.at[i]), (char *)backend->outgoing.at + i * size,
               size);
}

static void average_groups(const Problem *problem, Job job, size_t first, size_t end) {
    job.first = first;
    launch_items(problem, "average_copies", FOR_PRECISION, job, end - first);
}

/* The copies of other ranks travel while the device does the interior tiles. */
static void visit_and_average(const Problem *problem, const Job *job) {
    Backend *backend = problem->source;
    Copies *copies = &backend->system->copies;
    visit_tiles(problem, *job, 0, backend->shared_tiles);
    if (backend->group_starts.count > backend->local_groups)
        fetch_offered(problem, job);
    visit_tiles(problem, *job, backend->shared_tiles, backend->tile_order.count);
    average_groups(problem, *job, 0, backend->local_groups);
    device_flush(&backend->device);
    forest_broadcast(&copies->forest, kernels_slot_size(kernels_of(problem)), staged_slot(problem, 0),
                     staged_slot(problem, copies->first_fetched));
    send_staged(problem, job, copies->first_fetched, copies->fetched.count);
    average_groups(problem, *job, backend->local_groups, backend->group_starts.count);
}

static void settle_movers(const Problem *problem, const Job *job, const Tally *tallies) {
    const Copies *copies = &((const Backend *)problem->source)->system->copies;
    memset(staged_slot(problem, copies->first_mover), 0,
           copies->movers.count * kernels_slot_size(kernels_of(problem)));
    copies_put_means(copies, kernels_of(problem), tallies, staged_slot(problem, 0));
    send_staged(problem, job, copies->first_mover, copies->movers.count);
    launch_groups(problem, "spread_means", FOR_PRECISION, job, copies->movers.count, PLAIN_GROUP);
}

/* As run_pass. The tallies of a sweep come first. */
static const Tally *run_summed_pass(const Problem *problem, Job job, size_t own_terms) {
    Backend *backend = problem->source;
    ContactSystem *system = backend->system;
    size_t movers = system->copies.movers.count;
    bool coupled = cell_is_coupled(&system->coupling);
    visit_and_average(problem, &job);
    job.term_count = own_terms + (coupled ? CELL_FREEDOMS : 0);
    job.count = backend->tile_order.count;
    if (job.term_count + movers == 0)
        return NULL;
    if (job.term_count > 0)
        launch_groups(problem, "sum_pass", FOR_PRECISION, &job, job.count, LANES);
    const Tally *tallies = launch_tallies(problem, &job, movers);
    settle_movers(problem, &job, tallies + job.term_count);
    if (coupled)
        cell_coupling_respond(&system->coupling, tallies + own_terms, job.units);
    return tallies;
}

static void run_pass(const Problem *problem, Job job) {
    run_summed_pass(problem, job, 0);
}

static Job pass_job(const Problem *problem, PassKind kind, const Vector *first, const Vector *second) {
    Job job = job_of(problem);
    job.kind = kind;
    job.vectors[0] = place_of(first);
    job.vectors[1] = place_of(second);
    return job;
}

void device_start_from(const Problem *problem, const Vector *impulse) {
    ((Backend *)problem->source)->system->coupling.rates = (CellRates){0};
    run_pass(problem, pass_job(problem, PASS_PUSH, impulse, NULL));
}

static void swap_slots(const Problem *problem) {
    PrecisePlaces *places = &((Backend *)problem->source)->precise[problem->is_single];
    HeapPlace newer = places->slots;
    places->slots = places->earlier_slots;
    places->earlier_slots = newer;
}

void device_recall(const Problem *problem, Sweep coming) {
    CellCoupling *coupling = &((Backend *)problem->source)->system->coupling;
    CellRates last = coupling->rates;
    swap_slots(problem);
    if (problem->is_single)
        run_pass(problem, pass_job(problem, PASS_STEP_BACK, coming.earlier, coming.impulse));
    else
        device_start_from(problem, coming.earlier);
    coupling->earlier_rates = coupling->rates;
    coupling->rates = last;
    swap_slots(problem);
}

void device_multiply(const Problem *problem, const Vector *x, const Vector *add, Vector *result) {
    const Backend *backend = problem->source;
    device_start_from(problem, x);
    Job job = pass_job(problem, PASS_PULL, x, add);
    job.vectors[2] = place_of(result);
    launch_groups(problem, "pull_tiles", FOR_LAW, &job, backend->system->tiles.count,
                  tile_group_size(problem));
    if (job.shared.joint_blocks)
        launch_groups(problem, "visit_mechanisms", FOR_ANY, &job, backend->tile_order.count, PLAIN_GROUP);
}

SweepSums device_sweep(const Problem *problem, Sweep sweep) {
    assert(!sweep.solves_blocks && sweep.omega == 1 && sweep.lambda == 1);
    if (sweep_keeps_history(sweep)) {
        swap_slots(problem);
        cell_coupling_extrapolate(&((Backend *)problem->source)->system->coupling, sweep.momentum);
    }
    Job job = pass_job(problem, PASS_SWEEP, sweep.impulse, sweep.earlier);
    job.factor = sweep.momentum;
    job.whole_cone = sweep.whole_cone;
    job.skips_cold = sweep.skips_cold;
    /* The sums' kernel also tends the cold blocks, and puts the cell's terms after those of the sweep. */
    if (sweep.sums != SUMS_NEVER || !sweep.skips_cold ||
        cell_is_coupled(&((Backend *)problem->source)->system->coupling))
        return tallied_sweep(run_summed_pass(problem, job, SWEEP_TERMS));
    run_pass(problem, job);
    return (SweepSums){0};
}
