/* A frictionless problem on the same contacts and joints, whose answer is a shift of the bodies. */
#pragma once

#include "tiled/system_entries.h"

typedef struct ShiftProblem {
    LaneArray offset, impulse;
    Doubles low, high; /* of the joints' rows */
    Tally deepest;     /* of the overlaps that it is aimed at, in sizes */
} ShiftProblem;

/* A weld needs all its rows. Beside it, contacts have friction that is bounded by 0. */
static inline FrictionLaw shift_law(const ContactSystem *system) {
    return system->uses.welds ? LAW_CYLINDER : LAW_NONE;
}

static inline size_t shift_index(const ContactSystem *system, size_t lane) {
    return vector_index(lane, law_rows(shift_law(system)));
}

static inline Entries shift_offsets(const ShiftProblem *shift, const ContactSystem *system) {
    return contact_system_entries(system, shift->offset.at, OF_SPEED);
}

/* Afterwards no row has an offset, and no joint's row any room for an impulse. */
static inline void shift_begin(ShiftProblem *shift, const ContactSystem *system) {
    array_reset_zeroed(
        &shift->offset,
        lane_array_count(system->blocks * LANES * (size_t)law_rows(shift_law(system)), system->is_lean));
    array_reset_zeroed(&shift->low, system->joints.low.count);
    array_reset_zeroed(&shift->high, system->joints.low.count);
}

static inline void shift_aim_contact(ShiftProblem *shift, const ContactSystem *system, size_t contact,
                                     double offset) {
    entries_set(shift_offsets(shift, system), shift_index(system, (size_t)system->lanes.at[contact]), offset);
}

/* The offset is in the world frame, and its angular part is times the pair's size. */
static inline void shift_aim_weld(ShiftProblem *shift, const ContactSystem *system, size_t contact,
                                  Twist offset) {
    Vec3 axes[3] = {contact_system_normal(system, contact)};
    vec3_tangents(axes[0], &axes[1], &axes[2]);
    double *forces = shift->offset.at + contact_system_index(system, contact),
           *torques = forces + vector_index(system->resistances.blocks.first * LANES, 3);
    for (size_t row = 0; row < 3; row++) {
        forces[row * LANES] = vec3_dot(axes[row], offset.linear);
        torques[row * LANES] = vec3_dot(axes[row], offset.angular);
    }
}

/* The row gets the bounds that it has in the step. */
static inline void shift_aim_joint(ShiftProblem *shift, const ContactSystem *system, size_t row,
                                   double offset) {
    size_t lane = (size_t)system->joints.lane_of.at[row], bound = lane - system->joints.lanes.first * LANES;
    shift->low.at[bound] = system->joints.low.at[bound];
    shift->high.at[bound] = system->joints.high.at[bound];
    shift->offset.at[shift_index(system, lane)] = offset;
}

static inline Problem shift_pose(ShiftProblem *shift, ContactSystem *system) {
    Problem problem = contact_system_problem(system, shift_law(system), shift->offset.at);
    system->layout.cones.bounded.low = shift->low.at;
    system->layout.cones.bounded.high = shift->high.at;
    array_reset_zeroed(&shift->impulse, shift->offset.count);
    return problem;
}

/* The cell's part of the answer. */
static inline const double *shift_cell_rates(const ContactSystem *system) {
    return system->coupling.rates.at;
}
