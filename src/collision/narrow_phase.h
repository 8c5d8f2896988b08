/* Where two moving bodies may touch during a step.

   A contact is a plane that the bodies may not cross. It is chosen where they are expected to meet, not
   where they are nearest now, so that a fast body neither tunnels nor hits what it would have missed. */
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
} ContactPoint;

enum { MAX_CONTACT_POINTS = BOX_CORNERS };

bool narrow_phase_supports(const Shape *a, const Shape *b);

/* Returns the number of points, in order of feature; none for a pair that is not supported. */
int narrow_phase(Collider a, Collider b, double step, ContactPoint points[MAX_CONTACT_POINTS]);

/* For a curved wall: a further plane, which stops the path at the latest velocities. */
ContactPoint narrow_phase_cut(Collider a, Collider b, double step);

/* The least clearance of any point. For a pair that is not supported it is a lower bound. */
double shapes_clearance(Collider a, Collider b, double step);

static inline double spheres_clearance(Collider a, Collider b, double step) {
    Vec3 apart = vec3_sub(a.body->position, b.body->position);
    Vec3 travel = vec3_scale(step, vec3_sub(a.next->linear, b.next->linear));
    /* Without travel this is 0 / 0, which the clamp turns into 0. */
    double nearest = clamp(-vec3_dot(apart, travel) / vec3_dot(travel, travel), 0, 1);
    return vec3_length(vec3_add_scaled(apart, nearest, travel)) - (a.body->radius + b.body->radius);
}

static inline bool both_spheres(Collider a, Collider b) {
    return a.shape->type == SHAPE_SPHERE && b.shape->type == SHAPE_SPHERE;
}

static inline double pair_clearance(Collider a, Collider b, double step) {
    return both_spheres(a, b) ? spheres_clearance(a, b, step) : shapes_clearance(a, b, step);
}

/* The length that a pair's tolerances are relative to. */
static inline double pair_size(Collider a, Collider b) {
    return lesser(a.body->radius, b.body->radius);
}

/* The velocity of the material point at `arm` from the centre. */
static inline Vec3 velocity_at(const Twist *velocity, Vec3 arm) {
    return vec3_add(velocity->linear, vec3_cross(velocity->angular, arm));
}
