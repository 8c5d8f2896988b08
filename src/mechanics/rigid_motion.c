#include "mechanics/rigid_motion.h"
#include "base/angle.h"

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

void body_move_freely(Body *body, const BodyType *type, Vec3 gravity, double step) {
    if (body_is_fixed(body))
        return;
    body->velocity.linear = vec3_add_scaled(body->velocity.linear, step, gravity);
    /* A guide takes the gyroscopic torque of a body that cannot tumble. */
    if (type->round || type->locked & TURNING_AXES)
        return;
    Quat axes = quat_multiply(body->orientation, type->inertia.axes);
    Vec3 spin = quat_unrotate(axes, body->velocity.angular);
    /* Newton's method is safe for turns of less than a radian. */
    int substeps = 1 + (int)lesser(step * vec3_length(spin), SUBSTEP_LIMIT);
    for (int i = 0; i < substeps; i++)
        spin = midpoint_spin(spin, type->inertia.values, step / substeps);
    body->velocity.angular = quat_rotate(axes, spin);
}

Twist drive_velocity(const BodyControls *controls, Drive drive, double time, double step) {
    return (Twist){quat_rotate(controls->signal_frame, signals_mean(drive.linear, time, step)),
                   quat_rotate(controls->signal_frame, signals_mean(drive.angular, time, step))};
}

static Vec3 choose(unsigned locked, Vec3 driven, Vec3 free) {
    return (Vec3){locked & 1 ? driven.x : free.x, locked & 2 ? driven.y : free.y,
                  locked & 4 ? driven.z : free.z};
}

void body_follow_signals(Body *body, const BodyControls *controls, const BodyType *type, double least_moment,
                         const Step *step) {
    if (controls->force || controls->torque) {
        Response response = body_response(body, type, least_moment);
        Twist load = drive_velocity(controls, (Drive){controls->force, .angular = controls->torque},
                                    step->force_time, step->span);
        body->velocity = twist_add(
            body->velocity, response_to(&response, response_lever(&response, load), step->span / body->mass));
    }
    if (!type->locked)
        return;
    Twist driven = drive_velocity(controls, controls->drive, step->time, step->length);
    body->velocity = (Twist){choose(type->locked, driven.linear, body->velocity.linear),
                             choose(type->locked >> 3, driven.angular, body->velocity.angular)};
}

/* The velocity is the one that ends the step at the right pose, so a rider keeps to its circle. */
void body_ride(Body *body, const Body *carrier, Quat carrier_at_start, double step) {
    Quat frame = quat_multiply(carrier->orientation, quat_inverse(carrier_at_start)),
         carried = quat_from_turn(vec3_scale(step, carrier->velocity.angular)),
         own = quat_from_turn(vec3_scale(step, quat_rotate(frame, body->velocity.angular)));
    Vec3 arm = vec3_sub(body->position, carrier->position),
         next_arm =
             quat_rotate(carried, vec3_add_scaled(arm, step, quat_rotate(frame, body->velocity.linear)));
    body->velocity = (Twist){vec3_add_scaled(carrier->velocity.linear, 1 / step, vec3_sub(next_arm, arm)),
                             vec3_scale(1 / step, turn_of_quat(quat_multiply(carried, own)))};
}

Pose pose_advanced(Pose pose, Twist velocity, double step) {
    return (Pose){
        vec3_add_scaled(pose.position, step, velocity.linear),
        quat_normalised(quat_multiply(quat_from_turn(vec3_scale(step, velocity.angular)), pose.orientation))};
}

void body_advance(Body *body, Twist velocity, double step) {
    Pose pose = pose_advanced(body_pose(body), velocity, step);
    body->position = pose.position;
    body->orientation = pose.orientation;
}

static Mat3 turned_moments(const Body *body, const BodyType *type, Vec3 moments) {
    return type->round ? mat3_diagonal(moments)
                       : mat3_turned(mat3_of_quat(quat_multiply(body->orientation, type->inertia.axes)),
                                     mat3_diagonal(moments));
}

Mat3 body_inertia(const Body *body, const BodyType *type) {
    return turned_moments(body, type,
                          vec3_scale(body->mass * body->radius * body->radius, type->inertia.values));
}

/* Columns that span the free axes, and are orthonormal in the metric of `inertia`. */
static Mat3 conjugate_axes(Mat3 inertia, unsigned locked) {
    Mat3 axes = mat3_diagonal(free_axes(locked));
    for (int i = 0; i < 3; i++) {
        Vec3 *axis = &axes.column[i];
        for (int k = 0; k < i; k++)
            *axis = vec3_add_scaled(*axis, -vec3_dot(axes.column[k], mat3_times(&inertia, *axis)),
                                    axes.column[k]);
        if (!(locked & 1U << i))
            *axis = vec3_scale(1 / sqrt(vec3_dot(*axis, mat3_times(&inertia, *axis))), *axis);
    }
    return axes;
}

Response body_response(const Body *body, const BodyType *type, double least_moment) {
    Response response = {.slides = free_axes(type->locked)};
    double square = body->radius * body->radius;
    if ((type->locked & TURNING_AXES) == TURNING_AXES)
        return response;
    if (type->round) {
        response.turn = mat3_diagonal(vec3_all(1 / body->radius));
    } else if (type->locked & TURNING_AXES ||
               least_moment > -vec3_largest(vec3_negated(type->inertia.values)) * body->mass * square) {
        Vec3 moments =
            vec3_max(vec3_scale(square, type->inertia.values), vec3_all(least_moment / body->mass));
        response.turn = conjugate_axes(turned_moments(body, type, vec3_scale(SPHERE_RESPONSE, moments)),
                                       type->locked >> 3);
    } else {
        response.turn =
            mat3_product(mat3_scale(1 / body->radius, mat3_of_quat(body->orientation)), type->turn);
    }
    return response;
}
