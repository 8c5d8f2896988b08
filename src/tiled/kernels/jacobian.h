/* The two bodies of WIDTH contacts, and the maps D^T and M^-1 D between them and the contacts' rows. */
#pragma once

#include "tiled/kernels/cell.h"
#include "tiled/kernels/lookout.h"

/* Where WIDTH contacts lie, and their kind. */
typedef struct Lanes {
    int rows;
    bool round;
    const LaneBatch *batch;
    const LaneLevers *levers;
    const LaneSlides *slides;
    const LaneImages *images;
    LaneCell *cell; /* null unless it is under stress */
    size_t lane;
} Lanes;

/* The normal and the tangents. */
typedef struct Frame {
    Triple axis[3];
} Frame;

TEMPLATE Lanes lanes_at(BatchRun run, LaneCell *cell, size_t block, size_t lane, int rows, bool round) {
    return (Lanes){rows,
                   round,
                   (const LaneBatch *)run.batches + block,
                   round ? NULL : (const LaneLevers *)run.levers + (block - run.blocks.first),
                   round || !run.slides ? NULL : (const LaneSlides *)run.slides + (block - run.blocks.first),
                   cell ? (const LaneImages *)run.images + block : NULL,
                   cell,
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
    Real sign = real_sign(z), scale = real_of(-1) / (sign + z), signed_x = sign * x, scaled_y = scale * y;
    frame->axis[1] = (Triple){{real_fma(signed_x, scale * x, real_of(1)), signed_x * scaled_y, -signed_x}};
    frame->axis[2] = (Triple){{x * scaled_y, real_fma(y, scaled_y, sign), -y}};
}

TEMPLATE Triple lever_arm(Lanes lanes, int side, int row) {
    return triple_load(&lanes.levers->arm[side][row][0][lanes.lane], 3);
}

TEMPLATE Triple triple_at(const Real *first) {
    return (Triple){{first[0], first[1], first[2]}};
}

TEMPLATE Triple with_cell(Lanes lanes, Triple linear) {
    return lanes.cell ? cell_relative(lanes.cell, lanes.images, lanes.lane, linear) : linear;
}

/* Spheres need only the sums and differences of their slots, which halves the transposing. */
TEMPLATE Triple round_velocity(Lanes lanes, const Frame *frame, const SlotStore *slots, Triple velocity,
                               Real *mobility) {
    Real both[SLOT_NUMBERS] = {0};
    slots_load_both(slots, &lanes.batch->slot[0][lanes.lane], &lanes.batch->slot[1][lanes.lane],
                    lanes_turn(lanes), both);
    *mobility = both[INVERSE_MASS];
    Triple linear = with_cell(lanes, triple_at(both + LINEAR));
    UNROLLED
    for (int row = 0; row < lanes.rows; row++)
        velocity.at[row] = triple_add_dot(velocity.at[row], frame->axis[row], linear);
    if (lanes.rows > 1) {
        velocity.at[1] = triple_sub_dot(velocity.at[1], frame->axis[2], triple_at(both + RIM));
        velocity.at[2] = triple_add_dot(velocity.at[2], frame->axis[1], triple_at(both + RIM));
    }
    return velocity;
}

TEMPLATE Triple general_velocity(Lanes lanes, const Frame *frame, const SlotStore *slots, Triple velocity) {
    Real host[SLOT_NUMBERS], guest[SLOT_NUMBERS];
    slots_load(slots, &lanes.batch->slot[0][lanes.lane], true, host);
    slots_load(slots, &lanes.batch->slot[1][lanes.lane], true, guest);
    Triple linear = with_cell(lanes, triple_sub(triple_at(host + LINEAR), triple_at(guest + LINEAR)));
    UNROLLED
    for (int row = 0; row < lanes.rows; row++) {
        Real turning = triple_sub_dot(rows_dot(lever_arm(lanes, 0, row), triple_at(host + RIM), 3),
                                      lever_arm(lanes, 1, row), triple_at(guest + RIM));
        velocity.at[row] = triple_add_dot(velocity.at[row], frame->axis[row], linear) + turning;
    }
    return velocity;
}

/* Adds to `velocity` the host's relative to the guest's. For round contacts it also gives the sum of the two
   inverse masses. */
TEMPLATE Triple contact_velocity(Lanes lanes, const Frame *frame, const SlotStore *slots, Triple velocity,
                                 Real *mobility) {
    return lanes.round ? round_velocity(lanes, frame, slots, velocity, mobility)
                       : general_velocity(lanes, frame, slots, velocity);
}

/* What an impulse on the host adds to one side's rim velocity, at unit inverse mass. */
TEMPLATE Triple contact_spin(Lanes lanes, const Frame *frame, int side, Triple impulse) {
    if (!lanes_turn(lanes))
        return (Triple){0};
    if (lanes.round)
        return triple_add_scaled(triple_scale(real_of(SPHERE_RESPONSE) * impulse.at[2], frame->axis[1]),
                                 real_of(-SPHERE_RESPONSE) * impulse.at[1], frame->axis[2]);
    impulse = triple_scale(real_of(side == 0 ? SPHERE_RESPONSE : -SPHERE_RESPONSE), impulse);
    Triple spin = triple_scale(impulse.at[0], lever_arm(lanes, side, 0));
    UNROLLED
    for (int row = 1; row < lanes.rows; row++)
        spin = triple_add_scaled(spin, impulse.at[row], lever_arm(lanes, side, row));
    return spin;
}

/* A slot never moves along a locked axis, so reading it needs no such care. */
TEMPLATE Triple free_part(Lanes lanes, int side, Triple push) {
    if (!lanes.slides)
        return push;
    Triple free = triple_load(&lanes.slides->free[side][0][lanes.lane], 3);
    return (Triple){{free.at[0] * push.at[0], free.at[1] * push.at[1], free.at[2] * push.at[2]}};
}

/* The vector in space that has these rows. */
TEMPLATE Triple frame_combine(const Frame *frame, Triple parts, int rows) {
    Triple sum = triple_scale(parts.at[0], frame->axis[0]);
    UNROLLED
    for (int row = 1; row < rows; row++)
        sum = triple_add_scaled(sum, parts.at[row], frame->axis[row]);
    return sum;
}

/* With what contact_spin gives for each side. */
TEMPLATE void contact_push(Lanes lanes, const Frame *frame, Triple impulse, const Triple spins[2],
                           SlotStore *slots) {
    Triple push = frame_combine(frame, impulse, lanes.rows);
    if (lanes.cell)
        cell_push(lanes.cell, lanes.images, lanes.lane, push);
    Triple on_host = free_part(lanes, 0, push), on_guest = free_part(lanes, 1, push);
    slots_add(slots, &lanes.batch->slot[0][lanes.lane], 1, on_host.at,
              lanes_turn(lanes) ? spins[0].at : NULL);
    slots_add(slots, &lanes.batch->slot[1][lanes.lane], -1, on_guest.at,
              lanes_turn(lanes) ? spins[1].at : NULL);
}

TEMPLATE void contact_apply(Lanes lanes, const Frame *frame, Triple impulse, SlotStore *slots) {
    Triple spins[] = {contact_spin(lanes, frame, 0, impulse), contact_spin(lanes, frame, 1, impulse)};
    contact_push(lanes, frame, impulse, spins, slots);
}

/* `less` may be null. */
TEMPLATE Triple rows_load_less(const Vector *vector, const Vector *less, size_t block, size_t lane,
                               int rows) {
    Triple value = rows_load(vector, block, lane, rows);
    return less ? triple_sub(value, rows_load(less, block, lane, rows)) : value;
}

/* `vector` is the one that a pass reads. */
TEMPLATE void prefetch_ahead(BatchRun run, const Vector *vector, size_t block, size_t lane, int rows) {
    if (lane > 0 || !vector || !run.is_far)
        return;
    prefetch_in(run.batches, block + BLOCKS_AHEAD, sizeof(LaneBatch));
    prefetch_in(vector, block + BLOCKS_AHEAD, (size_t)rows * LANES * sizeof(Number));
}

TEMPLATE void push_run(BatchRun run, int rows, bool round, const Vector *impulse, const Vector *less,
                       SlotStore *slots) {
    LaneCell room, *cell = cell_open(run, &room);
    FOR_LANES (block, lane, run.blocks) {
        prefetch_ahead(run, impulse, block, lane, rows);
        Triple pushed = rows_load_less(impulse, less, block, lane, rows);
        if ((rows == 1 || is_cold(run, block)) && rows_are_zero(pushed, rows))
            continue;
        Lanes lanes = lanes_at(run, cell, block, lane, rows, round);
        Frame frame;
        frame_load(lanes, &frame);
        contact_apply(lanes, &frame, pushed, slots);
    }
    cell_close(run, cell);
}

TEMPLATE void pull_run(BatchRun run, int rows, bool round, const SlotStore *slots, const Vector *add,
                       Vector *result) {
    LaneCell room, *cell = cell_open(run, &room);
    FOR_LANES (block, lane, run.blocks) {
        Lanes lanes = lanes_at(run, cell, block, lane, rows, round);
        Frame frame;
        frame_load(lanes, &frame);
        prefetch_ahead(run, add, block, lane, rows);
        Real mobility;
        Triple added = add ? rows_load(add, block, lane, rows) : (Triple){0};
        rows_store(result, block, lane, rows, contact_velocity(lanes, &frame, slots, added, &mobility));
    }
}
