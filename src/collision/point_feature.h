/* The feature of a contact point is its place on the smaller body, unless it is a vertex on a plane. So the
   nearest feature of the last step is the same contact, however the pieces that gave it have changed. */
#pragma once

#include "collision/collider.h"

enum { PLACE_BITS = 10, PLACE_MIDDLE = 1 << (PLACE_BITS - 1), PLACED = 1 << 3 * PLACE_BITS };

/* For the point at `arm` from the centre of that body, which has this orientation by then. */
static inline int32_t feature_at(Collider smaller, Quat orientation, Vec3 arm) {
    Quat frame = smaller.shape->type == SHAPE_SPHERE ? QUAT_IDENTITY : orientation;
    Vec3 place = vec3_scale(1 / smaller.body->radius, quat_unrotate(frame, arm));
    int32_t feature = PLACED;
    for (int axis = 0; axis < 3; axis++)
        feature +=
            (PLACE_MIDDLE + (int32_t)rint((PLACE_MIDDLE - 2) * clamp(vec3_component(place, axis), -1, 1)))
            << PLACE_BITS * axis;
    return feature;
}

/* The square of the distance, in radii, and infinite for other features that differ. */
static inline double feature_distance(int32_t first, int32_t second) {
    if (first < PLACED || second < PLACED)
        return first == second ? 0 : INFINITY;
    double squares = 0;
    for (int axis = 0; axis < 3; axis++, first >>= PLACE_BITS, second >>= PLACE_BITS) {
        double apart = (double)(first % (1 << PLACE_BITS) - second % (1 << PLACE_BITS)) / PLACE_MIDDLE;
        squares += apart * apart;
    }
    return squares;
}

/* Which is the smaller, between bodies that are no walls. Without branches, because it is unpredictable. */
static inline bool bears_features(const Body *one, const Body *other) {
    return (one->radius < other->radius) | ((one->radius == other->radius) & (one->id < other->id));
}
