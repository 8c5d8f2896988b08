#include "tiled/device/mirror.h"

enum { ALIGNMENT = 256 };

static void order_tiles(Backend *backend) {
    const ContactSystem *system = backend->system;
    backend->tile_order.count = 0;
    for (int shared = 1; shared >= 0; shared--) {
        for (size_t t = 0; t < system->tiles.count; t++)
            if (system->copies.tile_is_shared.at[t] == shared &&
                system->tiles.at[t].first_slot < system->tiles.at[t].end_slot)
                *array_push(&backend->tile_order) = (int32_t)t;
        if (shared)
            backend->shared_tiles = backend->tile_order.count;
    }
}

static void append_groups(Backend *backend, const Groups *groups) {
    for (size_t at = 0; at < groups->count; at += (size_t)groups->at[at] + 1)
        *array_push(&backend->group_starts) = (int32_t)(backend->groups.count + at);
    for (size_t at = 0; at < groups->count; at++)
        *array_push(&backend->groups) = groups->at[at];
}

static void list_groups(Backend *backend) {
    const Copies *copies = &backend->system->copies;
    backend->groups.count = backend->group_starts.count = backend->offered.count = 0;
    append_groups(backend, &copies->pairs);
    append_groups(backend, &copies->local);
    backend->local_groups = backend->group_starts.count;
    append_groups(backend, &copies->shared);
    for (size_t at = 0; at < copies->shared.count; at += (size_t)copies->shared.at[at] + 1)
        for (size_t i = at + 1; i <= at + (size_t)copies->shared.at[at]; i++)
            if ((size_t)copies->shared.at[i] < copies->first_fetched)
                *array_push(&backend->offered) = copies->shared.at[i];
}

static void list_mover_copies(Backend *backend) {
    const Copies *copies = &backend->system->copies;
    array_reset_zeroed(&backend->mover_starts, copies->movers.count + 2);
    array_resize(&backend->mover_copies, copies->global_copies.count);
    int32_t *starts = backend->mover_starts.at;
    for (size_t i = 0; i < copies->global_copies.count; i++)
        starts[copies->global_copies.at[i].mover + 2]++;
    for (size_t mover = 0; mover < copies->movers.count; mover++)
        starts[mover + 2] += starts[mover + 1];
    for (size_t i = 0; i < copies->global_copies.count; i++)
        backend->mover_copies.at[starts[copies->global_copies.at[i].mover + 1]++] =
            copies->global_copies.at[i].slot;
}

/* The heap is laid out twice: to find its size, and then with the data. */
typedef struct Loading {
    Backend *backend;
    bool sends;
} Loading;

