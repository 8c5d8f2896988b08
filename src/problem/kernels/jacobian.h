/* The two bodies of WIDTH contacts, and the maps D^T and M^-1 D between them and the contacts' rows. */
#pragma once

#include "problem/kernels/lanes.h"

/* Where WIDTH contacts lie, and their kind. */
typedef struct Lanes {
    int rows;
    bool round;
    const Batch *batch;
    const Levers *levers;
    const Slides *slides;
    size_t lane;
} Lanes;

/* The normal and the tangents. */
typedef struct Frame {
    Triple axis[3];
} Frame;

typedef struct Side {
    Triple linear, rim;
    Real inverse_mass;
} Side;

TEMPLATE Lanes lanes_at(BatchRun run, size_t block, size_t lane, int rows, bool round) {
    return (Lanes){rows,
                   round,
                   &run.batches[block],
                   round ? NULL : &run.levers[block - run.blocks.first],
                   round || !run.slides ? NULL : &run.slides[block - run.blocks.first],
                   lane};
}

/* Spheres without friction do not turn. */
TEMPLATE bool lanes_turn(Lanes lanes) {
    return lanes.rows > 1 || !lanes.round;
}

/* As vec3_tangents. Computing the tangents costs less than fetching them. */
TEMPLATE void frame_load(Lanes lanes, Frame *frame) {
    Triple normal = frame->axis[0] = triple_load(&lanes.batch->normal[0][lanes.lane], 3);
    if (lanes.rows == 1)
        return;
    Real x = normal.at[0], y = normal.at[1], z = normal.at[2];
    Real sign = real_sign(z), scale = -1.0 / (sign + z), mixed = x * y * scale;
    frame->axis[1] = (Triple){{1.0 + sign * x * x * scale, sign * mixed, -sign * x}};
    frame->axis[2] = (Triple){{mixed, sign + y * y * scale, -y}};
}

TEMPLATE Side side_load(Lanes lanes, int side, const Slot *slots) {
    const int32_t *slot = &lanes.batch->slot[side][lanes.lane];
    Real front[4], back[4] = {0};
    quads_load((const double *)slots, slot, front);
    if (lanes_turn(lanes))
        quads_load((const double *)slots + 4, slot, back);
    return (Side){{{front[0], front[1], front[2]}}, {{back[0], back[1], back[2]}}, front[3]};
}

TEMPLATE Triple lever_arm(Lanes lanes, int side, int row) {
    return triple_load(&lanes.levers->arm[side][row][0][lanes.lane], 3);
}

/* The host's velocity relative to the guest's, at the contact. */
TEMPLATE Triple contact_velocity(Lanes lanes, const Frame *frame, Side host, Side guest) {
    Triple linear = triple_sub(host.linear, guest.linear), velocity = {0};
    UNROLLED
    for (int row = 0; row < lanes.rows; row++) {
        velocity.at[row] = triple_dot(frame->axis[row], linear);
        if (!lanes.round)
            velocity.at[row] += triple_dot(lever_arm(lanes, 0, row), host.rim) -
                                triple_dot(lever_arm(lanes, 1, row), guest.rim);
    }
    if (lanes.round && lanes.rows > 1) {
        Triple rim = triple_add(host.rim, guest.rim);
        velocity.at[1] -= triple_dot(frame->axis[2], rim);
        velocity.at[2] += triple_dot(frame->axis[1], rim);
    }
    return velocity;
}

/* What an impulse on the host adds to one side's rim velocity, at unit inverse mass. */
TEMPLATE Triple contact_spin(Lanes lanes, const Frame *frame, int side, Triple impulse) {
    if (!lanes_turn(lanes))
        return (Triple){0};
    if (lanes.round)
        return triple_sub(triple_scale(SPHERE_RESPONSE * impulse.at[2], frame->axis[1]),
                          triple_scale(SPHERE_RESPONSE * impulse.at[1], frame->axis[2]));
    impulse = triple_scale(real_all(side == 0 ? SPHERE_RESPONSE : -SPHERE_RESPONSE), impulse);
    Triple spin = triple_scale(impulse.at[0], lever_arm(lanes, side, 0));
    UNROLLED
    for (int row = 1; row < lanes.rows; row++)
        spin = triple_add(spin, triple_scale(impulse.at[row], lever_arm(lanes, side, row)));
    return spin;
}

/* A slot never moves along a locked axis, so reading it needs no such care. */
TEMPLATE Triple free_part(Lanes lanes, int side, Triple push) {
    if (!lanes.slides)
        return push;
    Triple free = triple_load(&lanes.slides->free[side][0][lanes.lane], 3);
    return (Triple){{free.at[0] * push.at[0], free.at[1] * push.at[1], free.at[2] * push.at[2]}};
}

TEMPLATE void contact_apply(Lanes lanes, const Frame *frame, Triple impulse, Slot *slots) {
    Triple push = triple_scale(impulse.at[0], frame->axis[0]);
    UNROLLED
    for (int row = 1; row < lanes.rows; row++)
        push = triple_add(push, triple_scale(impulse.at[row], frame->axis[row]));
    Triple host = contact_spin(lanes, frame, 0, impulse), guest = contact_spin(lanes, frame, 1, impulse);
    Triple on_host = free_part(lanes, 0, push), on_guest = free_part(lanes, 1, push);
    slots_add(slots, &lanes.batch->slot[0][lanes.lane], 1, on_host.at, lanes_turn(lanes) ? host.at : NULL);
    slots_add(slots, &lanes.batch->slot[1][lanes.lane], -1, on_guest.at, lanes_turn(lanes) ? guest.at : NULL);
}

TEMPLATE void push_run(BatchRun run, int rows, bool round, const double *impulse, Slot *slots) {
    FOR_LANES (block, lane, run.blocks) {
        Lanes lanes = lanes_at(run, block, lane, rows, round);
        Frame frame;
        frame_load(lanes, &frame);
        contact_apply(lanes, &frame, rows_load(impulse, block, lane, rows), slots);
    }
}

TEMPLATE void pull_run(BatchRun run, int rows, bool round, const Slot *slots, const double *add,
                       double *result) {
    FOR_LANES (block, lane, run.blocks) {
        Lanes lanes = lanes_at(run, block, lane, rows, round);
        Frame frame;
        frame_load(lanes, &frame);
        Triple velocity =
            contact_velocity(lanes, &frame, side_load(lanes, 0, slots), side_load(lanes, 1, slots));
        if (add)
            velocity = triple_add(velocity, rows_load(add, block, lane, rows));
        rows_store(result, block, lane, rows, velocity);
    }
}
