#include "tiled/device/border.h"

/* Each rank tells those that fetch from it where its slots now are. */
static void locate_fetched(Border *border, const Crew *crew, Copies *copies, uint64_t slots_before) {
    const Indices *offered = &copies->forest.roots.records;
    array_resize(&border->roots, copies->first_fetched);
    array_resize(&border->leaves, copies->fetched.count);
    for (size_t i = 0; i < offered->count; i++)
        border->roots.at[offered->at[i]] = (Address){crew->number, (int32_t)slots_before + offered->at[i]};
    forest_broadcast(&copies->forest, sizeof(Address), border->roots.at, border->leaves.at);
}

/* The device packs the offered slots, so the forest takes them in a row. */
static void connect_leaders(Border *border, Crew *crew, const Address *foreign, size_t count) {
    forest_connect(&border->forest, &crew->leaders, NULL, foreign, count);
    Indices *roots = &border->forest.roots.records;
    array_resize(&border->offered, roots->count);
    for (size_t i = 0; i < roots->count; i++) {
        border->offered.at[i] = roots->at[i];
        roots->at[i] = (int32_t)i;
    }
    array_resize(&border->outgoing, roots->count);
    array_resize(&border->incoming, count);
}

void border_connect(Border *border, Crew *crew, Copies *copies, uint64_t slots_before, uint64_t all_slots,
                    int32_t *sources) {
    locate_fetched(border, crew, copies, slots_before);
    Address *leaves = border->leaves.at;
    size_t count = 0;
    for (size_t i = 0; i < border->leaves.count; i++) {
        sources[i] = leaves[i].index;
        count += leaves[i].rank != crew->number;
    }
    if (crew->count == 1)
        return;
    int64_t next = (int64_t)all_slots + comm_sum_before(&crew->members, (int64_t)count);
    for (size_t i = 0, kept = 0; i < border->leaves.count; i++) {
        if (leaves[i].rank == crew->number)
            continue;
        sources[i] = (int32_t)next++;
        leaves[kept++] = leaves[i];
    }
    Address *foreign = comm_gather(&crew->members, leaves, &count, sizeof(Address));
    if (crew_is_led_here(crew))
        connect_leaders(border, crew, foreign, count);
    free(foreign);
}

void border_free(Border *border) {
    forest_free(&border->forest);
    free_all(border->roots.at, border->leaves.at, border->offered.at, border->outgoing.at,
             border->incoming.at);
}
