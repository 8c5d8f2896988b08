/* The signed distance between two polytopes, from their closest features. Those change little from one query
   to the next, and to check them costs a small share of a search. */
#pragma once

#include "collision/convex.h"

typedef enum ElementKind {
    ELEMENT_NONE,
    ELEMENT_VERTEX,
    ELEMENT_EDGE,
    ELEMENT_FACE,
    ELEMENT_TIED /* several were about as close, as on parallel faces. They tend to stay so, and a walk is
                    wasted. */
} ElementKind;

/* A feature of a, and one of b. An edge goes by either of its spokes. */
typedef struct Closest {
    uint16_t index[2];
    uint8_t kind[2];
} Closest;

/* A spoke's index must fit a Closest, and a polytope has fewer than six for each vertex. */
enum { MOST_FEATURED_VERTICES = UINT16_MAX / 6 };

/* All the sides of a prism or a cone can be about as close, and to try them in pairs would take too long even
   for a rare case. */
enum { MOST_FEATURED_SPOKES = 128 };

/* Only features with exact vertices count, and a walk that ends at others is wasted. */
static inline bool shape_has_features(const Shape *shape) {
    const Polytope *polytope = &shape->polytope;
    return 2 * polytope->exact_vertices > polytope->vertices.count &&
           polytope->vertices.count <= MOST_FEATURED_VERTICES &&
           polytope->most_spokes <= MOST_FEATURED_SPOKES;
}

/* In sizes: the radius up to which rounding stays far below the margins of features. */
#define LARGEST_FEATURED 1e4

/* For two solids that have features. `kept` says where to look first, and is left at the closest features. It
   may hold anything, and changes no bit of the result. */
Separation closest_separation(const Convex *a, const Convex *b, Vec3 guess, double size, Closest *kept);
