#include "tiled/device/part.h"

enum { ALIGNMENT = 256 };

static size_t aligned(size_t bytes) {
    return (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

HeapPlace heap_take(HeapPlace *next, size_t bytes) {
    HeapPlace place = aligned(*next);
    *next = place + aligned(bytes);
    return bytes > 0 ? place : 0;
}

static void order_tiles(PartLists *lists, const ContactSystem *system) {
    lists->tile_order.count = 0;
    for (int shared = 1; shared >= 0; shared--) {
        for (size_t t = 0; t < system->tiles.count; t++)
            if (system->copies.tile_is_shared.at[t] == shared &&
                system->tiles.at[t].first_slot < system->tiles.at[t].end_slot)
                *array_push(&lists->tile_order) = (int32_t)t;
        if (shared)
            lists->shared_tiles = lists->tile_order.count;
    }
}

static void append_groups(PartLists *lists, const Groups *groups) {
    size_t first = lists->groups.count;
    array_resize(&lists->groups, first + groups->count);
    for (size_t at = 0; at < groups->count; at++)
        lists->groups.at[first + at] = groups->at[at];
    for (size_t at = 0; at < groups->count; at += (size_t)groups->at[at] + 1)
        *array_push(&lists->group_starts) = (int32_t)(first + at);
}

static void list_groups(PartLists *lists, const Copies *copies) {
    lists->groups.count = lists->group_starts.count = 0;
    append_groups(lists, &copies->pairs);
    append_groups(lists, &copies->local);
    append_groups(lists, &copies->shared);
}

static void list_mover_copies(PartLists *lists, const Copies *copies) {
    array_reset_zeroed(&lists->mover_starts, copies->movers.count + 2);
    array_resize(&lists->mover_copies, copies->global_copies.count);
    int32_t *starts = lists->mover_starts.at;
    for (size_t i = 0; i < copies->global_copies.count; i++)
        starts[copies->global_copies.at[i].mover + 2]++;
    for (size_t mover = 0; mover < copies->movers.count; mover++)
        starts[mover + 2] += starts[mover + 1];
    for (size_t i = 0; i < copies->global_copies.count; i++)
        lists->mover_copies.at[starts[copies->global_copies.at[i].mover + 1]++] =
            copies->global_copies.at[i].slot;
}

static HeapPlace put_bytes(Loading *loading, const void *data, size_t bytes) {
    HeapPlace place = heap_take(&loading->next_sent, bytes);
    if (loading->commons && bytes > 0)
        memcpy(loading->commons + place, data, bytes);
    return place;
}

#define PUT(array) put_bytes(loading, (array).at, array_bytes(&(array)))
#define ROOM_FOR(array) heap_take(&loading->next_room, array_bytes(&(array)))
#define HALF_ROOM_FOR(array) heap_take(&loading->next_room, array_bytes(&(array)) / 2)

static void put_cones(Loading *loading, const ContactSystem *system, PrecisePlaces *places) {
    places->friction = PUT(system->friction);
    places->mobility = PUT(system->mobility);
    places->tangent_mobility = PUT(system->tangent_mobility);
    places->compliance = PUT(system->compliance);
    places->tangent_compliance = PUT(system->tangent_compliance);
}

static PrecisePlaces put_exact(Loading *loading, const ContactSystem *system) {
    PrecisePlaces places = {0};
    /* Only the contacts' own blocks have batches that are read. */
    places.batches = put_bytes(loading, system->batches.at, system->alike.count * sizeof(Batch));
    places.levers = PUT(system->levers);
    places.slides = PUT(system->slides);
    places.resistances = PUT(system->resistances.batches);
    places.torque_levers = PUT(system->resistances.levers);
    places.images = PUT(system->coupling.images);
    put_cones(loading, system, &places);
    return places;
}

static PrecisePlaces put_lean(Loading *loading, const ContactSystem *system) {
    const SinglePrecision *single = &system->single;
    PrecisePlaces places = {0};
    places.batches = put_bytes(loading, single->batches.at, system->alike.count * sizeof(SingleBatch));
    places.levers = PUT(single->levers);
    places.slides = PUT(single->slides);
    places.resistances = PUT(single->resistances);
    places.torque_levers = PUT(single->torque_levers);
    places.images = PUT(single->images);
    put_cones(loading, system, &places);
    return places;
}

/* A vector keeps its joints' doubles where they were. */
static PrecisePlaces lay_out_single(Loading *loading, const ContactSystem *system) {
    PrecisePlaces places = {0};
    places.batches = heap_take(&loading->next_room, system->alike.count * sizeof(SingleBatch));
    places.levers = HALF_ROOM_FOR(system->levers);
    places.slides = HALF_ROOM_FOR(system->slides);
    places.resistances = HALF_ROOM_FOR(system->resistances.batches);
    places.torque_levers = HALF_ROOM_FOR(system->resistances.levers);
    places.images = HALF_ROOM_FOR(system->coupling.images);
    places.friction = ROOM_FOR(system->friction);
    places.mobility = ROOM_FOR(system->mobility);
    places.tangent_mobility = ROOM_FOR(system->tangent_mobility);
    places.compliance = ROOM_FOR(system->compliance);
    places.tangent_compliance = ROOM_FOR(system->tangent_compliance);
    return places;
}

static void put_joints(Loading *loading, const ContactSystem *system, SharedPlaces *places) {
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
    /* Each solve brings its own bounds. */
    places->joint_low = heap_take(&loading->next_sent, array_bytes(&joints->low));
    places->joint_high = heap_take(&loading->next_sent, array_bytes(&joints->high));
    places->joint_compliance = PUT(joints->compliance);
}

static SharedPlaces put_shared(Loading *loading, const PartLists *lists, const ContactSystem *system) {
    SharedPlaces places = {0};
    places.tiles = PUT(system->tiles);
    places.colours = PUT(system->colours);
    places.spans = PUT(system->spans);
    places.alike = PUT(system->alike);
    places.asleep = ROOM_FOR(system->asleep);
    places.tile_order = PUT(lists->tile_order);
    places.groups = PUT(lists->groups);
    places.group_starts = PUT(lists->group_starts);
    places.sources = heap_take(&loading->next_sent, system->copies.fetched.count * sizeof(int32_t));
    places.mover_copies = PUT(lists->mover_copies);
    places.mover_starts = PUT(lists->mover_starts);
    put_joints(loading, system, &places);
    places.contact_sums = heap_take(&loading->next_room, lists->tile_order.count * sizeof(SweepSums));
    return places;
}

RankPart part_lay_out(Loading *loading, const PartLists *lists, const ContactSystem *system) {
    RankPart part = {.first_mover = system->copies.first_mover,
                     .first_fetched = system->copies.first_fetched};
    if (!system->is_lean)
        part.precise[EXACT] = put_exact(loading, system);
    part.precise[SINGLE_PRECISION] =
        system->is_lean ? put_lean(loading, system) : lay_out_single(loading, system);
    part.shared = put_shared(loading, lists, system);
    return part;
}

PartSizes part_prepare(PartLists *lists, const ContactSystem *system) {
    const Copies *copies = &system->copies;
    order_tiles(lists, system);
    list_groups(lists, copies);
    list_mover_copies(lists, copies);
    Loading measuring = {0};
    part_lay_out(&measuring, lists, system);
    return (PartSizes){.tiles = system->tiles.count,
                       .ordered_tiles = lists->tile_order.count,
                       .shared_tiles = lists->shared_tiles,
                       .spans = system->spans.count,
                       .groups = lists->group_starts.count,
                       .contact_blocks = system->alike.count,
                       .unbounded_blocks = system->joints.lanes.first,
                       .blocks = system->blocks,
                       .levers = system->levers.count,
                       .slides = system->slides.count,
                       .resistances = system->resistances.batches.count,
                       .torque_levers = system->resistances.levers.count,
                       .images = system->coupling.images.count,
                       .mechanisms = system->joints.blocks.count,
                       .joint_rows = system->joints.rows.count,
                       .slots = system->is_lean ? system->single.slots.count : system->slots.count,
                       .fetched = copies->fetched.count,
                       .offered = copies->forest.roots.records.count,
                       .sent_bytes = measuring.next_sent,
                       .room_bytes = measuring.next_room,
                       .vector_bytes = aligned(array_bytes(&system->offset))};
}

void part_lists_free(PartLists *lists) {
    free_all(lists->tile_order.at, lists->groups.at, lists->group_starts.at, lists->mover_copies.at,
             lists->mover_starts.at);
}
