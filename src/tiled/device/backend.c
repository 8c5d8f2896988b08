#include "tiled/device/backend.h"

#include "tiled/device/launch.h"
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

/* An array of one part's that changes from solve to solve. Only its own rank knows the host's. */
typedef struct Parcel {
    void *host;
    HeapPlace commons, device;
    size_t bytes;
} Parcel;

enum { PARCELS = 4 };

typedef struct Parcels {
    Parcel at[PARCELS];
} Parcels;

static Parcel vector_parcel(const Problem *problem, const RankPart *part, const void *host, HeapPlace commons,
                            HeapPlace device) {
    Problem own = *problem;
    own.length = part->sizes.blocks * LANES * (size_t)law_rows(problem->law);
    size_t start = part->before.vector_bytes;
    return (Parcel){(void *)host, commons + start, device + start, block_vector_bytes(&own)};
}

static Parcel bounds_parcel(const RankPart *part, double *host, HeapPlace place) {
    size_t lanes = (part->sizes.blocks - part->sizes.unbounded_blocks) * LANES;
    return (Parcel){host, place, place, lanes * sizeof(double)};
}

static Parcels question_of(const Backend *backend, const Problem *problem, const double *impulse,
                           int member) {
    const RankPart *part = mirror_part(backend, member);
    const Iterates *own = &backend->iterates[problem->is_single];
    const Bounded *bounded = &problem->layout->cones.bounded;
    return (Parcels){{vector_parcel(problem, part, problem->offset, own->offset, own->offset),
                      vector_parcel(problem, part, impulse, own->impulse, own->impulse),
                      bounds_parcel(part, bounded->low, part->shared.joint_low),
                      bounds_parcel(part, bounded->high, part->shared.joint_high)}};
}

static Parcels answer_of(const Backend *backend, const Problem *problem, const double *impulse, int member) {
    const ContactSystem *system = backend->system;
    const RankPart *part = mirror_part(backend, member);
    const Iterates *own = &backend->iterates[problem->is_single];
    size_t slot_size = mirror_slot_size(system), first_slot = part->before.slots * slot_size;
    return (Parcels){{vector_parcel(problem, part, impulse, own->impulse, own->impulse),
                      {mirror_host_slots(system), backend->sent_slots + first_slot, own->slots + first_slot,
                       part->sizes.slots * slot_size},
                      bounds_parcel(part, problem->layout->cones.bounded.high, part->shared.joint_high),
                      {system->joints.block_rows.at, part->shared.joint_rows, part->shared.joint_rows,
                       part->sizes.joint_rows * sizeof(BlockRow)}}};
}

/* It takes the place of the offset in the commons, and stays there. */
static Parcel velocity_parcel(const Backend *backend, const Problem *problem, const Vector *velocity,
                              int member) {
    return vector_parcel(problem, mirror_part(backend, member), NULL,
                         backend->iterates[problem->is_single].offset, place_of(velocity));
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
    /* They count on the solve's first all-reduce, which most ranks now miss. */
    comm_tally_riders(problem->comm);
    Parcels own = question_of(backend, problem, impulse, crew->members.rank);
    for (const Parcel *parcel = own.at; parcel < own.at + PARCELS; parcel++)
        if (parcel->bytes > 0)
            memcpy(mirror_commons(backend, parcel->commons), parcel->host, parcel->bytes);
    crew_meet(crew);
    if (!crew_is_led_here(crew))
        return false;
    for (int member = 0; member < crew->members.size; member++) {
        Parcels each = question_of(backend, problem, NULL, member);
        for (const Parcel *parcel = each.at; parcel < each.at + PARCELS; parcel++)
            device_send(&backend->device, parcel->device, mirror_commons(backend, parcel->commons),
                        parcel->bytes);
    }
    *posed = problem_on_device(backend, problem);
    give_earlier_slots_masses(&posed->problem);
    return true;
}

void backend_share(Backend *backend, void *data, size_t bytes) {
    comm_share(&backend->device.crew.members, data, bytes);
}

static void fetch_parcel(Backend *backend, Parcel parcel) {
    device_fetch(&backend->device, mirror_commons(backend, parcel.commons), parcel.device, parcel.bytes);
}

static void fetch_answers(Backend *backend, const Problem *problem, const Vector *velocity) {
    Crew *crew = &backend->device.crew;
    for (int member = 0; member < crew->members.size; member++) {
        Parcels each = answer_of(backend, problem, NULL, member);
        for (size_t i = 0; i < PARCELS; i++)
            fetch_parcel(backend, each.at[i]);
        fetch_parcel(backend, velocity_parcel(backend, problem, velocity, member));
    }
    device_finish(&backend->device);
    traffic_add_since(&problem->comm->traffic, (Traffic){0}, &crew->leaders);
    crew->leaders.traffic = (Traffic){0};
}

Vector *backend_take_answer(Backend *backend, const Problem *problem, const Vector *velocity,
                            double *impulse) {
    Crew *crew = &backend->device.crew;
    CellCoupling *coupling = &backend->system->coupling;
    if (crew_is_led_here(crew))
        fetch_answers(backend, problem, velocity);
    backend_share(backend, &coupling->rates, sizeof coupling->rates);
    crew_meet(crew);
    Parcels own = answer_of(backend, problem, impulse, crew->members.rank);
    for (const Parcel *parcel = own.at; parcel < own.at + PARCELS; parcel++)
        if (parcel->bytes > 0)
            memcpy(parcel->host, mirror_commons(backend, parcel->commons), parcel->bytes);
    return mirror_commons(backend, velocity_parcel(backend, problem, NULL, crew->members.rank).commons);
}
