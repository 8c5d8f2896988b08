#include "tiled/device/backend.h"

#include "tiled/device/launch.h"
#include "tiled/device/parcels.h"
#include "tiled/device/passes.h"
#include "tiled/device/stand_in.h"
#include "tiled/device/vectors.h"
#include "tiled/single_stand_in.h"

/* tools/cmake/device_source.cmake makes it. */
extern const char device_source[];

Backend *backend_open(ContactSystem *system, Communicator *comm, bool only_gpus, Error *error) {
    Backend *backend = memory_zeroed(1, sizeof *backend);
    backend->system = system;
    if (device_open(&backend->device, comm, only_gpus, device_source, error))
        return backend;
    backend_close(backend);
    return NULL;
}

void backend_close(Backend *backend) {
    if (!backend)
        return;
    device_close(&backend->device);
    part_lists_free(&backend->lists);
    border_free(&backend->border);
    free_all(backend->means.at, backend);
}

const Device *backend_device(const Backend *backend) {
    return backend ? &backend->device : NULL;
}

bool backend_load(Backend *backend, size_t work_vectors, Error *error) {
    ContactSystem *system = backend->system;
    if (system->total_contacts + system->total_joint_rows == 0)
        return true;
    /* The leaders could not do that alone. */
    single_judge(system);
    return mirror_load(backend, work_vectors, error);
}

static StandIn problem_on_device(Backend *backend, const Problem *problem) {
    static const ProblemOperations operations = {
        device_start_from, device_recall,   device_multiply, device_sweep, NULL, NULL,
        device_stand_in,   device_take_back};
    Iterates *own = &backend->iterates[problem->is_single];
    StandIn posed = {*problem, vector_at(&own->impulse)};
    posed.problem.operations = &operations;
    posed.problem.source = backend;
    posed.problem.vectors = &device_vectors;
    posed.problem.layout = NULL;
    posed.problem.comm = &backend->device.crew.leaders;
    posed.problem.offset = vector_at(&own->offset);
    return posed;
}

static void give_earlier_slots_masses(const Problem *problem) {
    Backend *backend = backend_of(problem);
    const Iterates *own = &backend->iterates[problem->is_single];
    if (!backend->has_earlier_masses)
        launch_copy(problem, own->earlier_slots, own->slots,
                    backend->total.slots * mirror_slot_size(backend->system));
    backend->has_earlier_masses = true;
}

bool backend_pose(Backend *backend, const Problem *problem, const double *impulse, StandIn *posed) {
    Crew *crew = &backend->device.crew;
    /* They count on the solve's first all-reduce, in which only the leaders take part. */
    comm_tally_riders(problem->comm);
    parcels_put_question(backend, problem, impulse);
    commons_meet(&crew->members);
    if (!crew_is_led_here(crew))
        return false;
    parcels_send_questions(backend, problem);
    *posed = problem_on_device(backend, problem);
    give_earlier_slots_masses(&posed->problem);
    return true;
}

void backend_share(Backend *backend, void *data, size_t bytes) {
    comm_share(&backend->device.crew.members, data, bytes);
}

Vector *backend_take_answer(Backend *backend, const Problem *problem, const Vector *velocity,
                            double *impulse) {
    Crew *crew = &backend->device.crew;
    CellCoupling *coupling = &backend->system->coupling;
    if (crew_is_led_here(crew))
        parcels_fetch_answers(backend, problem, velocity);
    traffic_add_since(&problem->comm->traffic, (Traffic){0}, &crew->leaders);
    crew->leaders.traffic = (Traffic){0};
    backend_share(backend, &coupling->rates, sizeof coupling->rates);
    commons_meet(&crew->members);
    return parcels_take_answer(backend, problem, impulse);
}
