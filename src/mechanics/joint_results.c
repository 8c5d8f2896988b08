/* After the solve: what the joints carried, and closing them again. */
#include "mechanics/machinery.h"

/* In sizes of a joint: an opening that is left, and the farthest that one pass moves a body. */
#define CLOSED 1e-10
#define LONGEST_MOVE 0.2

enum { MOST_PASSES = 4 };

static void record_reaction(JointState *state, const JointRow *rows, int row_count, Vec3 arm, double span) {
    Twist reaction = {0};
    state->moments[1] = vec3_all(0);
    for (int i = 0; i < row_count; i++) {
        state->impulses[i] = rows[i].impulse;
        reaction = twist_add(reaction, twist_scale(rows[i].impulse / span, rows[i].side[0]));
        state->moments[1] =
            vec3_add_scaled(state->moments[1], rows[i].impulse / span, rows[i].side[1].angular);
    }
    state->moments[0] = reaction.angular;
    state->force = reaction.linear;
    state->torque = vec3_sub(reaction.angular, vec3_cross(arm, reaction.linear));
}

static void record_joint(Machinery *machinery, const JointRow *rows, const Motion *motions) {
    const JointEntry *joint = &machinery->scene->joints.at[rows->joint];
    const JointControls *controls = joint_controls(machinery, joint);
    JointState *state = &machinery->joints[rows->joint];
    double step = machinery->step.length;
    Pose poses[2];
    Twist velocities[2];
    machinery_poses(machinery, joint, poses);
    JointFrames now = joint_frames(joint, poses);
    for (int side = 0; side < 2; side++) {
        velocities[side] = (Twist){0};
        if (joint->body[side] == WORLD)
            continue;
        velocities[side] = motions[machinery->named[joint->body[side]].index].next;
        poses[side] = pose_advanced(poses[side], velocities[side], step);
    }
    JointFrames ahead = joint_frames(joint, poses);
    record_reaction(state, rows, controls->row_count, now.arm[0], machinery->step.span);

    Coordinate coordinate = joint_main_coordinate(joint->type);
    Measure turn = joint_measure(&now, TURN, state->angle);
    double value = coordinate == TURN ? turn.value : joint_measure(&now, coordinate, state->angle).value;
    state->angle = turn.value + step * measure_rate(&turn, velocities);
    state->speed = (joint_measure(&ahead, coordinate, state->angle).value - value) / step;
    state->error = 0;
    for (int i = 0; i < controls->row_count; i++) {
        if ((rows[i].role != ROW_LOCK && !row_is_limit(&rows[i])) || rows[i].compliance > 0)
            continue;
        double room = row_room(machinery, joint, controls->rows[i],
                               joint_measure(&ahead, controls->rows[i].coordinate, state->angle).value);
        state->error = greater(state->error, rows[i].role == ROW_LOCK ? fabs(room) : -room);
    }
}

void mechanism_record(Machinery *machinery, const Mechanism *mechanism, const JointRow *rows,
                      const Motion *motions) {
    for (size_t i = 0; i < mechanism->shape.rows;
         i += (size_t)machinery->controls->joints[rows[i].joint].row_count)
        record_joint(machinery, rows + i, motions);
}

/* Writes the joint's part of a pass, from row `first`. Returns its widest opening, in sizes. */
static double measure_openings(Machinery *machinery, const JointRow *solved, size_t first) {
    const JointEntry *joint = &machinery->scene->joints.at[solved[first].joint];
    const JointControls *controls = joint_controls(machinery, joint);
    JointState *state = &machinery->joints[solved[first].joint];
    Pose poses[2];
    machinery_poses(machinery, joint, poses);
    JointFrames frames = joint_frames(joint, poses);
    state->angle = joint_measure(&frames, TURN, state->angle).value;
    state->position = joint_measure(&frames, joint_main_coordinate(joint->type), state->angle).value;
    double widest = 0;
    for (size_t i = first; i < first + (size_t)controls->row_count; i++) {
        RowPlan plan = controls->rows[i - first];
        Measure measure = joint_measure(&frames, plan.coordinate, state->angle);
        double room = plan.role == ROW_LOCK || row_is_limit(&solved[i])
                          ? row_room(machinery, joint, plan, measure.value)
                          : 0;
        bool included = row_is_limit(&solved[i])
                            ? solved[i].high > 0 && (room < 0 || machinery->included.at[i])
                            : row_is_rigid(&solved[i]);
        machinery->included.at[i] = included;
        machinery->vector.at[i] = included ? -room : 0;
        row_set_directions(&machinery->trial_rows.at[i], row_scale(joint, plan), &measure);
        widest = greater(widest, fabs(machinery->vector.at[i]) / joint->size);
    }
    return widest;
}

/* Only a pass that moves the bodies needs these. */
static void set_trial_levers(Machinery *machinery, const Mechanism *mechanism) {
    JointRow *row = machinery->trial_rows.at;
    for (size_t i = 0; i < mechanism->joints.count; i++) {
        const JointEntry *joint = &machinery->scene->joints.at[mechanism->joints.at[i]];
        JointSides sides = machinery_sides(machinery, joint);
        for (int k = 0; k < joint_controls(machinery, joint)->row_count; k++, row++) {
            row_set_levers(row, &sides);
            row->compliance = 0;
        }
    }
}

/* Each body's move is gathered in its `before`, which this step no longer needs. */
static void move_bodies(Machinery *machinery, const Mechanism *mechanism) {
    NamedState *named = machinery->named;
    const int32_t *first = mechanism->bodies.at, *end = first + mechanism->bodies.count;
    for (const int32_t *entry = first; entry < end; entry++)
        named[*entry].before = (Twist){0};
    for (size_t i = 0; i < mechanism->shape.rows; i++) {
        const JointRow *row = &machinery->trial_rows.at[i];
        for (int side = 0; side < 2; side++)
            if (row->entry[side] != WORLD)
                named[row->entry[side]].before = twist_add(
                    named[row->entry[side]].before, twist_scale(machinery->vector.at[i], row->lever[side]));
    }
    double farthest = LONGEST_MOVE;
    for (const int32_t *entry = first; entry < end; entry++) {
        Response response = machinery_response(machinery, *entry);
        Twist move = named[*entry].before =
            response_to(&response, named[*entry].before, machinery->weights[*entry]);
        farthest = greater(farthest, vec3_length(move.linear) / machinery->scene->bodies.at[*entry].span +
                                         vec3_length(move.angular));
    }
    for (const int32_t *entry = first; entry < end; entry++)
        body_advance(machinery_body(machinery, *entry), named[*entry].before, LONGEST_MOVE / farthest);
}

void mechanism_close_joints(Machinery *machinery, const Mechanism *mechanism, const JointRow *rows) {
    memset(machinery->included.at, 0, mechanism->shape.rows * sizeof(bool));
    for (int pass = 0;; pass++) {
        double widest = 0;
        for (size_t i = 0; i < mechanism->shape.rows;
             i += (size_t)machinery->controls->joints[rows[i].joint].row_count)
            widest = greater(widest, measure_openings(machinery, rows, i));
        if (widest <= CLOSED || pass == MOST_PASSES)
            return;
        set_trial_levers(machinery, mechanism);
        machinery_factor(machinery, mechanism, machinery->trial_rows.at);
        skyline_solve(mechanism->shape, machinery->factor.at, machinery->vector.at);
        move_bodies(machinery, mechanism);
    }
}
