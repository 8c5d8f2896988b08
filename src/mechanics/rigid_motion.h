/* The motion of one rigid body. */
#pragma once

#include "model/step.h"

/* Changes the velocity as one step without contacts would. */
void body_move_freely(Body *body, const BodyType *type, Vec3 gravity, double step);

/* A drive's mean velocity over a step, in the world frame. */
Twist drive_velocity(const BodyControls *controls, Drive drive, double time, double step);

/* Adds what a named body's force and torque do in a step, and gives its locked axes the drive's velocity. */
void body_follow_signals(Body *body, const BodyControls *controls, const BodyType *type, double least_moment,
                         const Step *step);

/* For a body whose velocity is relative to a carrier, in the frame that the carrier had at the start. The
 carrier has its own for this step. */
void body_ride(Body *body, const Body *carrier, Quat carrier_at_start, double step);

/* Where a step at `velocity` leads. */
Pose pose_advanced(Pose pose, Twist velocity, double step);
void body_advance(Body *body, Twist velocity, double step);

static inline double body_kinetic_energy(const Body *body, const BodyType *type) {
    if (body_is_fixed(body))
        return 0;
    Vec3 rim = isfinite(body->radius) ? vec3_scale(body->radius, body->velocity.angular) : vec3_all(0);
    if (!type->round)
        rim = quat_unrotate(type->inertia.axes, quat_unrotate(body->orientation, rim));
    return body->mass / 2 *
           (vec3_dot(body->velocity.linear, body->velocity.linear) +
            vec3_dot(rim, vec3_times(type->inertia.values, rim)));
}

/* In the world frame. */
Mat3 body_inertia(const Body *body, const BodyType *type);

/* How a body answers an impulse. Its spin is turn . rim, where the rim velocity answers a torque
   turn^T . torque just as a sphere's does, whatever the shape. */
typedef struct Response {
    Vec3 slides; /* 1 for each free axis, and 0 for a locked one */
    Mat3 turn;
} Response;

/* No moment of inertia is taken as less than `least_moment`. */
Response body_response(const Body *body, const BodyType *type, double least_moment);

/* A row of a Jacobian, for the linear and the rim velocity. */
static inline Twist response_lever(const Response *response, Twist row) {
    return (Twist){vec3_times(response->slides, row.linear),
                   mat3_transposed_times(&response->turn, row.angular)};
}

/* The velocity along one lever that a unit impulse along the other gives a unit mass. */
static inline double lever_coupling(Twist a, Twist b) {
    return vec3_dot(a.linear, b.linear) + SPHERE_RESPONSE * vec3_dot(a.angular, b.angular);
}

/* The change of velocity that an impulse along a lever causes. */
static inline Twist response_to(const Response *response, Twist lever, double impulse_over_mass) {
    return twist_scale(
        impulse_over_mass,
        (Twist){lever.linear, vec3_scale(SPHERE_RESPONSE, mat3_times(&response->turn, lever.angular))});
}
