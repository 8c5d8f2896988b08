/* A mechanism during one step: its rows for the solver, and what is done with their impulses. */
#pragma once

#include "mechanics/joint_coordinates.h"
#include "mechanics/rigid_motion.h"
#include "model/motion.h"
#include "model/step.h"

/* What is known of a named body in this step. */
typedef struct NamedState {
    int32_t index; /* in the bodies, if this rank has it */
    Twist before;  /* its velocity in the last step */
    Twist surface;
    double belt_speed;
    Vec3 servo_kick;   /* what a stress adds to its velocity in this step */
    Vec3 joint_torque; /* in the last step */
    double least_moment;
} NamedState;

/* The impulse lies within its bounds, and is complementary to rate - wanted + compliance * impulse. Angles
   are multiplied by the joint's size, so that all rates are speeds. */
typedef struct JointRow {
    int32_t joint, entry[2]; /* an entry is WORLD where impulses move nothing */
    RowRole role;
    Twist side[2], lever[2];
    double free_rate, wanted;
    double demand; /* the part of wanted - free_rate that motors and drives ask for */
    double low, high, compliance, impulse;
} JointRow;

static inline bool row_is_rigid(const JointRow *row) {
    return isinf(row->low) && isinf(row->high) && row->compliance == 0;
}

static inline bool row_is_limit(const JointRow *row) {
    return row->role == ROW_LOW_LIMIT || row->role == ROW_HIGH_LIMIT;
}

typedef struct Machinery {
    const Scene *scene;
    const Controls *controls;
    Bodies *bodies;
    NamedState *named;   /* by entry, for the bodies that this rank has */
    JointState *joints;  /* by number, for the mechanisms that it owns */
    const Twist *pushes; /* what a program's forces add to each body's velocity in this step, or null */
    Step step;           /* as it began */

    /* Scratch space. */
    double *weights; /* by named entry */
    Doubles matrix, factor, vector;
    ARRAY(bool) included;
    ARRAY(JointRow) trial_rows; /* with only what their matrix needs */
} Machinery;

void machinery_open(Machinery *machinery, const Scene *scene, const Controls *controls, Bodies *bodies);
void machinery_close(Machinery *machinery);

/* Sets a named body's `surface` and `belt_speed` for the step. */
void machinery_set_surface(Machinery *machinery, int32_t entry);

/* Adds the joints' last forces to their bodies' `least_moment` and `joint_torque`. Those of a fixed body have
   no effect. */
void mechanism_steady_links(Machinery *machinery, const Mechanism *mechanism);

/* What the scene and the last step say of its joints and bodies lies by number, and not by tile. */
void mechanism_prefetch(const Machinery *machinery, const Mechanism *mechanism);

/* The bodies have their free velocities. Rows that others make needless get no room for an impulse, and
   joints that contradict each other are marked. */
void mechanism_write_rows(Machinery *machinery, const Mechanism *mechanism, JointRow *rows);

/* Before the bodies advance: keeps the impulses, and what the log shows. */
void mechanism_record(Machinery *machinery, const Mechanism *mechanism, const JointRow *rows,
                      const Motion *motions);

/* After they have: moves them the least way that closes the joints, and leaves their velocities alone. */
void mechanism_close_joints(Machinery *machinery, const Mechanism *mechanism, const JointRow *rows);

/* The rows' couplings, with each body's `weights` as its inverse mass, and with the compliances. */
void mechanism_matrix(const Mechanism *mechanism, const JointRow *rows, const double *weights,
                      double *matrix);

/* The rest of machinery_kick, for a named body. */
Vec3 machinery_add_named_kick(const Machinery *machinery, const Body *body, Vec3 kick);

/* What free motion adds to a body's velocity along its free axes, on any rank that has it. It is one of
   `bodies`, not a copy. */
static inline Vec3 machinery_kick(const Machinery *machinery, const Body *body) {
    if (body_is_sleeper(body))
        return vec3_all(0);
    Vec3 kick = vec3_scale(machinery->step.span, machinery->controls->gravity);
    if (machinery->pushes)
        kick = vec3_add(kick, machinery->pushes[body - machinery->bodies->at].linear);
    if (scene_entry_is_named(machinery->scene, body->entry))
        return machinery_add_named_kick(machinery, body, kick);
    unsigned locked = machinery->controls->types[body->entry].locked;
    return locked ? vec3_times(free_axes(locked), kick) : kick;
}

/* What the surface of a body has besides its own velocity, where it faces `outward`. */
Vec3 surface_velocity(const Machinery *machinery, const Body *body, Vec3 arm, Vec3 outward);

/* Likewise its spin, which rolling and spinning friction act against. A belt counts as flat. */
Vec3 surface_spin(const Machinery *machinery, const Body *body);

/* For the files that implement the above. */
static inline Body *machinery_body(const Machinery *machinery, int32_t entry) {
    return &machinery->bodies->at[machinery->named[entry].index];
}

void machinery_poses(const Machinery *machinery, const JointEntry *joint, Pose poses[2]);
Response machinery_response(const Machinery *machinery, int32_t entry);

/* How a joint's bodies answer its impulses. An entry is WORLD where they move nothing. */
typedef struct JointSides {
    int32_t entry[2];
    Response response[2];
} JointSides;

JointSides machinery_sides(const Machinery *machinery, const JointEntry *joint);

static inline void row_set_directions(JointRow *row, double scale, const Measure *measure) {
    for (int side = 0; side < 2; side++)
        row->side[side] = twist_scale(scale, measure->side[side]);
}

/* Once it has its directions. */
static inline void row_set_levers(JointRow *row, const JointSides *sides) {
    for (int side = 0; side < 2; side++) {
        row->entry[side] = sides->entry[side];
        row->lever[side] = sides->entry[side] == WORLD
                               ? (Twist){0}
                               : response_lever(&sides->response[side], row->side[side]);
    }
}

/* The factor of `included` rows, for the bodies' true masses. */
void machinery_factor(Machinery *machinery, const Mechanism *mechanism, const JointRow *rows);
void mechanism_drop_redundant(Machinery *machinery, const Mechanism *mechanism, JointRow *rows);

/* What turns a row's coordinate into a length. A high limit counts downward. */
static inline double row_scale(const JointEntry *joint, RowPlan plan) {
    return (coordinate_is_angle(plan.coordinate) ? joint->size : 1) * (plan.role == ROW_HIGH_LIMIT ? -1 : 1);
}

static inline const JointControls *joint_controls(const Machinery *machinery, const JointEntry *joint) {
    return &machinery->controls->joints[joint - machinery->scene->joints.at];
}

static inline const Freedom *row_freedom(const Machinery *machinery, const JointEntry *joint, RowPlan plan) {
    const JointControls *controls = joint_controls(machinery, joint);
    return plan.coordinate == joint_main_coordinate(joint->type) ? &controls->main : &controls->turn;
}

/* How far a lock is from its place, or a limit from its stop, as a length. */
static inline double row_room(const Machinery *machinery, const JointEntry *joint, RowPlan plan,
                              double value) {
    double place = plan.role != ROW_LOCK
                       ? row_freedom(machinery, joint, plan)->limits[plan.role == ROW_HIGH_LIMIT]
                   : plan.coordinate == LENGTH || plan.coordinate == CROSS ? joint->start
                                                                           : 0;
    return row_scale(joint, plan) * (value - place);
}
