/* Pairs the bodies that have been gathered for one tile. */
#pragma once

#include "contact/search.h"

typedef struct TileSearch {
    Search *search;
    const Tile *tile;
    const Reach *reach;
    double step;
    size_t hosts; /* the first of the items, which are the tile's own */
} TileSearch;

/* The tile's bodies are the first of the broad phase's items, and the rest are the other bodies within reach,
   apart from the search's `walls`. */
void list_tile_pairs(const TileSearch *job);
