#include "formats/fclib/division.h"

#include "parallel/partition.h"

/* A body on a border is split, which costs sweeps. So once there are enough tiles for a few ranks, they grow
 * as large as the cache allows. */
enum { SMALL_TILE_CONTACTS = 4096, LARGE_TILE_CONTACTS = 8192, ENOUGH_TILES = 12 };

enum { CLUSTER_TILES = 4 };

/* An even number can be shared by two ranks. */
static int32_t tile_count(int32_t contacts) {
    if (contacts <= SMALL_TILE_CONTACTS)
        return 1;
    int32_t small = (contacts - 1) / SMALL_TILE_CONTACTS + 1,
            large = (contacts - 1) / LARGE_TILE_CONTACTS + 1;
    int32_t count = small < ENOUGH_TILES ? small : large > ENOUGH_TILES ? large : ENOUGH_TILES;
    return count + count % 2;
}

static PlainGraph as_graph(const Lists *lists) {
    return (PlainGraph){(int32_t)lists->start.count - 1, lists->start.at, lists->items.at};
}

static Lists graph_of_tiles(const Lists *graph, const int32_t *tile_of, const Lists *members) {
    int32_t tiles = (int32_t)members->start.count - 1;
    Lister lister = lister_open(tiles);
    for (int32_t tile = 0; tile < tiles; tile++) {
        FOR_LIST (contact, members, tile)
            FOR_LIST (other, graph, *contact)
                if (tile_of[*other] != tile)
                    lister_add(&lister, tile_of[*other]);
        lister_end_row(&lister);
    }
    return lister_close(&lister);
}

/* METIS numbers its parts anyhow, but a rank owns a run of them. So they are ordered by halving their own
 * graph, down to clusters of a few. */
static Lists cluster_tiles(const Lists *graph, const int32_t *tile_of, const Lists *members) {
    int32_t tiles = (int32_t)members->start.count - 1, clusters = tiles / CLUSTER_TILES;
    int32_t *cluster_of = memory_zeroed((size_t)tiles, sizeof(int32_t));
    Lists neighbours = graph_of_tiles(graph, tile_of, members);
    (void)partition_graph(as_graph(&neighbours), clusters, true, cluster_of);
    Lists order = lists_by_label(cluster_of, tiles, clusters + 1);
    lists_free(&neighbours);
    free(cluster_of);
    return order;
}

/* Runs of the file's order serve if METIS cannot, as when no two contacts move each other. */
static int32_t *cut_into_tiles(const Lists *graph, int32_t tiles) {
    int32_t contacts = as_graph(graph).vertices, *tile_of = memory_zeroed((size_t)contacts, sizeof(int32_t));
    if (!partition_graph(as_graph(graph), tiles, false, tile_of))
        for (int32_t i = 0; i < contacts; i++)
            tile_of[i] = (int32_t)((int64_t)i * tiles / contacts);
    return tile_of;
}

Division division_make(const Incidence *incidence) {
    int32_t contacts = incidence->problem->contacts, tiles = tile_count(contacts), place = 0;
    Lists graph = incidence_graph(incidence);
    int32_t *tile_of = cut_into_tiles(&graph, tiles);
    Lists members = lists_by_label(tile_of, contacts, tiles),
          order = cluster_tiles(&graph, tile_of, &members);
    Division division = {0};
    array_resize(&division.contact_at, (size_t)contacts);
    array_resize(&division.place_of, (size_t)contacts);
    for (size_t i = 0; i < order.items.count; i++) {
        /* A tile thereby takes a few contacts from the one before. */
        *array_push(&division.tile_starts) = place - place % SPAN_CONTACTS;
        FOR_LIST (contact, &members, order.items.at[i]) {
            division.contact_at.at[place] = *contact;
            division.place_of.at[*contact] = place++;
        }
    }
    *array_push(&division.tile_starts) = contacts;
    lists_free(&graph);
    lists_free(&members);
    lists_free(&order);
    free(tile_of);
    return division;
}

void division_free(Division *division) {
    free_all(division->contact_at.at, division->place_of.at, division->tile_starts.at);
}