static HeapPlace take_room(const Loading *loading, size_t bytes) {
    HeapPlace place = bytes > 0 ? loading->backend->used : 0;
    loading->backend->used += (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    return place;
}

static HeapPlace put_bytes(const Loading *loading, const void *data, size_t bytes) {
    HeapPlace place = take_room(loading, bytes);
    if (loading->sends)
        device_send(&loading->backend->device, place, data, bytes);
    return place;
}

#define PUT(array) put_bytes(loading, (array).at, array_bytes(&(array)))
#define ROOM_FOR(array) take_room(loading, array_bytes(&(array)))
#define HALF_ROOM_FOR(array) take_room(loading, array_bytes(&(array)) / 2)

static void put_cones(const Loading *loading, const ContactSystem *system, PrecisePlaces *places) {
    places->friction = PUT(system->friction);
    places->mobility = PUT(system->mobility);
    places->tangent_mobility = PUT(system->tangent_mobility);
    places->compliance = PUT(system->compliance);
    places->tangent_compliance = PUT(system->tangent_compliance);
}

static PrecisePlaces put_exact(const Loading *loading, const ContactSystem *system) {
    PrecisePlaces places = {0};
    /* Only the contacts' own blocks have batches that are read. */
    places.batches = put_bytes(loading, system->batches.at, system->alike.count * sizeof(Batch));
    places.levers = PUT(system->levers);
    places.slides = PUT(system->slides);
    places.resistances = PUT(system->resistances.batches);
    places.torque_levers = PUT(system->resistances.levers);
    places.images = PUT(system->coupling.images);
    places.slots = PUT(system->slots);
    places.earlier_slots = ROOM_FOR(system->slots);
    put_cones(loading, system, &places);
    return places;
}

static PrecisePlaces put_lean(const Loading *loading, const ContactSystem *system) {
    const SinglePrecision *single = &system->single;
    PrecisePlaces places = {0};
    places.batches = put_bytes(loading, single->batches.at, system->alike.count * sizeof(SingleBatch));
    places.levers = PUT(single->levers);
    places.slides = PUT(single->slides);
    places.resistances = PUT(single->resistances);
    places.torque_levers = PUT(single->torque_levers);
    places.images = PUT(single->images);
    places.slots = PUT(single->slots);
    places.earlier_slots = PUT(single->slots);
    put_cones(loading, system, &places);
    return places;
}

/* A vector keeps its joints' doubles where they were. */
static PrecisePlaces lay_out_single(const Loading *loading, const ContactSystem *system) {
    PrecisePlaces places = {0};
    places.batches = take_room(loading, system->alike.count * sizeof(SingleBatch));
    places.levers = HALF_ROOM_FOR(system->levers);
    places.slides = HALF_ROOM_FOR(system->slides);
    places.resistances = HALF_ROOM_FOR(system->resistances.batches);
    places.torque_levers = HALF_ROOM_FOR(system->resistances.levers);
    places.images = HALF_ROOM_FOR(system->coupling.images);
    places.slots = HALF_ROOM_FOR(system->slots);
    places.earlier_slots = HALF_ROOM_FOR(system->slots);
    places.friction = ROOM_FOR(system->friction);
    places.mobility = ROOM_FOR(system->mobility);
    places.tangent_mobility = ROOM_FOR(system->tangent_mobility);
    places.compliance = ROOM_FOR(system->compliance);
    places.tangent_compliance = ROOM_FOR(system->tangent_compliance);
    return places;
}

static void put_joints(const Loading *loading, const ContactSystem *system, SharedPlaces *places) {
    const JointSystem *joints = &system->joints;
    if (joints->blocks.count == 0)
        return;
    places->joint_blocks = PUT(joints->blocks);
    places->joint_tile_starts =
        put_bytes(loading, joints->tile_start, (system->tiles.count + 1) * sizeof(size_t));
    places->joint_rows = PUT(joints->block_rows);
    places->joint_starts = PUT(joints->starts);
    places->joint_matrix = PUT(joints->matrix);
    places->joint_factor = ROOM_FOR(joints->factor);
    places->joint_work = ROOM_FOR(joints->work);
    places->joint_flags = PUT(joints->flags);
    places->joint_low = ROOM_FOR(joints->low);
    places->joint_high = ROOM_FOR(joints->high);
    places->joint_compliance = PUT(joints->compliance);
}

size_t mirror_figure_rows(const ContactSystem *system) {
    return (size_t)FIGURES * (system->uses.resistance ? 2 : 1) +
           (cell_is_coupled(&system->coupling) ? CELL_FREEDOMS : 0);
}

static SharedPlaces put_shared(const Loading *loading, const ContactSystem *system) {
    const Backend *backend = loading->backend;
    SharedPlaces places = {0};
    places.tiles = PUT(system->tiles);
    places.colours = PUT(system->colours);
    places.spans = PUT(system->spans);
    places.alike = PUT(system->alike);
    places.asleep = ROOM_FOR(system->asleep);
    places.tile_order = PUT(backend->tile_order);
    places.groups = PUT(backend->groups);
    places.group_starts = PUT(backend->group_starts);
    places.offered = PUT(backend->offered);
    places.outgoing = take_room(loading, backend->offered.count * sizeof(Slot));
    places.mover_copies = PUT(backend->mover_copies);
    places.mover_starts = system->copies.movers.count > 0 ? PUT(backend->mover_starts) : 0;
    put_joints(loading, system, &places);
    places.figures =
        take_room(loading, system->alike.count * mirror_figure_rows(system) * LANES * sizeof(double));
    places.terms = take_room(loading, system->spans.count * MOST_TERMS * sizeof(double));
    places.tallies =
        take_room(loading, (MOST_TERMS + MOVER_TALLIES * system->copies.movers.count) * sizeof(Tally));
    return places;
}

static void lay_out(const Loading *loading, size_t work_vectors) {
    Backend *backend = loading->backend;
    const ContactSystem *system = backend->system;
    backend->used = ALIGNMENT;
    backend->precise[EXACT] = system->is_lean ? (PrecisePlaces){0} : put_exact(loading, system);
    backend->precise[SINGLE_PRECISION] =
        system->is_lean ? put_lean(loading, system) : lay_out_single(loading, system);
    backend->shared = put_shared(loading, system);
    for (int precision = system->is_lean ? SINGLE_PRECISION : EXACT; precision < PRECISIONS; precision++) {
        Vectors *vectors = &backend->vectors[precision];
        vectors->offset = ROOM_FOR(system->offset);
        vectors->impulse = ROOM_FOR(system->offset);
        vectors->pressures =
            precision == SINGLE_PRECISION && system->uses.resistance ? ROOM_FOR(system->offset) : 0;
    }
    for (size_t i = 0; i < MOST_WORK_VECTORS; i++)
        backend->work[i] = i < work_vectors ? ROOM_FOR(system->offset) : 0;
}

bool mirror_load(Backend *backend, size_t work_vectors, Error *error) {
    order_tiles(backend);
    list_groups(backend);
    list_mover_copies(backend);
    lay_out(&(Loading){backend, false}, work_vectors);
    if (!device_reserve(&backend->device, backend->used, error))
        return false;
    lay_out(&(Loading){backend, true}, work_vectors);
    const PrecisePlaces *exact = &backend->precise[EXACT];
    if (!backend->system->is_lean)
        device_copy(&backend->device, exact->earlier_slots, exact->slots,
                    array_bytes(&backend->system->slots));
    /* The host's arrays may change from here on. */
    device_receive(&backend->device, NULL, 0, 0);
    backend->single_is_current = false;
    return true;
}
