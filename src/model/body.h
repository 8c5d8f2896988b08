/* The state that lasts from step to step: bodies, and the impulses that their contacts last carried. */
#pragma once

#include "base/quat.h"
#include "model/tile_key.h"

/* A linear and an angular velocity, both in the world frame. */
typedef struct Twist {
    Vec3 linear, angular;
} Twist;

typedef struct Body {
    TileKey tile;
    int32_t entry; /* of the scene: its named bodies in order, then its particle entries */
    int64_t id;
    Vec3 position;
    Quat orientation;
    Twist velocity;
    double radius; /* of the enclosing sphere */
    double mass;   /* 0 for a fixed body */
    double jolt;   /* the change of speed that contacts caused in the last step; it widens the envelope */
} Body;

/* A contact as it is remembered. The ids and the feature are its key. */
typedef struct Load {
    TileKey tile; /* the host's */
    int32_t feature;
    int64_t host, guest;
    Vec3 impulse; /* on the host, in the world frame */
} Load;

typedef ARRAY(Body) Bodies;
typedef ARRAY(Load) Loads;

static inline bool body_is_fixed(const Body *body) {
    return body->mass == 0;
}

/* Beyond these, squares and products of impulses would leave the range of a double. */
#define USABLE_MASSES "between 1e-100 and 1e100"

static inline bool mass_is_usable(double mass) {
    return mass >= 1e-100 && mass <= 1e100;
}

/* A contact belongs to the tile of one of its bodies, the host. A much smaller body hosts, which spreads a
   boulder's contacts over the tiles that they lie in. Between like sizes the lower tile does, so that only
   the bodies on one side of a tile's face have their mass split. */
#define HOST_SIZE_RATIO 2

static inline bool body_hosts(const Body *body, const Body *other) {
    if (tile_is_global(body->tile) != tile_is_global(other->tile))
        return tile_is_global(other->tile);
    if (HOST_SIZE_RATIO * body->radius < other->radius)
        return true;
    if (HOST_SIZE_RATIO * other->radius < body->radius)
        return false;
    int order = tile_compare(body->tile, other->tile);
    return order ? order < 0 : body->id < other->id;
}

/* For qsort. Within a rank, records are kept by tile and then by id. */
int compare_bodies(const void *a, const void *b);
int compare_loads(const void *a, const void *b);
int compare_body_ids(const void *a, const void *b);
int compare_load_ids(const void *a, const void *b);

/* Summed over all records, these give the hash of the state, whatever their order. */
uint64_t body_hash(const Body *body);
uint64_t load_hash(const Load *load);

bool body_is_finite(const Body *body);
