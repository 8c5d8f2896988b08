/* Which tiles lie within reach of each other, wherever they are owned. */
#pragma once

#include "model/motion.h"
#include "parallel/domain.h"

/* The space that a tile's bodies may sweep during the step. */
typedef struct Reach {
    TileKey tile;
    int32_t rank;
    Bounds bounds;
    double least_radius, largest_radius, greatest_jolt;
    int64_t awake;     /* bodies */
    uint64_t sleepers; /* a hash of the others' ids, which is 0 for none */
} Reach;

typedef ARRAY(Reach) Reaches;

typedef struct Neighbour {
    TileKey own;
    Reach other;
} Neighbour;

typedef struct Neighbours {
    Reaches reaches; /* of the owned tiles, in their order */
    Neighbour *at;   /* by own tile, the other's rank, and the other tile */
    size_t count;
    Peers peers; /* the owners of those */
} Neighbours;

typedef LIST(const Neighbour) NeighbourRun;

NeighbourRun neighbours_of(const Neighbours *neighbours, TileKey own);

/* The most tiles that one tile's reach may cover. */
#define REACH_LIMIT 2097152

/* Whether the bounds are finite, and cover so few tiles that a search ends soon. */
bool reach_is_searchable(Bounds bounds, double tile_size);

/* The bodies of a mechanism all lie in the tile of its lead, however far from it they are. The box around
   such a tile is mostly empty, so the search takes its parts instead. That does not depend on the ranks. */
bool reach_is_scattered(const Domain *domain, const Tile *tile, const Reach *reach);

/* Collective. In a periodic cell, either tile of a Neighbour may be an image. */
void neighbours_find(Neighbours *neighbours, Domain *domain, const Bounds *swept, double step);

/* Whether a body of another tile could be the guest in one of this tile's contacts. */
static inline bool reach_may_host(const Reach *reach, TileKey tile, const Body *body, const Bounds *bounds) {
    return (tile_compare(reach->tile, tile) < 0 || HOST_SIZE_RATIO * reach->least_radius < body->radius) &&
           bounds_overlap(&reach->bounds, bounds);
}
