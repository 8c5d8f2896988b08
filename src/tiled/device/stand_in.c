#include "tiled/device/stand_in.h"

#include "tiled/device/launch.h"
#include "tiled/single_stand_in.h"

/* These kernels take any number of work-items, and have work for about this many. */
static void launch_conversion(const Problem *problem, const char *kernel, Job job) {
    const Backend *backend = backend_of(problem);
    job.units = backend->system->single.units;
    launch_items(problem, kernel, FOR_ANY, &job, backend->most.blocks * LANES + 1);
}

static void follow_assembly(const Problem *problem) {
    Backend *backend = backend_of(problem);
    const Iterates *single = &backend->iterates[SINGLE_PRECISION];
    Job job = job_of(problem);
    job.vectors[0] = single->slots;
    launch_conversion(problem, "narrow_assembly", job);
    launch_copy(problem, single->earlier_slots, single->slots, backend->total.slots * sizeof(SingleSlot));
    backend->single_is_current = true;
}

bool device_stand_in(const Problem *problem, const Vector *impulse, double speed, StandIn *stand_in) {
    Backend *backend = backend_of(problem);
    if (!single_choose_units(backend->system, problem, speed))
        return false;
    if (!backend->single_is_current)
        follow_assembly(problem);
    Iterates *own = &backend->iterates[SINGLE_PRECISION];
    Job job = job_of(problem);
    const HeapPlace vectors[] = {place_of(impulse), own->impulse, own->offset, own->pressures};
    memcpy(job.vectors, vectors, sizeof vectors);
    launch_conversion(problem, "narrow_problem", job);
    *stand_in = (StandIn){*problem, vector_at(&own->impulse)};
    stand_in->problem.is_single = true;
    stand_in->problem.offset = vector_at(&own->offset);
    stand_in->problem.bounds = NULL;
    stand_in->problem.pressures = problem->pressures ? vector_at(&own->pressures) : NULL;
    return true;
}

void device_take_back(const Problem *problem, const Vector *single, Vector *impulse) {
    Job job = job_of(problem);
    job.vectors[0] = place_of(single);
    job.vectors[1] = place_of(impulse);
    launch_conversion(problem, "widen_impulses", job);
}
