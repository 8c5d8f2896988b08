/* What GJK and EPA share: simplices of points of a - b, where a and b are the cores of two pieces. */
#pragma once

#include "collision/convex.h"

/* In sizes. It bounds the error of a distance, and its root that of a normal between curved surfaces. */
#define PRECISION 1e-10

typedef struct Difference {
    Vec3 at, on_a;
} Difference;

typedef struct Simplex {
    int count;
    Difference corners[4];
} Simplex;

/* A search for the normal with the greatest gap between the cores. */
typedef struct Probe {
    const Convex *a, *b;
    double reach, size;
    Separation best;
    double
        at_most; /* what no gap can exceed. Rounding or a limit of steps may leave it far above the best. */
} Probe;

/* The point of a - b that lies least far along a unit normal. Notes that normal if it is the best so far. */
static inline Difference probe_along(Probe *probe, Vec3 normal) {
    Vec3 on_a = convex_core_support(probe->a, vec3_negated(normal));
    Vec3 at = vec3_sub(on_a, convex_core_support(probe->b, normal));
    if (vec3_dot(at, normal) > probe->best.gap) {
        probe->best.normal = normal;
        probe->best.gap = vec3_dot(at, normal);
    }
    return (Difference){at, on_a};
}

/* The point nearest to the origin. The simplex shrinks to the corners that span it, and keeps four only if it
   holds the origin. */
Difference simplex_nearest(Simplex *simplex);

/* The whole search, from a unit normal. */
void probe_distance(Probe *probe, Vec3 guess);

/* Finishes the probe, from a simplex that holds the origin or nearly so. */
void probe_depth(Probe *probe, Simplex simplex);
