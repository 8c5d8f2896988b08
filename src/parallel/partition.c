#include "parallel/partition.h"

#include <metis.h>

#include "base/held_signals.h"

/* METIS adds weights in 32 bits, and puts everything in one part if they overflow. */
#define TOTAL_WEIGHT 1e8

/* A new partition moves many bodies, so it has to be better by this factor. */
#define WORTH_MOVING 1.03

enum { SHIFT_PASSES = 30, FACES = 6 };

/* Tiles that share a face, in the compressed rows that METIS reads. */
typedef struct Graph {
    idx_t *start, *adjacent, *edge_weight, *weight;
    Arena arena;
} Graph;

static Graph build_graph(const WeightedTile *tiles, size_t count) {
    Graph graph = {0};
    graph.start = arena_zeroed(&graph.arena, count + 1, sizeof(idx_t));
    graph.weight = arena_zeroed(&graph.arena, count, sizeof(idx_t));
    graph.adjacent = arena_zeroed(&graph.arena, FACES * count, sizeof(idx_t));
    graph.edge_weight = arena_zeroed(&graph.arena, FACES * count, sizeof(idx_t));
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += tiles[i].work;
    idx_t edges = 0;
    for (size_t i = 0; i < count; i++) {
        graph.weight[i] = 1 + (idx_t)(tiles[i].work / total * TOTAL_WEIGHT);
        for (int face = 0; face < FACES; face++) {
            int32_t way = face % 2 ? 1 : -1, axis = face / 2;
            TileKey at = tiles[i].tile;
            TileKey next = {at.x + way * (axis == 0), at.y + way * (axis == 1), at.z + way * (axis == 2)};
            const WeightedTile *other = bsearch(&next, tiles, count, sizeof *tiles, compare_by_tile);
            if (!other)
                continue;
            graph.adjacent[edges] = (idx_t)(other - tiles);
            graph.edge_weight[edges++] =
                1 + (idx_t)(lesser(tiles[i].work, other->work) / total * TOTAL_WEIGHT);
        }
        graph.start[i + 1] = edges;
    }
    return graph;
}

static double *work_by_rank(const WeightedTile *tiles, size_t count, int ranks) {
    double *work = memory_zeroed((size_t)ranks, sizeof(double));
    for (size_t i = 0; i < count; i++)
        work[tiles[i].rank] += tiles[i].work;
    return work;
}

double partition_imbalance(const WeightedTile *tiles, size_t count, int ranks) {
    double *work = work_by_rank(tiles, count, ranks), most = 0, total = 0;
    for (int rank = 0; rank < ranks; rank++) {
        most = greater(most, work[rank]);
        total += work[rank];
    }
    free(work);
    return total > 0 ? most * ranks / total : 1;
}

/* The least busy rank among the tile's own, its neighbours' and those without any work. */
static int best_taker(const WeightedTile *tiles, const Graph *graph, size_t tile, const double *work,
                      int idle) {
    int taker = idle >= 0 ? idle : tiles[tile].rank;
    for (idx_t edge = graph->start[tile]; edge < graph->start[tile + 1]; edge++) {
        int rank = tiles[graph->adjacent[edge]].rank;
        if (work[rank] < work[taker])
            taker = rank;
    }
    return taker;
}

/* Each move lowers the sum of the squares of the ranks' work, so no tile goes back and forth. */
static void shift_borders(WeightedTile *tiles, size_t count, const Graph *graph, int ranks,
                          double max_imbalance) {
    double *work = work_by_rank(tiles, count, ranks), mean = 0;
    for (int rank = 0; rank < ranks; rank++)
        mean += work[rank] / ranks;
    double enough = mean * (1 + (max_imbalance - 1) / 4);
    int idle = ranks - 1;
    bool moved = true;
    for (int pass = 0; pass < SHIFT_PASSES && moved; pass++) {
        moved = false;
        for (size_t i = 0; i < count; i++) {
            while (idle >= 0 && work[idle] > 0)
                idle--;
            int giver = tiles[i].rank, taker = best_taker(tiles, graph, i, work, idle);
            if (work[giver] <= enough || work[taker] + tiles[i].work >= work[giver])
                continue;
            work[giver] -= tiles[i].work;
            work[taker] += tiles[i].work;
            tiles[i].rank = taker;
            moved = true;
        }
    }
    free(work);
}

typedef struct Overlap {
    int32_t part, rank;
    double work;
} Overlap;

static int compare_labels(const void *a, const void *b) {
    const Overlap *first = a, *second = b;
    return first->part != second->part ? COMPARE(first->part, second->part)
                                       : COMPARE(first->rank, second->rank);
}

static int compare_overlaps(const void *a, const void *b) {
    int order = COMPARE(((const Overlap *)b)->work, ((const Overlap *)a)->work);
    return order ? order : compare_labels(a, b);
}

