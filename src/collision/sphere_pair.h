/* The contacts of a sphere with a sphere, box, cylinder, capsule, plane or tube, in closed form. */
#pragma once

#include "collision/collider.h"
#include "collision/sphere_path.h"

enum { MOST_SPHERE_POINTS = TUBE_APPROACHES };

static inline bool both_spheres(Collider a, Collider b) {
    return a.shape->type == SHAPE_SPHERE && b.shape->type == SHAPE_SPHERE;
}

/* Whether the functions here apply. They take the path as straight, so the other shape must turn slowly. */
bool is_sphere_pair(Collider a, Collider b, double step);

/* By how much that turning bends the path at the latest velocities, which an impact may have changed. */
double sphere_pair_bend(Collider a, Collider b, double step);

/* Returns the number of points, in order of feature. */
int sphere_pair_contacts(Collider a, Collider b, double step, ContactPoint points[MOST_SPHERE_POINTS]);

/* For a curved wall: a further plane, which stops the path at the latest velocities. */
ContactPoint sphere_pair_cut(Collider a, Collider b, double step);

/* The least clearance of any point. */
double sphere_pair_clearance(Collider a, Collider b, double step);

/* From the origin, of a point that moves from `apart` by `travel`. */
static inline double least_square_distance(Vec3 apart, Vec3 travel) {
    /* Without travel this is 0 / 0, which the clamp turns into 0. */
    double nearest = clamp(-vec3_dot(apart, travel) / vec3_dot(travel, travel), 0, 1);
    Vec3 closest = vec3_add_scaled(apart, nearest, travel);
    return vec3_dot(closest, closest);
}

/* Between the enclosing spheres, as they lie. */
static inline double spheres_gap(Collider a, Collider b) {
    return vec3_length(vec3_sub(a.body->position, b.body->position)) - (a.body->radius + b.body->radius);
}

static inline double spheres_clearance(Collider a, Collider b, double step) {
    return sqrt(least_square_distance(vec3_sub(a.body->position, b.body->position),
                                      vec3_scale(step, vec3_sub(a.next->linear, b.next->linear)))) -
           (a.body->radius + b.body->radius);
}

/* The one point of two spheres. Member by member, because a compound literal of this size is first cleared by
   a slow string instruction. */
static inline void spheres_point(ContactPoint *point, double radius_a, double radius_b, Approach approach) {
    point->normal = approach.normal;
    point->arm_a = vec3_scale(-radius_a, approach.normal);
    point->arm_b = vec3_scale(radius_b, approach.normal);
    point->gap = approach.gap;
    point->clearance = approach.clearance;
    point->feature = 0;
    point->curved_wall = point->held = false;
}
