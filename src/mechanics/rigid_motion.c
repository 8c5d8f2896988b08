#include "mechanics/rigid_motion.h"

#include <float.h>

enum { NEWTON_LIMIT = 30, SUBSTEP_LIMIT = 1000 };

static Vec3 solve_columns(const Vec3 column[3], Vec3 right) {
    Vec3 rows[3] = {vec3_cross(column[1], column[2]), vec3_cross(column[2], column[0]),
                    vec3_cross(column[0], column[1])};
    return vec3_scale(1 / vec3_dot(column[0], rows[0]),
                      (Vec3){vec3_dot(rows[0], right), vec3_dot(rows[1], right), vec3_dot(rows[2], right)});
}

/* Euler's equations by the implicit midpoint rule, which keeps the energy and the size of the angular
   momentum. An explicit step would gain energy, and a backward one would damp tumbling. */
static Vec3 midpoint_spin(Vec3 spin, Vec3 inertia, double step) {
    Vec3 middle = spin;
    for (int iteration = 0; iteration < NEWTON_LIMIT; iteration++) {
        Vec3 momentum = vec3_times(inertia, middle);
        Vec3 defect = vec3_add_scaled(vec3_times(inertia, vec3_sub(middle, spin)), step / 2,
                                      vec3_cross(middle, momentum));
        Vec3 jacobian[3];
        for (int axis = 0; axis < 3; axis++) {
            Vec3 moment = vec3_times(inertia, vec3_axis(axis));
            jacobian[axis] =
                vec3_add_scaled(moment, step / 2,
                                vec3_add(vec3_cross(vec3_axis(axis), momentum), vec3_cross(middle, moment)));
        }
        Vec3 correction = solve_columns(jacobian, defect);
        middle = vec3_sub(middle, correction);
        if (vec3_length(correction) <= DBL_EPSILON * vec3_length(spin))
            break;
    }
    return vec3_sub(vec3_scale(2, middle), spin);
}

void body_move_freely(Body *body, const Shape *shape, Vec3 gravity, double step) {
    if (body_is_fixed(body))
        return;
    body->velocity.linear = vec3_add_scaled(body->velocity.linear, step, gravity);
    if (shape->type == SHAPE_SPHERE)
        return;
    Vec3 spin = quat_unrotate(body->orientation, body->velocity.angular);
    /* Newton's method is safe for turns of less than a radian. */
    int substeps = 1 + (int)lesser(step * vec3_length(spin), SUBSTEP_LIMIT);
    for (int i = 0; i < substeps; i++)
        spin = midpoint_spin(spin, shape_unit_inertia(shape), step / substeps);
    body->velocity.angular = quat_rotate(body->orientation, spin);
}

void body_advance(Body *body, Twist velocity, double step) {
    if (body_is_fixed(body))
        return;
    body->position = vec3_add_scaled(body->position, step, velocity.linear);
    body->orientation =
        quat_normalised(quat_multiply(quat_from_turn(vec3_scale(step, velocity.angular)), body->orientation));
}

double body_kinetic_energy(const Body *body, const Shape *shape) {
    if (body_is_fixed(body))
        return 0;
    Vec3 rim = vec3_scale(body->radius, body->velocity.angular);
    if (shape->type != SHAPE_SPHERE)
        rim = quat_unrotate(body->orientation, rim);
    return body->mass / 2 *
           (vec3_dot(body->velocity.linear, body->velocity.linear) +
            vec3_dot(rim, vec3_times(shape_unit_inertia(shape), rim)));
}

Symmetric3 body_unit_inverse_inertia(const Body *body, const Shape *shape) {
    Symmetric3 inverse = {0};
    Vec3 inertia = shape_unit_inertia(shape);
    for (int k = 0; k < 3; k++) {
        Vec3 axis = quat_rotate(body->orientation, vec3_axis(k));
        Vec3 scaled = vec3_scale(1 / vec3_component(inertia, k), axis);
        inverse.xx += scaled.x * axis.x;
        inverse.yy += scaled.y * axis.y;
        inverse.zz += scaled.z * axis.z;
        inverse.xy += scaled.x * axis.y;
        inverse.xz += scaled.x * axis.z;
        inverse.yz += scaled.y * axis.z;
    }
    return inverse;
}
