/* The state that lasts from step to step: bodies, and the impulses that their contacts last carried. */
#pragma once

#include "base/mat3.h"
#include "base/prefetch.h"
#include "model/sleep.h"
#include "model/tile_key.h"

/* A linear and an angular velocity, both in the world frame. */
typedef struct Twist {
    Vec3 linear, angular;
} Twist;

/* The velocity of the material point at `arm` from the centre. */
static inline Vec3 velocity_at(const Twist *velocity, Vec3 arm) {
    return vec3_add(velocity->linear, vec3_cross(velocity->angular, arm));
}

static inline Twist twist_add(Twist a, Twist b) {
    return (Twist){vec3_add(a.linear, b.linear), vec3_add(a.angular, b.angular)};
}

static inline Twist twist_scale(double factor, Twist a) {
    return (Twist){vec3_scale(factor, a.linear), vec3_scale(factor, a.angular)};
}

static inline double twist_dot(Twist a, Twist b) {
    return vec3_dot(a.linear, b.linear) + vec3_dot(a.angular, b.angular);
}

/* The registry of the further values that each body carries. A line such as X(double, age) gives a body the
   member `age`, whose ColumnRule is `age_column`, in a file of its own in model/columns. */
// clang-format off
#define ADDED_COLUMNS(X) \
    X(int64_t, fragment) \
    X(double, temperature) \
    X(double, age) \
    TEST_COLUMNS(X)
// clang-format on

#ifndef TEST_COLUMNS
#define TEST_COLUMNS(X)
#endif
#define COLUMN_MEMBER(Type, name) Type name;

typedef struct Body {
    TileKey tile;
    int32_t entry; /* of the scene: its named bodies in order, then its particle entries */
    int64_t id;
    Vec3 position;
    Twist velocity;
    double radius; /* of the enclosing sphere */
    double mass;   /* 0 for a body that no force moves: a fixed or a driven one */
    double jolt;   /* the change of speed that contacts caused in the last step; it widens the envelope */
    Sleep sleep;
    Quat orientation; /* after all that a contact of spheres reads */
    ADDED_COLUMNS(COLUMN_MEMBER)
} Body;

/* A contact as it is remembered. The ids and the feature are its key. A record with a negative feature
   belongs to the pair as a whole, and holds what a law remembers of it. */
typedef struct CachedContact {
    TileKey tile; /* the host's */
    int32_t feature;
    int64_t host, guest;
    Vec3 impulse; /* on the host, in the world frame */
} CachedContact;

/* A wide wall can touch one body through several periodic images. All but the nearest then have an alias
   above these bits of their id, which keeps the keys of their contacts apart. */
enum { ALIAS_BIT = 56 };

static inline int64_t id_without_alias(int64_t id) {
    return id & ((INT64_C(1) << ALIAS_BIT) - 1);
}

typedef ARRAY(Body) Bodies;
typedef ARRAY(CachedContact) ContactCache;

/* All that its contacts need. */
static inline void prefetch_body(const Body *body) {
    prefetch_record(body, offsetof(Body, sleep) + sizeof body->sleep.stillness);
}

static inline Pose body_pose(const Body *body) {
    return (Pose){body->position, body->orientation};
}

static inline bool body_is_fixed(const Body *body) {
    return body->mass == 0;
}

/* The sum of the two inverse masses. */
static inline double masses_mobility(double a, double b) {
    return (a == 0 ? 0 : 1 / a) + (b == 0 ? 0 : 1 / b);
}

static inline double bodies_mobility(const Body *a, const Body *b) {
    return masses_mobility(a->mass, b->mass);
}

#define HEAVY_RATIO 100

static inline bool outweighs(const Body *heavy, const Body *light) {
    return !body_is_fixed(light) && heavy->mass >= HEAVY_RATIO * light->mass;
}

/* Whether either may outweigh the other. It is cheaper than asking twice, but also holds for a fixed body. */
static inline bool masses_are_uneven(double a, double b) {
    return greater(a, b) >= HEAVY_RATIO * lesser(a, b);
}

static inline bool body_sleeps(const Body *body) {
    return body->sleep.stillness == ASLEEP;
}

/* One that sleeps although forces could move it. */
static inline bool body_is_sleeper(const Body *body) {
    return body_sleeps(body) && !body_is_fixed(body);
}

/* Whether the step's problem takes its velocity as given. */
static inline bool body_is_held(const Body *body) {
    return body_is_fixed(body) || body_sleeps(body);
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
    return tile_compare(body->tile, other->tile) < (body->id < other->id);
}

/* For qsort. Within a rank, records are kept by tile and then by id. */
int compare_bodies(const void *a, const void *b);
int compare_cached(const void *a, const void *b);
int compare_body_ids(const void *a, const void *b);
int compare_cached_ids(const void *a, const void *b);
int compare_ids(const void *a, const void *b);

/* Drops every record that has one of those bodies. */
void cache_forget_bodies(ContactCache *cache, const int64_t *sorted_ids, size_t count);

/* A tile's part of a sorted cache. */
typedef struct CachedRun {
    size_t first, end;
} CachedRun;

CachedRun cached_in_tile(const ContactCache *cache, TileKey tile);

/* Summed over all records, this and body_hash give the hash of the state, whatever their order. */
uint64_t cached_hash(const CachedContact *cached);

/* Nor may the squares of its speeds overflow. A number times 0 is 0 only if it is finite. */
static inline bool state_is_finite(Pose pose, Twist velocity) {
    Vec3 squares = {quat_square(pose.orientation), vec3_dot(velocity.linear, velocity.linear),
                    vec3_dot(velocity.angular, velocity.angular)};
    return vec3_dot(pose.position, vec3_all(0)) + vec3_dot(squares, vec3_all(0)) == 0;
}

static inline bool body_is_finite(const Body *body) {
    return state_is_finite(body_pose(body), body->velocity);
}
