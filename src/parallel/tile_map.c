#include "parallel/tile_map.h"

enum { FIRST_CAPACITY = 64 };

static TileOwner *cell_of(const TileMap *map, TileKey tile) {
    /* The low bits of the hash choose a tile's home rank, and so are all alike there. */
    size_t cell = (size_t)(tile_hash(tile) >> 32) & (map->capacity - 1);
    while (map->cells[cell].rank != NO_RANK && !tile_equal(map->cells[cell].tile, tile))
        cell = (cell + 1) & (map->capacity - 1);
    return &map->cells[cell];
}

static void grow(TileMap *map) {
    TileMap larger = {.count = map->count, .capacity = map->capacity ? 2 * map->capacity : FIRST_CAPACITY};
    larger.cells = memory_zeroed(larger.capacity, sizeof(TileOwner));
    for (size_t i = 0; i < larger.capacity; i++)
        larger.cells[i].rank = NO_RANK;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->cells[i].rank != NO_RANK)
            *cell_of(&larger, map->cells[i].tile) = map->cells[i];
    free(map->cells);
    *map = larger;
}

int tile_map_get(const TileMap *map, TileKey tile) {
    return map->capacity ? cell_of(map, tile)->rank : NO_RANK;
}

void tile_map_set(TileMap *map, TileKey tile, int rank) {
    if (2 * map->count >= map->capacity)
        grow(map);
    TileOwner *cell = cell_of(map, tile);
    map->count += cell->rank == NO_RANK;
    *cell = (TileOwner){tile, rank};
}

void tile_map_free(TileMap *map) {
    free(map->cells);
    *map = (TileMap){0};
}
