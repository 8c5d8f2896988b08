/* A sphere that travels in a straight line past a shape, seen in the shape's own frame. */
#pragma once

#include "geometry/shape.h"

typedef struct SpherePath {
    Vec3 start, travel;
    double radius;
} SpherePath;

/* The plane that the sphere should not cross. */
typedef struct Approach {
    Vec3 normal;
    double gap; /* from the sphere at its start */
    double clearance;
} Approach;

enum { TUBE_APPROACHES = 4 };

/* In radii of the sphere. */
#define TOUCHING_GAP 0.01 /* a gap so small that the normal turns little before the touch */
#define SHORT_TRAVEL 0.05 /* a path so short that it does */
#define SMALL_SAG 0.02    /* of a surface from its tangent plane, over how far the path crosses that */

static inline Vec3 centre_at(SpherePath path, double time) {
    return vec3_add_scaled(path.start, time, path.travel);
}

/* The tangent plane of `nearest`, which was found from the centre at `time`. */
static inline Approach plane_of(Nearest nearest, SpherePath path, double time) {
    double opening = vec3_dot(nearest.normal, path.travel);
    double gap = nearest.distance - path.radius - time * opening;
    return (Approach){nearest.normal, gap, lesser(gap, gap + opening)};
}

/* A path that only just crosses the plane at the start may yet clear the surface, which curves away. */
static inline bool start_will_do(Approach now, SpherePath path) {
    double short_travel = SHORT_TRAVEL * path.radius, square = vec3_dot(path.travel, path.travel);
    bool turns_little = (now.gap <= TOUCHING_GAP * path.radius) | (square < short_travel * short_travel);
    bool is_sure = (now.clearance >= 0) | (square < -SMALL_SAG * path.radius * now.clearance);
    return (now.gap <= 0) | (now.clearance == now.gap) | (turns_little & is_sure);
}

static inline Nearest ball_nearest(double radius, Vec3 point) {
    return (Nearest){vec3_direction(point, vec3_axis(2)), vec3_length(point) - radius};
}

/* The plane at the first touch or, if there is none, at the closest pass. */
Approach approach_convex(const Shape *shape, SpherePath path);

/* The free path of a sphere that rolls on something else leads into that support, and so into whatever is
   about level with it. If `first`, the plane at the first touch, is such a one, this gives a plane that lets
   the sphere roll on. `flush` and `doubt` are a pair's. */
Approach approach_when_borne(const Shape *shape, SpherePath path, Approach first, double flush, double doubt);

/* The same as approach_convex for a sphere at the origin. The first is for a path that is clear at its start,
 * and closing: the time of its first touch is a root, and that of the closest pass the root of its
 * derivative. */
static inline Approach approach_sphere_ahead(double radius, SpherePath path) {
    double reach = radius + path.radius, closing = -vec3_dot(path.start, path.travel),
           square = vec3_dot(path.travel, path.travel);
    double outside = vec3_dot(path.start, path.start) - reach * reach,
           discriminant = closing * closing - square * outside;
    double time = lesser(discriminant > 0 ? outside / (closing + sqrt(discriminant)) : closing / square, 1);
    return plane_of(ball_nearest(radius, centre_at(path, time)), path, time);
}

static inline Approach approach_sphere(double radius, SpherePath path) {
    Approach now = plane_of(ball_nearest(radius, path.start), path, 0);
    return start_will_do(now, path) ? now : approach_sphere_ahead(radius, path);
}

/* Returns the count: one, or four where the tube surrounds the sphere closely enough to touch in a ring. */
int approach_tube(const Shape *tube, SpherePath path, Approach approaches[TUBE_APPROACHES]);

/* The least gap along the path. */
double tube_clearance(const Shape *tube, SpherePath path);
