/* The faces of a polytope that have a point before them, or at most `slack` behind. */
#pragma once

#include "geometry/polytope.h"

typedef struct Viewpoint {
    Vec3 point;
    Vec3 outward; /* a unit normal of the polytope, about where it is nearest to the point */
    double slack;
} Viewpoint;

enum { MOST_FRONTS = 64 };

typedef struct Fronts {
    int count;
    int32_t faces[MOST_FRONTS];
} Fronts;

/* As many as fit. `first` is 0, or what the last call returned; the count of faces says that none is left. */
size_t polytope_fronts(const Polytope *polytope, const Viewpoint *view, size_t first, Fronts *fronts);

/* Whether each of those faces is known, without a look at them, to have at least this cosine with `outward`.
 */
bool fronts_are_gentle(const Polytope *polytope, const Viewpoint *view, double cosine);
