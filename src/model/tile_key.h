/* Space is cut into cubic tiles, counted from the origin. */
#pragma once

#include "base/hash.h"
#include "base/memory.h"
#include "base/vec3.h"

typedef struct TileKey {
    int32_t x, y, z;
} TileKey;

/* The nominal tile of the bodies that every rank knows, and of the contacts among them. It sorts first. */
#define GLOBAL_TILE ((TileKey){0, 0, INT32_MIN})

/* Marks a body that the next migration is to drop. */
#define NO_TILE ((TileKey){1, 0, INT32_MIN})

/* Beyond a billion tiles from the origin, bodies share the outermost tile, which is slow but correct. */
static inline int32_t tile_index(double coordinate, double tile_size) {
    double tiles = clamp(coordinate / tile_size, -0x1p30, 0x1p30);
    int32_t whole = (int32_t)tiles;
    return whole - (whole > tiles);
}

static inline TileKey tile_at(Vec3 point, double tile_size) {
    return (TileKey){tile_index(point.x, tile_size), tile_index(point.y, tile_size),
                     tile_index(point.z, tile_size)};
}

/* By z, then y, then x, without a branch. */
static inline int tile_compare(TileKey a, TileKey b) {
    return 4 * COMPARE(a.z, b.z) + 2 * COMPARE(a.y, b.y) + COMPARE(a.x, b.x);
}

static inline bool tile_equal(TileKey a, TileKey b) {
    return ((a.x ^ b.x) | (a.y ^ b.y) | (a.z ^ b.z)) == 0;
}

static inline bool tile_is_global(TileKey key) {
    return key.z == INT32_MIN;
}

static inline uint64_t tile_hash(TileKey key) {
    return hash_word(hash_word(0, (uint32_t)key.z), (uint64_t)(uint32_t)key.y << 32 | (uint32_t)key.x);
}

/* For qsort and bsearch over any records that begin with a TileKey. */
static inline int compare_by_tile(const void *a, const void *b) {
    return tile_compare(*(const TileKey *)a, *(const TileKey *)b);
}
