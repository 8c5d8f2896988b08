/* A hash table from tiles to ranks. */
#pragma once

#include "model/tile_key.h"

enum { NO_RANK = -1 };

typedef struct TileOwner {
    TileKey tile;
    int32_t rank;
} TileOwner;

typedef struct TileMap {
    TileOwner *cells;
    size_t count, capacity;
} TileMap;

/* NO_RANK if the tile is not there. */
int tile_map_get(const TileMap *map, TileKey tile);
void tile_map_set(TileMap *map, TileKey tile, int rank);
void tile_map_free(TileMap *map);
