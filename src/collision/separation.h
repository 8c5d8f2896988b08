/* The signed distance between two convex pieces: by GJK while their cores are apart, and by EPA when not. */
#pragma once

#include "collision/convex.h"

/* The gap is always the one along the normal, so it never overstates the distance. */
typedef struct Separation {
    Vec3 normal; /* from b to a */
    double gap;
    Vec3 point; /* on a, where the two are nearest */
} Separation;

/* `guess` is a unit normal to start from. The search ends as soon as the gap is known to be `reach` or more,
   and the point is then not set. `size` is the length that its precision is relative to. */
Separation convex_separation(const Convex *a, const Convex *b, Vec3 guess, double reach, double size);
