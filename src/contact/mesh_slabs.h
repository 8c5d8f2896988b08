/* A mesh's box holds whole beds that are nowhere near its triangles. So each tile covers its own part of the
   mesh with a few slabs, and pairs it only with the particles that may enter one. */
#pragma once

#include "collision/collider.h"

/* The points whose distance along the normal lies in a range. */
typedef struct Slab {
    Vec3 normal;
    double low, high;
} Slab;

typedef ARRAY(Slab) Slabs;

/* Appends slabs, in the world frame, that hold all of the body within `bounds`. None is much thicker than
   `thin` unless it must be. Returns false, with none appended, if the shape is not made of triangles alone or
   would need too many. */
bool slabs_cover(Slabs *slabs, Collider mesh, Bounds bounds, double thin);

static inline bool slabs_are_near(const Slab *slabs, size_t count, Vec3 point, double distance) {
    for (const Slab *slab = slabs; slab < slabs + count; slab++) {
        double along = vec3_dot(slab->normal, point);
        if (along > slab->low - distance && along < slab->high + distance)
            return true;
    }
    return false;
}
