/* The order in which a pass visits the tiles. It changes no result. The tiles that other ranks wait for go
   first, so that their messages travel during the rest. Neighbours follow each other closely, so that a
   body's copies are still in the processor's cache when the last of them is swept. Where tiles hold little,
   the order of memory is worth more. */
#include "tiled/copies.h"

typedef struct Stop {
    bool is_shared;
    uint32_t place[3];
    int32_t tile;
} Stop;

static bool has_lower_top_bit(uint32_t a, uint32_t b) {
    return a < b && a < (a ^ b);
}

/* Along Morton's curve: the axis on which two places differ in the highest bit decides. */
static int compare_stops(const void *a, const void *b) {
    const Stop *first = a, *second = b;
    if (first->is_shared != second->is_shared)
        return COMPARE(second->is_shared, first->is_shared);
    int deciding = 2;
    for (int axis = 1; axis >= 0; axis--)
        if (has_lower_top_bit(first->place[deciding] ^ second->place[deciding],
                              first->place[axis] ^ second->place[axis]))
            deciding = axis;
    return COMPARE(first->place[deciding], second->place[deciding]);
}

/* Returns each tile's turn. Without `tiles`, they keep their order. */
static int32_t *order_tiles(Copies *copies, const Tile *tiles) {
    size_t count = copies->tile_is_shared.count;
    Stop *stops = memory_zeroed(count, sizeof *stops);
    for (size_t t = 0; t < count; t++) {
        TileKey key = tiles ? tiles[t].key : (TileKey){(int32_t)t, 0, 0};
        stops[t] = (Stop){
            copies->tile_is_shared.at[t], {(uint32_t)key.x, (uint32_t)key.y, (uint32_t)key.z}, (int32_t)t};
    }
    qsort(stops, count, sizeof *stops, compare_stops);
    int32_t *turns = memory_zeroed(count, sizeof *turns);
    array_reset_zeroed(&copies->turns, count);
    copies->shared_turns = 0;
    for (size_t turn = 0; turn < count; turn++) {
        copies->turns.at[turn].tile = (size_t)stops[turn].tile;
        turns[stops[turn].tile] = (int32_t)turn;
        copies->shared_turns += stops[turn].is_shared;
    }
    free(stops);
    return turns;
}

static size_t last_turn_of(const int32_t *group, const SlotOrigins *origins, const int32_t *turns) {
    int32_t last = 0;
    for (int32_t i = 1; i <= group[0]; i++) {
        int32_t turn = turns[origins->at[group[i]].tile];
        last = turn > last ? turn : last;
    }
    return (size_t)last;
}

/* A counting sort. Returns where each turn's groups end. */
static size_t *sort_groups(Groups *groups, const SlotOrigins *origins, const int32_t *turns, size_t count) {
    size_t *next = memory_zeroed(count + 1, sizeof *next);
    int32_t *listed = memory_zeroed(groups->count, sizeof *listed);
    for (size_t at = 0; at < groups->count; at += (size_t)groups->at[at] + 1)
        next[last_turn_of(&groups->at[at], origins, turns) + 1] += (size_t)groups->at[at] + 1;
    for (size_t turn = 0; turn < count; turn++)
        next[turn + 1] += next[turn];
    for (size_t at = 0; at < groups->count;) {
        size_t *place = &next[last_turn_of(&groups->at[at], origins, turns)];
        for (size_t end = at + (size_t)groups->at[at] + 1; at < end; at++)
            listed[(*place)++] = groups->at[at];
    }
    for (size_t at = 0; at < groups->count; at++)
        groups->at[at] = listed[at];
    free(listed);
    return next;
}

enum { SLOTS_OF_FULL_TILE = 64 };

void itinerary_plan(Copies *copies, const SlotOrigins *origins, const Tile *tiles) {
    int32_t *turns = order_tiles(
        copies, origins->count < SLOTS_OF_FULL_TILE * copies->tile_is_shared.count ? NULL : tiles);
    size_t count = copies->turns.count, *pairs = sort_groups(&copies->pairs, origins, turns, count),
           *local = sort_groups(&copies->local, origins, turns, count);
    for (size_t turn = 0; turn < count; turn++)
        copies->turns.at[turn].swept = (GroupMark){pairs[turn], local[turn]};
    free_all(turns, pairs, local);
}
