/* Divides the graph of occupied tiles among the ranks. This part is serial, and needs no MPI. */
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
