/* A body as the narrow phase sees it, and the contacts that it finds.

   A contact is a plane that two bodies may not cross. It is chosen where they are expected to meet, not where
   they are nearest now, so that a fast body neither tunnels nor hits what it would have missed. */
#pragma once

#include "geometry/shape.h"
#include "model/body.h"

typedef struct Collider {
    const Body
        *body; /* with its free velocity, which aims the normals, so that they hold still over a step */
    const Shape *shape;
    const Twist *next; /* the latest estimate of its velocity, which gives the clearance */
} Collider;

typedef struct ContactPoint {
    Vec3 normal;       /* from b to a */
    Vec3 arm_a, arm_b; /* from each body's centre to its own surface */
    double gap;        /* along the normal, at the start of the step */
    double clearance;  /* the least gap during the step, at the latest velocities */
    int32_t feature;   /* tells the points of one pair apart, from step to step */
    bool curved_wall;  /* the wall bends round the body, so holding the plane may not be enough */
    bool held;         /* whether the solver has been given it */
} ContactPoint;

static inline ContactPoint contact_point_swapped(ContactPoint point) {
    Vec3 arm = point.arm_a;
    point.arm_a = point.arm_b;
    point.arm_b = arm;
    point.normal = vec3_negated(point.normal);
    return point;
}

/* The length that a pair's tolerances are relative to. */
static inline double pair_size(Collider a, Collider b) {
    return lesser(a.body->radius, b.body->radius);
}

/* In a pair's size: the overlap up to which a face is still level with what slides past it. Only a body that
   other contacts bear can have sunk into them by as much as the removal of overlap leaves. */
#define FLUSH_WHEN_FREE 2e-4
#define FLUSH_WHEN_BORNE 6e-4
/* Over 1, so that a body which stays on a curved support does not seem to pass it. */
#define DOUBT_IN_JOLTS 1.05

static inline double pair_flush(Collider a, Collider b) {
    return (a.body->jolt + b.body->jolt > 0 ? FLUSH_WHEN_BORNE : FLUSH_WHEN_FREE) * pair_size(a, b);
}

/* How far other contacts will bend a body's free path past a fixed one, if they act as in the last step. Two
   free bodies fall alike. */
static inline double pair_doubt(Collider a, Collider b, double step) {
    return body_is_fixed(a.body) || body_is_fixed(b.body)
               ? DOUBT_IN_JOLTS * step * (a.body->jolt + b.body->jolt)
               : 0;
}

/* By how much the body is larger than its shape. */
static inline double collider_scale(Collider collider) {
    return collider.shape->type == SHAPE_PLANE ? 1 : collider.body->radius / collider.shape->enclosing;
}

/* The part of a spin that moves the body's outline. */
static inline Vec3 visible_spin(Collider collider, Vec3 spin) {
    ShapeType type = collider.shape->type;
    if (type == SHAPE_SPHERE)
        return vec3_all(0);
    if (type != SHAPE_PLANE && !shape_is_axial(collider.shape))
        return spin;
    Vec3 axis = type == SHAPE_PLANE ? vec3_direction(collider.shape->normal, vec3_axis(2)) : vec3_axis(2);
    return vec3_across(spin, quat_rotate(collider.body->orientation, axis));
}

/* For a round body, and a normal in its own frame. A plane that stands for a later or a nearby touch has an
   arm that ends beside the line where it touches. It must end on that, or the body's spin about its axis
   would seem to move the plane. */
static inline Vec3 arm_in_meridian(Quat orientation, Vec3 own_normal, Vec3 arm) {
    if (own_normal.x == 0 && own_normal.y == 0)
        return arm;
    Vec3 around = vec3_direction((Vec3){-own_normal.y, own_normal.x, 0}, vec3_axis(1));
    return vec3_across(arm, quat_rotate(orientation, around));
}

/* Whether it is a plane that does not tilt during the step, and that no contact can tilt. */
static inline bool collider_is_steady_plane(Collider collider) {
    if (collider.shape->type != SHAPE_PLANE || !body_is_fixed(collider.body))
        return false;
    return vec3_dot(collider.body->velocity.angular, collider.body->velocity.angular) == 0 &&
           vec3_dot(collider.next->angular, collider.next->angular) == 0;
}

/* The surface nearest to a point, both in the world frame. */
static inline Nearest collider_nearest(Collider collider, Vec3 point) {
    double scale = collider_scale(collider);
    Vec3 local = quat_unrotate(collider.body->orientation, vec3_sub(point, collider.body->position));
    Nearest nearest =
        shape_nearest(collider.shape, vec3_add_scaled(collider.shape->origin, 1 / scale, local));
    return (Nearest){quat_rotate(collider.body->orientation, nearest.normal), scale * nearest.distance};
}

/* How much a contact's gap opens in a step, at the latest velocities. */
static inline double contact_opening(Collider a, Collider b, const ContactPoint *point, double step) {
    return step * vec3_dot(point->normal,
                           vec3_sub(velocity_at(a.next, point->arm_a), velocity_at(b.next, point->arm_b)));
}

/* How fast it opens at the free ones. */
static inline double free_opening_rate(const Body *a, const Body *b, const ContactPoint *point) {
    return vec3_dot(point->normal, vec3_sub(velocity_at(&a->velocity, point->arm_a),
                                            velocity_at(&b->velocity, point->arm_b)));
}