/* How much work each new part has in common with each present rank, largest first. Returns the count. */
static size_t list_overlaps(Overlap *overlaps, const WeightedTile *tiles, size_t count, const idx_t *parts) {
    for (size_t i = 0; i < count; i++)
        overlaps[i] = (Overlap){(int32_t)parts[i], tiles[i].rank, tiles[i].work};
    qsort(overlaps, count, sizeof *overlaps, compare_labels);
    size_t distinct = 0;
    for (size_t i = 0; i < count; i++) {
        if (distinct > 0 && compare_labels(&overlaps[i], &overlaps[distinct - 1]) == 0)
            overlaps[distinct - 1].work += overlaps[i].work;
        else
            overlaps[distinct++] = overlaps[i];
    }
    qsort(overlaps, distinct, sizeof *overlaps, compare_overlaps);
    return distinct;
}

/* METIS numbers its parts anyhow, so give each to the rank that already has most of it. */
static void adopt_parts(WeightedTile *tiles, size_t count, const idx_t *parts, int ranks) {
    Arena arena = {0};
    Overlap *overlaps = arena_zeroed(&arena, count, sizeof(Overlap));
    int *rank_of = arena_zeroed(&arena, (size_t)ranks, sizeof(int));
    bool *placed = arena_zeroed(&arena, (size_t)ranks, sizeof(bool));
    bool *taken = arena_zeroed(&arena, (size_t)ranks, sizeof(bool));
    size_t distinct = list_overlaps(overlaps, tiles, count, parts);
    for (const Overlap *overlap = overlaps; overlap < overlaps + distinct; overlap++) {
        if (placed[overlap->part] || taken[overlap->rank])
            continue;
        rank_of[overlap->part] = overlap->rank;
        placed[overlap->part] = taken[overlap->rank] = true;
    }
    for (int part = 0, rank = 0; part < ranks; part++) {
        while (!placed[part] && taken[rank])
            rank++;
        if (!placed[part])
            rank_of[part] = rank++;
    }
    for (size_t i = 0; i < count; i++)
        tiles[i].rank = rank_of[parts[i]];
    arena_free(&arena);
}

/* METIS takes SIGTERM for an error of its own, and afterwards puts the handler back for one use only. */
static bool call_metis(Graph *graph, bool by_halving, idx_t vertices, idx_t wanted, idx_t *parts) {
    idx_t constraints = 1, cut = 0;
    HeldSignals held = signals_hold(&(int){SIGTERM}, 1);
    int status = (by_halving ? METIS_PartGraphRecursive : METIS_PartGraphKway)(
        &vertices, &constraints, graph->start, graph->adjacent, graph->weight, NULL, graph->edge_weight,
        &wanted, NULL, NULL, NULL, &cut, parts);
    signals_release(&held);
    return status == METIS_OK;
}

static void cut_with_metis(WeightedTile *tiles, size_t count, Graph *graph, int ranks) {
    idx_t *parts = arena_zeroed(&graph->arena, count, sizeof(idx_t)), vertices = (idx_t)count;
    if (vertices <= ranks) {
        /* METIS would put them all in one part. */
        for (idx_t i = 0; i < vertices; i++)
            parts[i] = i;
    } else if (!call_metis(graph, false, vertices, ranks, parts)) {
        return;
    }
    adopt_parts(tiles, count, parts, ranks);
}

void partition_tiles(WeightedTile *tiles, size_t count, int ranks, double max_imbalance, bool afresh) {
    if (ranks == 1 || count == 0)
        return;
    Graph graph = build_graph(tiles, count);
    if (!afresh)
        shift_borders(tiles, count, &graph, ranks, max_imbalance);
    double imbalance = afresh ? INFINITY : partition_imbalance(tiles, count, ranks);
    if (imbalance > max_imbalance) {
        WeightedTile *fresh = arena_copy(&graph.arena, tiles, count, sizeof *tiles);
        cut_with_metis(fresh, count, &graph, ranks);
        shift_borders(fresh, count, &graph, ranks, max_imbalance);
        if (WORTH_MOVING * partition_imbalance(fresh, count, ranks) < imbalance)
            memcpy(tiles, fresh, count * sizeof *tiles);
    }
    arena_free(&graph.arena);
}

bool partition_graph(PlainGraph plain, int32_t parts, bool by_halving, int32_t *part_of) {
    size_t count = (size_t)plain.vertices, edges = plain.start[count];
    if (parts < 2 || edges == 0 || edges > IDX_MAX / 2)
        return false;
    Graph graph = {0};
    graph.start = arena_zeroed(&graph.arena, count + 1, sizeof(idx_t));
    graph.adjacent = arena_zeroed(&graph.arena, edges, sizeof(idx_t));
    for (size_t i = 0; i <= count; i++)
        graph.start[i] = (idx_t)plain.start[i];
    for (size_t i = 0; i < edges; i++)
        graph.adjacent[i] = plain.adjacent[i];
    idx_t *found = arena_zeroed(&graph.arena, count, sizeof(idx_t));
    bool done = call_metis(&graph, by_halving, plain.vertices, parts, found);
    for (size_t i = 0; i < count && done; i++)
        part_of[i] = (int32_t)found[i];
    arena_free(&graph.arena);
    return done;
}
