/* Divides graphs: that of the occupied tiles among the ranks, and a stored problem's into tiles. This part is
 * serial, and needs no MPI. */
#pragma once

#include "model/tile_key.h"

typedef struct WeightedTile {
    TileKey tile;
    int32_t rank;
    double work;
} WeightedTile;

/* The work of the busiest rank over the mean. */
double partition_imbalance(const WeightedTile *tiles, size_t count, int ranks);

/* Changes the ranks of `tiles`, which are sorted by key. It first shifts tiles across the present borders,
   which moves few bodies, and calls METIS if that falls short of `max_imbalance`, or if asked to start
   afresh. */
void partition_tiles(WeightedTile *tiles, size_t count, int ranks, double max_imbalance, bool afresh);

/* An undirected graph in compressed rows. */
typedef struct PlainGraph {
    int32_t vertices;
    const size_t *start;
    const int32_t *adjacent;
} PlainGraph;

/* Cuts it into even parts, in a way that depends on nothing but the arguments. Halving takes longer, but then
 * the parts of any run of numbers lie together. False if METIS cannot. */
bool partition_graph(PlainGraph plain, int32_t parts, bool by_halving, int32_t *part_of);
