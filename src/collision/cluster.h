/* A small clump as it lies and moves, or a sphere. Its spheres, or *beads*, each take a straight path through
   the step. Two beads of different bodies are a *couple*. */
#pragma once

#include "collision/collider.h"
#include "collision/sphere_path.h"
#include "geometry/pieces.h"

/* Of more, too few touch anything for it to pay to place and keep them all. */
enum { MOST_CLUSTERED_BEADS = 64 };

/* In radii of the thinnest bead: how far turning may bend the beads' paths, for them to count as straight. An
   arc strays from its chord by a quarter of that. */
#define GENTLE_SAG 0.08

/* In sizes. A gap up to this costs next to nothing more to know, and spares later looks at the pair. */
#define LEAST_LOOK 0.01

/* Beads lie in groups, so that one vector instruction takes several. A cluster's last may have spare places.
 */
enum { BEADS_IN_GROUP = 4 };

typedef struct BeadGroup {
    double x[BEADS_IN_GROUP], y[BEADS_IN_GROUP], z[BEADS_IN_GROUP]; /* from their body's centre */
    double radius[BEADS_IN_GROUP];
    Vec3 travel[BEADS_IN_GROUP];
} BeadGroup;

typedef ARRAY(BeadGroup) BeadGroups;

static inline Bead bead_at(const BeadGroup *groups, uint32_t place) {
    const BeadGroup *own = &groups[place / BEADS_IN_GROUP];
    uint32_t i = place % BEADS_IN_GROUP;
    return (Bead){{own->x[i], own->y[i], own->z[i]}, own->radius[i]};
}

typedef struct Cluster {
    uint32_t first_group, count; /* the second of its beads */
    double thinnest, radius;     /* of a bead, and of the ball around all */
    Vec3 centre, travel;
    double arc, sag; /* the most by which turning moves a bead, and bends its path away from the tangent */
} Cluster;

static inline bool shape_is_cluster(const Shape *shape) {
    return shape_is_clump(shape) && clump_bead_count(shape) <= MOST_CLUSTERED_BEADS;
}

/* Appends its beads. They travel along their tangents at the free velocity, as a contact's row takes them. */
Cluster cluster_of(Collider body, double step, BeadGroups *groups);

/* Sends them along the chords of their true paths instead, at the latest velocity. */
void cluster_follow_chords(Cluster *cluster, Collider body, double step, BeadGroup *groups);

static inline bool clusters_turn_gently(const Cluster *a, const Cluster *b) {
    return a->sag + b->sag <= GENTLE_SAG * lesser(a->thinnest, b->thinnest);
}

/* The most by which a couple's gap can change. */
static inline double clusters_travel(const Cluster *a, const Cluster *b) {
    return vec3_length(vec3_sub(a->travel, b->travel)) + a->arc + b->arc;
}

/* One of a's beads, with some of b's. */
typedef struct Partners {
    uint64_t set;   /* of their places, as bits */
    uint32_t place; /* of a's */
    uint32_t pair;  /* the caller's */
} Partners;

typedef ARRAY(Partners) PartnerList;

/* Appends the couples whose gap is below `reach`, which is not negative. Returns how many. */
size_t clusters_list_couples(const Cluster *a, const Cluster *b, const BeadGroup *groups, double reach,
                             uint32_t pair, PartnerList *near);

/* Each turn has the couples that are left, and stands for the first of them. */
#define FOR_COUPLES(couple, list)                                                                      \
    for (const Partners *listed = (list)->at, *last = listed + (list)->count; listed < last; listed++) \
        for (Partners(couple) = *listed; (couple).set; (couple).set &= (couple).set - 1)

/* A couple's beads, and the path of a's as seen from b's. */
typedef struct CouplePath {
    Bead of_a, of_b;
    SpherePath path;
} CouplePath;

static inline CouplePath couple_path(const Cluster *a, const Cluster *b, const BeadGroup *groups,
                                     Partners couple) {
    uint32_t i = BEADS_IN_GROUP * a->first_group + couple.place,
             k = BEADS_IN_GROUP * b->first_group + (uint32_t)__builtin_ctzll(couple.set);
    Bead of_a = bead_at(groups, i), of_b = bead_at(groups, k);
    return (CouplePath){of_a,
                        of_b,
                        {vec3_sub(vec3_add(vec3_sub(a->centre, b->centre), of_a.centre), of_b.centre),
                         vec3_sub(groups[i / BEADS_IN_GROUP].travel[i % BEADS_IN_GROUP],
                                  groups[k / BEADS_IN_GROUP].travel[k % BEADS_IN_GROUP]),
                         of_a.radius}};
}
