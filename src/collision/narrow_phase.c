#include "collision/narrow_phase.h"

#include "collision/box_reach.h"
#include "collision/sphere_path.h"

bool narrow_phase_supports(const Shape *a, const Shape *b) {
    return a->type == SHAPE_SPHERE || b->type == SHAPE_SPHERE || a->type == SHAPE_PLANE ||
           b->type == SHAPE_PLANE;
}

static int sphere_sphere(Collider a, Collider b, double step, ContactPoint *point) {
    SpherePath path = {vec3_sub(a.body->position, b.body->position),
                       vec3_scale(step, vec3_sub(a.body->velocity.linear, b.body->velocity.linear)),
                       a.body->radius};
    Approach approach = approach_convex(&(Shape){.type = SHAPE_SPHERE, .radius = b.body->radius}, path);
    *point = (ContactPoint){.normal = approach.normal,
                            .arm_a = vec3_scale(-a.body->radius, approach.normal),
                            .arm_b = vec3_scale(b.body->radius, approach.normal),
                            .gap = approach.gap,
                            .clearance = spheres_clearance(a, b, step)};
    return 1;
}

static SpherePath path_past(const Body *sphere, const Twist *velocity, const Body *other,
                            const Twist *other_velocity, double step) {
    Vec3 offset = vec3_sub(sphere->position, other->position);
    Vec3 travel = vec3_scale(step, vec3_sub(velocity->linear, velocity_at(other_velocity, offset)));
    return (SpherePath){quat_unrotate(other->orientation, offset), quat_unrotate(other->orientation, travel),
                        sphere->radius};
}

static int sphere_other(Collider sphere, Collider other, double step, ContactPoint *points) {
    Approach approaches[TUBE_APPROACHES];
    SpherePath latest = path_past(sphere.body, sphere.next, other.body, other.next, step);
    SpherePath aim = path_past(sphere.body, &sphere.body->velocity, other.body, &other.body->velocity, step);
    bool tube = other.shape->type == SHAPE_TUBE;
    int count = 1;
    if (tube)
        count = approach_tube(other.shape, aim, approaches);
    else
        approaches[0] = approach_convex(other.shape, aim);
    approaches[0].clearance =
        tube ? tube_clearance(other.shape, latest) : approach_convex(other.shape, latest).clearance;
    for (int i = 1; i < count; i++)
        approaches[i].clearance =
            approaches[i].gap + lesser(vec3_dot(approaches[i].normal, latest.travel), 0);
    Vec3 offset = vec3_sub(sphere.body->position, other.body->position);
    for (int i = 0; i < count; i++) {
        Vec3 normal = quat_rotate(other.body->orientation, approaches[i].normal);
        points[i] =
            (ContactPoint){.normal = normal,
                           .arm_a = vec3_scale(-latest.radius, normal),
                           .arm_b = vec3_add_scaled(offset, -(latest.radius + approaches[i].gap), normal),
                           .gap = approaches[i].gap,
                           .clearance = approaches[i].clearance,
                           .feature = i,
                           .curved_wall = tube && i == 0};
    }
    return count;
}

static int box_plane(Collider box, Collider plane, double step, ContactPoint *points) {
    Vec3 normal = quat_rotate(plane.body->orientation, shape_nearest(plane.shape, vec3_all(0)).normal);
    for (int corner = 0; corner < BOX_CORNERS; corner++) {
        Vec3 arm = quat_rotate(box.body->orientation, box_corner(box.shape, corner));
        Vec3 offset = vec3_add(vec3_sub(box.body->position, plane.body->position), arm);
        double gap = vec3_dot(normal, offset);
        double opening =
            step * vec3_dot(normal, vec3_sub(velocity_at(box.next, arm), velocity_at(plane.next, offset)));
        points[corner] = (ContactPoint){.normal = normal,
                                        .arm_a = arm,
                                        .arm_b = vec3_add_scaled(offset, -gap, normal),
                                        .gap = gap,
                                        .clearance = lesser(gap, gap + opening),
                                        .feature = corner};
    }
    return BOX_CORNERS;
}

int narrow_phase(Collider a, Collider b, double step, ContactPoint points[MAX_CONTACT_POINTS]) {
    if (both_spheres(a, b))
        return sphere_sphere(a, b, step, points);
    if (a.shape->type > b.shape->type) {
        int count = narrow_phase(b, a, step, points);
        for (ContactPoint *point = points; point < points + count; point++) {
            Vec3 arm = point->arm_a;
            point->arm_a = point->arm_b;
            point->arm_b = arm;
            point->normal = vec3_scale(-1, point->normal);
        }
        return count;
    }
    if (a.shape->type == SHAPE_SPHERE)
        return sphere_other(a, b, step, points);
    return a.shape->type == SHAPE_BOX && b.shape->type == SHAPE_PLANE ? box_plane(a, b, step, points) : 0;
}

double shapes_clearance(Collider a, Collider b, double step) {
    if (!narrow_phase_supports(a.shape, b.shape))
        return a.shape->type == SHAPE_BOX ? box_reach_clearance(a, b, step) : box_reach_clearance(b, a, step);
    ContactPoint points[MAX_CONTACT_POINTS];
    double least = INFINITY;
    for (int i = narrow_phase(a, b, step, points); i-- > 0;)
        least = lesser(least, points[i].clearance);
    return least;
}

ContactPoint narrow_phase_cut(Collider a, Collider b, double step) {
    Body aimed[] = {*a.body, *b.body};
    aimed[0].velocity = *a.next;
    aimed[1].velocity = *b.next;
    ContactPoint points[MAX_CONTACT_POINTS] = {0};
    narrow_phase((Collider){&aimed[0], a.shape, a.next}, (Collider){&aimed[1], b.shape, b.next}, step,
                 points);
    return points[0];
}
