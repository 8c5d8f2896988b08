#include "tiled/device/launch.h"

Job job_of(const Problem *problem) {
    const Backend *backend = problem->source;
    const ContactSystem *system = backend->system;
    Job job = {backend->precise[problem->is_single],
               backend->shared,
               backend->precise[EXACT].slots,
               .first_resisted = system->alike.count,
               .first_bounded = system->joints.lanes.first,
               .blocks = system->blocks,
               .figure_rows = mirror_figure_rows(system),
               .first_mover = system->copies.first_mover,
               .law = problem->law,
               .units = problem->is_single ? system->single.units : (Units){1, 1},
               .least_load = problem->least_load,
               .offset = place_of(problem->offset),
               .pressures = place_of(problem->pressures)};
    if (problem->bounds)
        job.own.friction = place_of(problem->bounds);
    if (cell_is_coupled(&system->coupling)) {
        CellMotion cell = cell_coupling_motion(&system->coupling, job.units);
        job.flow = (uint64_t)cell.flow;
        job.gradient = (uint64_t)cell.gradient;
        memcpy(job.rates, cell.rates, sizeof job.rates);
    }
    return job;
}

/* A processor takes a group's items one after the other, and pays for those that have nothing to do. */
size_t tile_group_size(const Problem *problem) {
    return (size_t)LANES * (((const Backend *)problem->source)->device.facts.is_gpu ? 8 : 1);
}

void launch_groups(const Problem *problem, const char *kernel, Variant variant, const Job *job, size_t groups,
                   size_t group_size) {
    Backend *backend = problem->source;
    if (groups == 0)
        return;
    char options[sizeof backend->device.codes.at->options];
    snprintf(options, sizeof options,
             "-DTILE_GROUP=%zu -DLAW=%d -DCELL_SHEAR=%d -DCELL_FREEDOMS=%d -DSPHERE_RESPONSE=%a%s",
             tile_group_size(problem), variant == FOR_LAW ? (int)problem->law : LAW_COULOMB, CELL_SHEAR,
             CELL_FREEDOMS, SPHERE_RESPONSE, variant != FOR_ANY && problem->is_single ? " -DSINGLE" : "");
    device_launch(&backend->device, device_kernel(&backend->device, kernel, options), job, sizeof *job,
                  groups, group_size);
}

void launch_items(const Problem *problem, const char *kernel, Variant variant, Job job, size_t count) {
    job.count = count;
    launch_groups(problem, kernel, variant, &job, (count + PLAIN_GROUP - 1) / PLAIN_GROUP, PLAIN_GROUP);
}

const Tally *launch_tallies(const Problem *problem, const Job *job, size_t movers) {
    Backend *backend = problem->source;
    ContactSystem *system = backend->system;
    size_t count = job->term_count + MOVER_TALLIES * movers;
    array_resize(&system->tallies, count);
    launch_groups(problem, "tally_terms", FOR_PRECISION, job, count, PLAIN_GROUP);
    device_receive(&backend->device, system->tallies.at, backend->shared.tallies, count * sizeof(Tally));
    comm_tally(problem->comm, system->tallies.at, count);
    return system->tallies.at;
}
