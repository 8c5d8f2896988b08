/* Walls and tools as polygons, for pictures. */
#pragma once

#include "base/memory.h"
#include "geometry/shape.h"

/* Each polygon has its own corners, which follow those of the one before. */
typedef struct Outline {
    ARRAY(Vec3) corners;
    ARRAY(size_t) ends;
} Outline;

/* The points x with normal . (x - point) >= 0. */
typedef struct HalfSpace {
    Vec3 point, normal;
} HalfSpace;

/* Appends a box or a tube. */
void outline_add_shape(Outline *outline, const Shape *shape, Vec3 position, Quat orientation);

/* Appends the part of a plane that lies within `view` and within all the `limits`. */
void outline_add_plane(Outline *outline, HalfSpace plane, Bounds view, const HalfSpace *limits,
                       size_t limit_count);

void outline_free(Outline *outline);
