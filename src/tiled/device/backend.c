#include "tiled/device/backend.h"

#include "tiled/device/mirror.h"
#include "tiled/device/passes.h"
#include "tiled/device/stand_in.h"
#include "tiled/device/vectors.h"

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
    free_all(backend->tile_order.at, backend->groups.at, backend->group_starts.at, backend->offered.at,
             backend->mover_copies.at, backend->mover_starts.at, backend->outgoing.at, backend->velocity.at,
             backend);
}

const Device *backend_device(const Backend *backend) {
    return backend ? &backend->device : NULL;
}

bool backend_load(Backend *backend, size_t work_vectors, Error *error) {
    const ContactSystem *system = backend->system;
    if (system->total_contacts + system->total_joint_rows == 0)
        return true;
    mirror_load(backend, work_vectors, error);
    return comm_agree(system->comm, error);
}

static size_t bound_bytes(const Bounded *bounded) {
    return (bounded->blocks.end - bounded->blocks.first) * LANES * sizeof(double);
}

StandIn backend_pose(Backend *backend, const Problem *problem, const double *impulse) {
    static const ProblemOperations operations = {
        device_start_from, device_recall,   device_multiply, device_sweep, NULL, NULL,
        device_stand_in,   device_take_back};
    Vectors *own = &backend->vectors[problem->is_single];
    const Bounded *bounded = &problem->layout->cones.bounded;
    device_send(&backend->device, own->offset, problem->offset, block_vector_bytes(problem));
    device_send(&backend->device, own->impulse, impulse, block_vector_bytes(problem));
    device_send(&backend->device, backend->shared.joint_low, bounded->low, bound_bytes(bounded));
    device_send(&backend->device, backend->shared.joint_high, bounded->high, bound_bytes(bounded));
    StandIn posed = {*problem, vector_at(&own->impulse)};
    posed.problem.operations = &operations;
    posed.problem.source = backend;
    posed.problem.vectors = &device_vectors;
    posed.problem.layout = NULL;
    posed.problem.offset = vector_at(&own->offset);
    return posed;
}

Vector *backend_take_answer(Backend *backend, const Problem *problem, const Vector *velocity,
                            double *impulse) {
    Device *device = &backend->device;
    ContactSystem *system = backend->system;
    const Bounded *bounded = &problem->layout->cones.bounded;
    array_resize(&backend->velocity, problem->length);
    device_receive(device, impulse, backend->vectors[problem->is_single].impulse,
                   block_vector_bytes(problem));
    device_receive(device, backend->velocity.at, place_of(velocity), block_vector_bytes(problem));
    if (system->is_lean)
        device_receive(device, system->single.slots.at, backend->precise[SINGLE_PRECISION].slots,
                       system->single.slots.count * sizeof(SingleSlot));
    else
        device_receive(device, system->slots.at, backend->precise[EXACT].slots,
                       system->slots.count * sizeof(Slot));
    if (system->joints.blocks.count > 0) {
        device_receive(device, bounded->high, backend->shared.joint_high, bound_bytes(bounded));
        device_receive(device, system->joints.block_rows.at, backend->shared.joint_rows,
                       system->joints.block_rows.count * sizeof(BlockRow));
    }
    return as_vector(backend->velocity.at);
}
