/* How the smaller body of a pair stands to the larger. Their gap changes by no more than its points move. */
#pragma once

#include "collision/collider.h"

typedef struct Stance {
    Pose pose;       /* in the larger body's frame */
    double radii[2]; /* the smaller first */
} Stance;

static inline void stance_take(Stance *stance, const Body *one, const Body *other) {
    const Body *both[] = {one, other}, *smaller = both[other->radius < one->radius],
               *larger = both[other->radius >= one->radius];
    stance->pose.position = pose_localise(body_pose(larger), smaller->position);
    stance->pose.orientation = quat_multiply(quat_inverse(larger->orientation), smaller->orientation);
    stance->radii[0] = smaller->radius;
    stance->radii[1] = larger->radius;
}

/* At least how far any point of the smaller body's outline has moved against the larger, since `then`. */
static inline double stance_shift(const Stance *then, Collider one, Collider other) {
    Stance now;
    stance_take(&now, one.body, other.body);
    if (now.radii[0] != then->radii[0] || now.radii[1] != then->radii[1])
        return INFINITY;
    Quat from = then->pose.orientation, to = now.pose.orientation;
    const Shape *shapes[] = {one.shape, other.shape};
    double lever = shapes[other.body->radius < one.body->radius]->type == SHAPE_SPHERE ? 0 : now.radii[0];
    return vec3_length(vec3_sub(now.pose.position, then->pose.position)) +
           2 * lever * quat_length((Quat){to.w - from.w, to.x - from.x, to.y - from.y, to.z - from.z});
}
