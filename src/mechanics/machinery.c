#include "mechanics/machinery.h"

/* Of a row's diagonal: a smaller pivot is rounding, even between very different masses. */
#define LOST_PIVOT 1e-12

/* The sine of the angle to a belt's axis, below which a surface is the end of a roller. */
#define ROLLER_END 0.1

void machinery_open(Machinery *machinery, const Scene *scene, const Controls *controls, Bodies *bodies) {
    *machinery = (Machinery){.scene = scene,
                             .controls = controls,
                             .bodies = bodies,
                             .named = memory_zeroed(scene->bodies.count, sizeof(NamedState)),
                             .joints = memory_zeroed(scene->joints.count, sizeof(JointState)),
                             .weights = memory_zeroed(scene->bodies.count, sizeof(double))};
}

void machinery_close(Machinery *machinery) {
    free_all(machinery->named, machinery->joints, machinery->weights, machinery->matrix.at,
             machinery->factor.at, machinery->vector.at, machinery->included.at, machinery->trial_rows.at);
}

/* A link under tension swings like a spring whose stiffness is the sum of force times lever. A step is stable
   only if the link's moment of inertia is above a quarter of that times the step squared. */
void mechanism_steady_links(Machinery *machinery, const Mechanism *mechanism) {
    for (size_t i = 0; i < mechanism->joints.count; i++) {
        const JointEntry *joint = &machinery->scene->joints.at[mechanism->rising[i]];
        const JointState *last = &machinery->joints[mechanism->rising[i]];
        double pull = vec3_length(last->force) * machinery->step.length * machinery->step.length / 2;
        for (int side = 0; side < 2; side++) {
            if (joint->body[side] == WORLD)
                continue;
            NamedState *state = &machinery->named[joint->body[side]];
            state->least_moment += pull * vec3_length(joint->anchor[side]);
            state->joint_torque = vec3_add(state->joint_torque, last->moments[side]);
        }
    }
}

void mechanism_prefetch(const Machinery *machinery, const Mechanism *mechanism) {
    for (size_t i = 0; i < mechanism->joints.count && i < LOOK_AHEAD; i++) {
        int32_t number = mechanism->joints.at[i];
        const JointEntry *joint = &machinery->scene->joints.at[number];
        prefetch_line(&joint->type);
        prefetch_record(joint->compliance, sizeof *joint - offsetof(JointEntry, compliance));
        prefetch_record(&machinery->controls->joints[number].row_count,
                        sizeof(JointControls) - offsetof(JointControls, row_count));
        prefetch_record(&machinery->joints[number], sizeof(JointState));
    }
    for (size_t i = 0; i < mechanism->bodies.count && i < LOOK_AHEAD; i++) {
        int32_t entry = mechanism->bodies.at[i];
        prefetch_record(&machinery->named[entry], sizeof(NamedState));
        prefetch_record(&machinery->controls->types[entry], sizeof(BodyType));
        prefetch_line(&machinery->scene->bodies.at[entry].span);
    }
}

void machinery_set_surface(Machinery *machinery, int32_t entry) {
    if (!machinery->controls->has_moving_surfaces)
        return;
    const Step *step = &machinery->step;
    const BodyControls *body = &machinery->controls->bodies[entry];
    NamedState *state = &machinery->named[entry];
    state->surface = drive_velocity(body, body->surface, step->time, step->length);
    state->belt_speed = body->surface.speed ? signal_mean(body->surface.speed, step->time, step->length) : 0;
}

Vec3 machinery_add_named_kick(const Machinery *machinery, const Body *body, Vec3 kick) {
    const Step *step = &machinery->step;
    const BodyControls *entry = &machinery->controls->bodies[body->entry];
    if (entry->force)
        kick = vec3_add_scaled(
            kick, step->span / body->mass,
            drive_velocity(entry, (Drive){entry->force, .angular = NULL}, step->force_time, step->span)
                .linear);
    return vec3_times(free_axes(machinery->controls->types[body->entry].locked),
                      vec3_add(kick, machinery->named[body->entry].servo_kick));
}

static bool may_have_surface(const Machinery *machinery, const Body *body) {
    return machinery->controls->has_moving_surfaces && scene_entry_is_named(machinery->scene, body->entry);
}

Vec3 surface_spin(const Machinery *machinery, const Body *body) {
    return may_have_surface(machinery, body) ? machinery->named[body->entry].surface.angular : vec3_all(0);
}

/* A belt runs across its rollers' axis, and so follows any bend. It stands still on the ends of the rollers.
 */
Vec3 surface_velocity(const Machinery *machinery, const Body *body, Vec3 arm, Vec3 outward) {
    if (!may_have_surface(machinery, body))
        return vec3_all(0);
    const NamedState *state = &machinery->named[body->entry];
    Vec3 velocity = velocity_at(&state->surface, arm);
    if (state->belt_speed == 0)
        return velocity;
    Vec3 axis = vec3_direction(*machinery->controls->bodies[body->entry].surface.axis, vec3_axis(1)),
         along = vec3_cross(quat_rotate(body->orientation, axis), outward);
    return vec3_add_scaled(velocity, state->belt_speed / greater(vec3_length(along), ROLLER_END), along);
}

void machinery_poses(const Machinery *machinery, const JointEntry *joint, Pose poses[2]) {
    for (int side = 0; side < 2; side++)
        poses[side] = joint->body[side] == WORLD ? POSE_IDENTITY
                                                 : body_pose(machinery_body(machinery, joint->body[side]));
}

Response machinery_response(const Machinery *machinery, int32_t entry) {
    return body_response(machinery_body(machinery, entry), &machinery->controls->types[entry],
                         machinery->named[entry].least_moment);
}

JointSides machinery_sides(const Machinery *machinery, const JointEntry *joint) {
    JointSides sides;
    for (int side = 0; side < 2; side++) {
        int32_t body = joint->body[side];
        bool moves = body != WORLD && !body_is_fixed(machinery_body(machinery, body));
        sides.entry[side] = moves ? body : WORLD;
        sides.response[side] = moves ? machinery_response(machinery, body) : (Response){0};
    }
    return sides;
}

static double coupling(const JointRow *a, const JointRow *b, const double *weights) {
    double sum = 0;
    for (int i = 0; i < 2; i++)
        for (int k = 0; k < 2; k++)
            if (a->entry[i] == b->entry[k] && a->entry[i] != WORLD)
                sum += weights[a->entry[i]] * lever_coupling(a->lever[i], b->lever[k]);
    return sum;
}

void mechanism_matrix(const Mechanism *mechanism, const JointRow *rows, const double *weights,
                      double *matrix) {
    for (size_t row = 0; row < mechanism->shape.rows; row++) {
        for (size_t column = skyline_first_column(mechanism->shape, row); column < row; column++)
            *matrix++ = coupling(&rows[row], &rows[column], weights);
        *matrix++ = coupling(&rows[row], &rows[row], weights) + rows[row].compliance;
    }
}

void machinery_factor(Machinery *machinery, const Mechanism *mechanism, const JointRow *rows) {
    for (size_t i = 0; i < mechanism->bodies.count; i++)
        machinery->weights[mechanism->bodies.at[i]] =
            1 / machinery_body(machinery, mechanism->bodies.at[i])->mass;
    mechanism_matrix(mechanism, rows, machinery->weights, machinery->matrix.at);
    skyline_factor(mechanism->shape, machinery->matrix.at, machinery->included.at, LOST_PIVOT,
                   machinery->factor.at);
}
