#include "tiled/device/launch.h"

Job job_of(const Problem *problem) {
    const Backend *backend = backend_of(problem);
    const ContactSystem *system = backend->system;
    const Iterates *own = &backend->iterates[problem->is_single];
    Job job = {backend->places,
               .parts = (uint64_t)backend->device.crew.members.size,
               .precision = problem->is_single ? SINGLE_PRECISION : EXACT,
               .slots = own->slots,
               .earlier_slots = own->earlier_slots,
               .double_slots = backend->iterates[EXACT].slots,
               .law = problem->law,
               .units = problem->is_single ? system->single.units : (Units){1, 1},
               .least_load = problem->least_load,
               .offset = place_of(problem->offset),
               .pressures = place_of(problem->pressures),
               .bounds = place_of(problem->bounds)};
    if (cell_is_coupled(&system->coupling)) {
        CellMotion cell = cell_coupling_motion(&system->coupling, job.units);
        job.flow = (uint64_t)cell.flow;
        job.gradient = (uint64_t)cell.gradient;
        memcpy(job.rates, cell.rates, sizeof job.rates);
    }
    return job;
}

/* A processor takes a group's items one after the other, and pays for those that have nothing to do. */
static size_t group_size(const Problem *problem) {
    return (size_t)LANES * (backend_of(problem)->device.facts.is_gpu ? 16 : 2);
}

/* Plain spheres need far fewer registers, so that more tiles can be in flight. */
static bool is_bare(const Backend *backend) {
    const PartSizes *total = &backend->total;
    return total->levers + total->resistances + total->images == 0;
}

/* More would hold more of the largest tiles, but leave room for fewer at once. */
enum { MOST_TILE_BYTES = 48 << 10 };

static void write_options(char options[LONGEST_OPTIONS], const Problem *problem, int variant) {
    const Backend *backend = backend_of(problem);
    uint64_t local = backend->device.facts.group_memory;
    bool for_law = variant == FOR_LAW;
    snprintf(options, LONGEST_OPTIONS,
             "-DVARIANT=%d -DGROUP=%zu -DTILE_BYTES=%d -DBARE=%d -DCOMPLIANT=%d -DLAW=%d "
             "-DCELL_SHEAR=%d -DCELL_FREEDOMS=%d -DSPHERE_RESPONSE=%a%s",
             variant, group_size(problem), local < MOST_TILE_BYTES ? (int)local : MOST_TILE_BYTES,
             !for_law || is_bare(backend), for_law && backend->system->uses.compliance,
             for_law ? (int)problem->law : LAW_COULOMB, CELL_SHEAR, CELL_FREEDOMS, SPHERE_RESPONSE,
             variant != FOR_ANY && problem->is_single ? " -DSINGLE" : "");
}

static void launch(const Problem *problem, const char *kernel, int variant, const Job *job, size_t groups,
                   size_t rows) {
    Device *device = &backend_of(problem)->device;
    if (groups == 0)
        return;
    char options[LONGEST_OPTIONS];
    write_options(options, problem, variant);
    device_launch(device, device_kernel(device, kernel, options), job, sizeof *job,
                  (Grid){groups, group_size(problem), rows});
}

static size_t groups_for(const Problem *problem, size_t items) {
    return (items + group_size(problem) - 1) / group_size(problem);
}

void launch_groups(const Problem *problem, const char *kernel, int variant, const Job *job, size_t count) {
    launch(problem, kernel, variant, job, count, job->parts);
}

void launch_items(const Problem *problem, const char *kernel, int variant, const Job *job, size_t count) {
    launch(problem, kernel, variant, job, groups_for(problem, count), job->parts);
}

void launch_crew_items(const Problem *problem, const char *kernel, int variant, const Job *job,
                       size_t count) {
    launch(problem, kernel, variant, job, groups_for(problem, count), 1);
}

void launch_copy(const Problem *problem, HeapPlace to, HeapPlace from, size_t bytes) {
    Job job = {backend_of(problem)->places, .vectors = {from, to}, .count = bytes / (2 * sizeof(uint64_t))};
    launch_crew_items(problem, "copy_words", FOR_PRECISION, &job, to == from ? 0 : job.count);
}

const Tally *launch_tallies(const Problem *problem, const Job *job, size_t movers) {
    Backend *backend = backend_of(problem);
    ContactSystem *system = backend->system;
    size_t count = job->term_count + MOVER_TALLIES * movers;
    array_resize(&system->tallies, count);
    launch(problem, "tally_terms", FOR_PRECISION, job, count, 1);
    device_receive(&backend->device, system->tallies.at, backend->places.tallies, count * sizeof(Tally));
    comm_tally(problem->comm, system->tallies.at, count);
    return system->tallies.at;
}
