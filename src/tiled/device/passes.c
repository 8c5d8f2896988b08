#include "tiled/device/passes.h"

#include <assert.h>

#include "tiled/device/launch.h"

static_assert((int)MOVER_TALLIES == (int)TWIST_TALLIES,
              "the host settles the movers by the device's tallies");

static const Kernels *kernels_of(const Problem *problem) {
    const Kernels *kernels = backend_of(problem)->system->kernels;
    return problem->is_single ? kernels->single : kernels;
}

static void visit_mechanisms(const Problem *problem, const Job *job, size_t tiles) {
    if (backend_of(problem)->total.mechanisms > 0)
        launch_groups(problem, "visit_mechanisms", FOR_ANY, job, tiles);
}

static void visit_tiles(const Problem *problem, Job job, TileChoice choice) {
    const PartSizes *most = &backend_of(problem)->most;
    size_t count = choice == SHARED_TILES ? most->shared_tiles : most->ordered_tiles;
    job.tiles = choice;
    launch_groups(problem, job.kind == PASS_SWEEP ? "sweep_tiles" : "push_tiles", FOR_LAW, &job, count);
    visit_mechanisms(problem, &job, count);
}

/* The copies of other crews travel while the device does the interior tiles. */
static void visit_across_border(const Problem *problem, Job job) {
    Backend *backend = backend_of(problem);
    Border *border = &backend->border;
    size_t size = kernels_slot_size(kernels_of(problem));
    visit_tiles(problem, job, SHARED_TILES);
    Job gathering = job;
    gathering.count = border->offered.count;
    launch_crew_items(problem, "gather_offered", FOR_PRECISION, &gathering, gathering.count * SLOT_HALVES);
    device_receive(&backend->device, border->outgoing.at, backend->places.outgoing, gathering.count * size);
    visit_tiles(problem, job, INTERIOR_TILES);
    device_flush(&backend->device);
    forest_broadcast(&border->forest, size, border->outgoing.at, border->incoming.at);
    device_send(&backend->device, job.slots + backend->total.slots * size, border->incoming.at,
                border->incoming.count * size);
}

static void visit_and_average(const Problem *problem, const Job *job) {
    const Backend *backend = backend_of(problem);
    if (border_is_crossed(&backend->border))
        visit_across_border(problem, *job);
    else
        visit_tiles(problem, *job, ALL_TILES);
    launch_items(problem, "fetch_copies", FOR_PRECISION, job, backend->most.fetched * SLOT_HALVES);
    launch_items(problem, "average_copies", FOR_PRECISION, job, backend->most.groups * SLOT_HALVES);
}

static void settle_movers(const Problem *problem, const Job *job, const Tally *tallies) {
    Backend *backend = backend_of(problem);
    const Copies *copies = &backend->system->copies;
    array_reset_zeroed(&backend->means, copies->movers.count);
    copies_put_means(copies, kernels_of(problem), tallies, backend->means.at);
    device_send(&backend->device, backend->places.means, backend->means.at,
                copies->movers.count * kernels_slot_size(kernels_of(problem)));
    launch_groups(problem, "spread_means", FOR_PRECISION, job, copies->movers.count);
}

/* As run_pass in tile_passes.c. The tallies of a sweep come first. */
static const Tally *run_pass(const Problem *problem, Job job, size_t own_terms) {
    Backend *backend = backend_of(problem);
    ContactSystem *system = backend->system;
    size_t movers = system->copies.movers.count;
    bool coupled = cell_is_coupled(&system->coupling);
    job.term_count = own_terms + (coupled ? CELL_FREEDOMS : 0);
    job.count = backend->total.ordered_tiles;
    job.forms_sums = own_terms > 0;
    visit_and_average(problem, &job);
    if (job.term_count + movers == 0)
        return NULL;
    const Tally *tallies = launch_tallies(problem, &job, movers);
    settle_movers(problem, &job, tallies + job.term_count);
    if (coupled)
        cell_coupling_respond(&system->coupling, tallies + own_terms, job.units);
    return tallies;
}

static Job pass_job(const Problem *problem, PassKind kind, const Vector *first, const Vector *second) {
    Job job = job_of(problem);
    job.kind = kind;
    job.vectors[0] = place_of(first);
    job.vectors[1] = place_of(second);
    return job;
}

void device_start_from(const Problem *problem, const Vector *impulse) {
    backend_of(problem)->system->coupling.rates = (CellRates){0};
    run_pass(problem, pass_job(problem, PASS_PUSH, impulse, NULL), 0);
}

static void swap_slots(const Problem *problem) {
    Iterates *own = &backend_of(problem)->iterates[problem->is_single];
    HeapPlace newer = own->slots;
    own->slots = own->earlier_slots;
    own->earlier_slots = newer;
}

void device_recall(const Problem *problem, Sweep coming) {
    CellCoupling *coupling = &backend_of(problem)->system->coupling;
    CellRates last = coupling->rates;
    swap_slots(problem);
    if (problem->is_single)
        run_pass(problem, pass_job(problem, PASS_STEP_BACK, coming.earlier, coming.impulse), 0);
    else
        device_start_from(problem, coming.earlier);
    coupling->earlier_rates = coupling->rates;
    coupling->rates = last;
    swap_slots(problem);
}

void device_multiply(const Problem *problem, const Vector *x, const Vector *add, Vector *result) {
    const PartSizes *most = &backend_of(problem)->most;
    device_start_from(problem, x);
    Job job = pass_job(problem, PASS_PULL, x, add);
    job.vectors[2] = place_of(result);
    launch_groups(problem, "pull_tiles", FOR_LAW, &job, most->tiles);
    visit_mechanisms(problem, &job, most->ordered_tiles);
}

SweepSums device_sweep(const Problem *problem, Sweep sweep) {
    assert(!sweep.solves_blocks && sweep.omega == 1 && sweep.lambda == 1);
    if (sweep_keeps_history(sweep)) {
        swap_slots(problem);
        cell_coupling_extrapolate(&backend_of(problem)->system->coupling, sweep.momentum);
    }
    Job job = pass_job(problem, PASS_SWEEP, sweep.impulse, sweep.earlier);
    job.factor = sweep.momentum;
    job.whole_cone = sweep.whole_cone;
    job.skips_cold = sweep.skips_cold;
    bool forms_sums = sweep.sums != SUMS_NEVER;
    const Tally *tallies = run_pass(problem, job, forms_sums ? SWEEP_TERMS : 0);
    return forms_sums ? tallied_sweep(tallies) : (SweepSums){0};
}
