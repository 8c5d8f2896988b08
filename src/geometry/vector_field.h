/* Vectors at the points of a regular grid. */
#pragma once

#include <stdint.h>

#include "base/vec3.h"

typedef struct VectorField {
    Bounds bounds;       /* where it holds. It does so anywhere along an axis that has no extent */
    Vec3 first, spacing; /* of its points */
    int64_t counts[3];
    Vec3 *values; /* with x running fastest; null for no field */
    double longest;
} VectorField;

bool field_holds(const VectorField *field, Vec3 point);

/* Linear between its points, and level beyond them. */
Vec3 field_at(const VectorField *field, Vec3 point);

/* The cell of a grid that a place lies in, which is given in spacings. */
typedef struct GridPlace {
    int64_t low[3];
    Vec3 share;
} GridPlace;

static inline GridPlace grid_place(Vec3 place) {
    Vec3 low = {floor(place.x), floor(place.y), floor(place.z)};
    return (GridPlace){{(int64_t)low.x, (int64_t)low.y, (int64_t)low.z}, vec3_sub(place, low)};
}

/* Of one of the cell's corners, which has a bit for each axis. */
static inline double grid_weight(const GridPlace *place, int corner) {
    Vec3 share = place->share;
    return (corner & 1 ? share.x : 1 - share.x) * (corner & 2 ? share.y : 1 - share.y) *
           (corner & 4 ? share.z : 1 - share.z);
}
