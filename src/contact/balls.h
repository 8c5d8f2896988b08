/* A compact copy of the bodies that have been gathered for one tile, which stays in the processor's cache. */
#pragma once

#include "contact/search.h"

typedef struct TileSearch {
    Search *search;
    const Tile *tile;
    const Reach *reach;
    double step;
    size_t hosts; /* the first of the items, which are the tile's own */
} TileSearch;

/* The order of a ball that any of the tile's may host, whatever its size; and of those in later and earlier
 * tiles. */
enum { ALWAYS_GUEST = INT32_MAX, IN_LATER_TILE = INT32_MAX - 1, IN_EARLIER_TILE = -1 };

/* Gives each of the broad phase's items a ball and an orb, and lists the wide meshes. */
void copy_balls(const TileSearch *job);

/* As body_hosts. */
static inline bool ball_hosts(const Ball *host, const Ball *guest) {
    return (guest->order == ALWAYS_GUEST) | (HOST_SIZE_RATIO * host->radius < guest->radius) |
           ((HOST_SIZE_RATIO * guest->radius >= host->radius) & (guest->order > host->order));
}

/* Whether this search is for such a pair of bodies at all. */
bool may_pair(const Search *search, int32_t host, int32_t guest);

/* For two whose orbs come near. */
bool balls_are_paired(const TileSearch *job, const Ball *host, const Ball *guest);
