/* Finds the pairs of bodies that may touch during a step, each in the tile of its host. */
#pragma once

#include "collision/box_tree.h"
#include "collision/orbs.h"
#include "collision/shaped_pair.h"
#include "collision/sphere_pair.h"
#include "contact/mesh_slabs.h"
#include "contact/wall_images.h"

typedef struct Pair {
    int32_t host, guest;
    /* In the search's unit: about, and at most, the least gap along the paths that were searched, for a
       sphere with a sphere or a steady plane. For other pairs it is minus infinity. */
    float clearance;
    /* Likewise, on those paths, for two spherical particles. For other pairs it is 0. */
    float envelope;
} Pair;

static inline bool pair_is_of_grains(Pair pair) {
    return pair.envelope > 0;
}

/* What its orb does not tell of a body. */
typedef struct Ball {
    double radius;
    int64_t id;
    int32_t index, order; /* in the domain; and for the choice of the host between like sizes */
    int32_t cover;        /* of a named mesh, or NO_COVER */
    bool is_plain;        /* whether the orb alone decides that a pair is near */
    bool is_sphere;
    bool is_grain;  /* a spherical particle */
    bool is_common; /* a plain one that moves and is awake, in a search of those that are */
    float jolted;   /* in the search's unit: the travel that its last jolt would cause */
} Ball;

enum { NO_COVER = -1 };

/* The slabs around a mesh in the tile in hand, and the most that its surface moves there beyond its centre.
 */
typedef struct MeshCover {
    size_t first, count;
    double turning;
} MeshCover;

/* A plane or a tube that is near the tile in hand. */
typedef struct Wall {
    int32_t body;
    bool is_steady_plane; /* one that nothing turns; only that has a normal and a point */
    Vec3 normal, point;
} Wall;

typedef ARRAY(Pair) Pairs;
typedef ARRAY(size_t) Starts;

typedef struct Search {
    const Scene *scene;
    const Controls *controls;
    Domain *domain;
    Motions motions;   /* parallel to the bodies */
    SweptBounds swept; /* likewise */
    Halo halo;
    Repetitions repetitions;
    Pairs pairs; /* by tile, then by the ids of host and guest, whatever the ranks */
    Starts tile_start;
    double unit;               /* of the lengths that it keeps in single precision */
    double fastest_travel;     /* of any body on any rank, as it was searched */
    bool lists_dormant;        /* whether these are the pairs in which both sleep, or all the others */
    ARRAY(Vec3) ghost_travels; /* as they were searched; an image's is not what its owner has planned */
    Doubles detours;           /* by body: by how much the latest velocities end off the searched paths */

    BoxTree global_tree; /* of the solid ones. Its order lasts from search to search, and reaches no result */

    /* Scratch space. */
    Indices solid_globals; /* with their images */
    Indices open_globals;  /* planes and tubes, whose boxes would hold nearly everything */
    Indices near_globals;
    BroadPhase broad_phase;
    ARRAY(MeshCover) covers;
    Slabs slabs;
    Sieve sieve;
    ARRAY(Ball) balls;
    ARRAY(Orb) orbs;
    OrbFrame frame;
    ARRAY(OrbSlab) orb_slabs;
    ARRAY(Wall) walls;
    Couples overlaps, candidates;
    ARRAY(NearOrbs) near_orbs;
    Indices wide_meshes; /* among the balls */
    Pairs wall_pairs;    /* with those too; their hosts are places among the balls */
    size_t paired_walls; /* how many of those are among the pairs by now */
    ARRAY(size_t) host_start;
    Indices passers;
    ARRAY(int64_t) guest_ids;
} Search;

static inline Vec3 search_travel(const Search *search, size_t body) {
    size_t owned = search->domain->owned_end;
    return *(body < owned ? &search->motions.at[body].planned : &search->ghost_travels.at[body - owned]);
}

static inline bool search_wants(const Search *search, bool host_sleeps, bool guest_sleeps) {
    return (host_sleeps && guest_sleeps) == search->lists_dormant;
}

/* From the motion's `next`, with `margin` to spare. Returns all that the bounds then sweep. */
static inline Bounds plan_path(Motion *motion, Bounds now, double step, double margin) {
    now = (Bounds){vec3_sub(now.low, vec3_all(margin)), vec3_add(now.high, vec3_all(margin))};
    Vec3 travel = motion->planned = vec3_scale(step, motion->next.linear);
    motion->margin = margin;
    return bounds_union(now, (Bounds){vec3_add(now.low, travel), vec3_add(now.high, travel)});
}

/* The same for an owned or global body. */
static inline void search_plan(Search *search, size_t body, double step, double margin) {
    array_resize(&search->swept, search->motions.count);
    search->swept.at[body] =
        plan_path(&search->motions.at[body],
                  scene_body_bounds(search->scene, &search->domain->bodies.at[body]), step, margin);
}

/* Whether a host and a guest of any shapes come within their margins, and may touch at all; and whether a
   plane or a tube comes within its margin of the bounds. */
bool pair_is_near(const Search *search, int32_t host, int32_t guest, double step);
bool wall_is_near(const Search *search, int32_t wall, const Bounds *bounds, double step);

/* Whether every tile has a body that is awake, so that none will be idle in the next step. What is written
   for each body in this one need then not last. */
bool search_has_no_rest(const Search *search);

void search_free(Search *search);

/* Call it when the motions have new velocities. */
void search_measure_detours(Search *search, double step);

/* A lower bound on a pair's clearance at the latest velocities, which needs no look at its bodies. */
static inline double search_least_clearance(const Search *search, Pair pair) {
    return search->unit * (double)pair.clearance - search->detours.at[pair.host] -
           search->detours.at[pair.guest];
}

/* Once the bodies have moved: the image of a pair's guest that its host meets. */
static inline Body search_guest_near(const Search *search, const Body *guest, const Body *host) {
    return image_near(&search->repetitions, &search->domain->cell, guest, host->position);
}

static inline Collider search_collider(const Search *search, int32_t index) {
    const Body *body = &search->domain->bodies.at[index];
    return (Collider){body, scene_shape(search->scene, body->entry), &search->motions.at[index].next};
}

/* How far a body's surface moves by turning, where that takes it out of its bounds. */
static inline double search_turning_travel(const Search *search, size_t body, double step) {
    if (!scene_entry_is_named(search->scene, search->domain->bodies.at[body].entry))
        return 0;
    Collider self = search_collider(search, (int32_t)body);
    return self.shape->type == SHAPE_PLANE
               ? 0
               : step * self.body->radius * vec3_length(visible_spin(self, self.next->angular));
}
