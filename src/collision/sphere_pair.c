#include "collision/sphere_pair.h"

#include <assert.h>

/* In radii of the sphere: how far the other body's turning may bend its path. */
#define STRAIGHT_ENOUGH 1e-3

/* About how far the other's turning takes the sphere from its straight path, as the other sees it. */
static double bend_of(Collider sphere, const Twist *own, Collider other, const Twist *velocity, double step) {
    if (vec3_dot(velocity->angular, velocity->angular) == 0)
        return 0;
    double turn = step * vec3_length(visible_spin(other, velocity->angular));
    double travel = step * vec3_length(vec3_sub(own->linear, velocity->linear));
    return turn * (turn * vec3_length(vec3_sub(sphere.body->position, other.body->position)) / 2 + travel);
}

bool is_sphere_pair(Collider a, Collider b, double step) {
    if (a.shape->type != SHAPE_SPHERE)
        return b.shape->type == SHAPE_SPHERE && is_sphere_pair(b, a, step);
    return shape_has_nearest(b.shape) &&
           bend_of(a, &a.body->velocity, b, &b.body->velocity, step) < STRAIGHT_ENOUGH * a.body->radius;
}

double sphere_pair_bend(Collider a, Collider b, double step) {
    return a.shape->type == SHAPE_SPHERE ? bend_of(a, a.next, b, b.next, step)
                                         : bend_of(b, b.next, a, a.next, step);
}

static int sphere_sphere(Collider a, Collider b, double step, ContactPoint *point) {
    SpherePath path = {vec3_sub(a.body->position, b.body->position),
                       vec3_scale(step, vec3_sub(a.body->velocity.linear, b.body->velocity.linear)),
                       a.body->radius};
    Approach approach = approach_sphere(b.body->radius, path);
    approach.clearance = spheres_clearance(a, b, step);
    spheres_point(point, a.body->radius, b.body->radius, approach);
    return 1;
}

/* Most walls are of this kind, and need no path. */
static int sphere_steady_plane(Collider sphere, Collider plane, double step, ContactPoint *point) {
    Nearest nearest = collider_nearest(plane, sphere.body->position);
    double gap = nearest.distance - sphere.body->radius,
           opening = step * vec3_dot(nearest.normal, vec3_sub(sphere.next->linear, plane.next->linear));
    *point = (ContactPoint){.normal = nearest.normal,
                            .arm_a = vec3_scale(-sphere.body->radius, nearest.normal),
                            .arm_b = vec3_add_scaled(vec3_sub(sphere.body->position, plane.body->position),
                                                     -nearest.distance, nearest.normal),
                            .gap = gap,
                            .clearance = gap + lesser(opening, 0)};
    return 1;
}

/* In the frame and the units of the other's shape. */
static SpherePath path_past(const Body *sphere, const Twist *velocity, Collider other, Twist other_velocity,
                            double step) {
    double shrink = 1 / collider_scale(other);
    Vec3 offset = vec3_sub(sphere->position, other.body->position);
    other_velocity.angular = visible_spin(other, other_velocity.angular);
    Vec3 travel = vec3_scale(step * shrink, vec3_sub(velocity->linear, velocity_at(&other_velocity, offset)));
    return (SpherePath){
        vec3_add_scaled(other.shape->origin, shrink, quat_unrotate(other.body->orientation, offset)),
        quat_unrotate(other.body->orientation, travel), shrink * sphere->radius};
}

static int sphere_other(Collider sphere, Collider other, double step, ContactPoint *points) {
    Approach approaches[TUBE_APPROACHES];
    SpherePath latest = path_past(sphere.body, sphere.next, other, *other.next, step);
    SpherePath aim = path_past(sphere.body, &sphere.body->velocity, other, other.body->velocity, step);
    bool tube = other.shape->type == SHAPE_TUBE;
    int count = 1;
    if (tube)
        count = approach_tube(other.shape, aim, approaches);
    else
        approaches[0] = approach_convex(other.shape, aim);
    double radius = sphere.body->radius, scale = collider_scale(other), clearance = approaches[0].clearance;
    approaches[0] = approach_when_borne(other.shape, aim, approaches[0], pair_flush(sphere, other) / scale,
                                        pair_doubt(sphere, other, step) / scale);
    approaches[0].clearance = clearance;
    if (vec3_length(vec3_sub(latest.travel, aim.travel)) > 0)
        approaches[0].clearance =
            tube ? tube_clearance(other.shape, latest) : approach_convex(other.shape, latest).clearance;
    for (int i = 1; i < count; i++)
        approaches[i].clearance =
            approaches[i].gap + lesser(vec3_dot(approaches[i].normal, latest.travel), 0);

    Vec3 offset = vec3_sub(sphere.body->position, other.body->position);
    for (int i = 0; i < count; i++) {
        Vec3 normal = quat_rotate(other.body->orientation, approaches[i].normal),
             foot = vec3_add_scaled(offset, -(radius + scale * approaches[i].gap), normal);
        points[i] =
            (ContactPoint){.normal = normal,
                           .arm_a = vec3_scale(-radius, normal),
                           .arm_b = shape_is_axial(other.shape)
                                        ? arm_in_meridian(other.body->orientation, approaches[i].normal, foot)
                                        : foot,
                           .gap = scale * approaches[i].gap,
                           .clearance = scale * approaches[i].clearance,
                           .feature = i,
                           .curved_wall = tube && i == 0};
    }
    return count;
}

int sphere_pair_contacts(Collider a, Collider b, double step, ContactPoint points[MOST_SPHERE_POINTS]) {
    if (both_spheres(a, b))
        return sphere_sphere(a, b, step, points);
    if (collider_is_steady_plane(b))
        return sphere_steady_plane(a, b, step, points);
    if (a.shape->type == SHAPE_SPHERE)
        return sphere_other(a, b, step, points);
    int count = sphere_other(b, a, step, points);
    assert(count <= MOST_SPHERE_POINTS);
    for (int i = 0; i < count; i++)
        points[i] = contact_point_swapped(points[i]);
    return count;
}

double sphere_pair_clearance(Collider a, Collider b, double step) {
    ContactPoint points[MOST_SPHERE_POINTS];
    double least = INFINITY;
    for (int i = sphere_pair_contacts(a, b, step, points); i-- > 0;)
        least = lesser(least, points[i].clearance);
    return least;
}

ContactPoint sphere_pair_cut(Collider a, Collider b, double step) {
    Body aimed[] = {*a.body, *b.body};
    aimed[0].velocity = *a.next;
    aimed[1].velocity = *b.next;
    ContactPoint points[MOST_SPHERE_POINTS] = {0};
    sphere_pair_contacts((Collider){&aimed[0], a.shape, a.next}, (Collider){&aimed[1], b.shape, b.next}, step,
                         points);
    return points[0];
}
