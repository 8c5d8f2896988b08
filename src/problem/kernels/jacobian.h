/* The two bodies of WIDTH contacts, and the maps D^T and M^-1 D between them and the contacts' rows. */
#pragma once

#include "problem/kernels/lanes.h"

/* Of a solid sphere: the radius squared over the moment of inertia, at unit mass. */
#define SPHERE_RESPONSE 2.5

typedef struct Side {
    Triple linear, rim;
    Real inverse_mass, share;
} Side;

typedef struct Pairs {
    int rows;
    bool round;
    const Batch *batch;
    const Levers *levers;
    size_t lane;
    Triple axis[3]; /* the normal and the tangents */
    Side side[2];
} Pairs;

/* Spheres without friction do not turn. */
TEMPLATE bool pairs_turn(const Pairs *pairs) {
    return pairs->rows > 1 || !pairs->round;
}

/* As vec3_tangents. Computing them costs less than fetching them. */
TEMPLATE void complete_frame(Triple axis[3]) {
    Real x = axis[0].at[0], y = axis[0].at[1], z = axis[0].at[2];
    Real sign = real_sign(z), scale = -1.0 / (sign + z), mixed = x * y * scale;
    axis[1] = (Triple){{1.0 + sign * x * x * scale, sign * mixed, -sign * x}};
    axis[2] = (Triple){{mixed, sign + y * y * scale, -y}};
}

TEMPLATE void half_slots_load(const double *base, const int32_t *slot, Triple *vector, Real *fourth) {
    Real quad[4];
    quads_load(base, slot, quad);
    *vector = (Triple){{quad[0], quad[1], quad[2]}};
    *fourth = quad[3];
}

TEMPLATE void half_slots_store(double *base, const int32_t *slot, Triple vector, Real fourth) {
    quads_store(base, slot, (Real[4]){vector.at[0], vector.at[1], vector.at[2], fourth});
}

TEMPLATE Pairs pairs_load(BatchRun run, size_t block, size_t lane, int rows, bool round, const Slot *slots) {
    Pairs pairs = {.rows = rows, .round = round, .batch = &run.batches[block], .lane = lane};
    pairs.levers = round ? NULL : &run.levers[block - run.blocks.first];
    pairs.axis[0] = triple_load(&pairs.batch->normal[0][lane], 3);
    if (rows > 1)
        complete_frame(pairs.axis);
    for (int s = 0; s < 2; s++) {
        Side *side = &pairs.side[s];
        half_slots_load((const double *)slots, &pairs.batch->slot[s][lane], &side->linear, &side->inverse_mass);
        if (pairs_turn(&pairs))
            half_slots_load((const double *)slots + 4, &pairs.batch->slot[s][lane], &side->rim, &side->share);
    }
    return pairs;
}

TEMPLATE Triple pairs_arm(const Pairs *pairs, int side, int row) {
    return triple_load(&pairs->levers->arm[side][row][0][pairs->lane], 3);
}

TEMPLATE Triple pairs_response(const Pairs *pairs, int side, int row) {
    return triple_load(&pairs->levers->response[side][row][0][pairs->lane], 3);
}

/* The host's velocity relative to the guest's, at the contact. */
TEMPLATE Triple pairs_velocity(const Pairs *pairs) {
    const Side *host = &pairs->side[0], *guest = &pairs->side[1];
    Triple linear = triple_sub(host->linear, guest->linear), velocity = {0};
    for (int row = 0; row < pairs->rows; row++) {
        velocity.at[row] = triple_dot(pairs->axis[row], linear);
        if (!pairs->round)
            velocity.at[row] +=
                triple_dot(pairs_arm(pairs, 0, row), host->rim) - triple_dot(pairs_arm(pairs, 1, row), guest->rim);
    }
    if (pairs->round && pairs->rows > 1) {
        Triple rim = triple_add(host->rim, guest->rim);
        velocity.at[1] -= triple_dot(pairs->axis[2], rim);
        velocity.at[2] += triple_dot(pairs->axis[1], rim);
    }
    return velocity;
}

/* What an impulse on the host adds to one side's rim velocity, at unit inverse mass. */
TEMPLATE Triple pairs_spin(const Pairs *pairs, int side, Triple impulse) {
    if (pairs->round)
        return triple_sub(triple_scale(SPHERE_RESPONSE * impulse.at[2], pairs->axis[1]),
                          triple_scale(SPHERE_RESPONSE * impulse.at[1], pairs->axis[2]));
    Triple spin = triple_scale(impulse.at[0], pairs_response(pairs, side, 0));
    for (int row = 1; row < pairs->rows; row++)
        spin = triple_add(spin, triple_scale(impulse.at[row], pairs_response(pairs, side, row)));
    return side == 0 ? spin : triple_scale(real_all(-1), spin);
}

TEMPLATE void pairs_apply(const Pairs *pairs, Triple impulse, Slot *slots) {
    Triple push = triple_scale(impulse.at[0], pairs->axis[0]);
    for (int row = 1; row < pairs->rows; row++)
        push = triple_add(push, triple_scale(impulse.at[row], pairs->axis[row]));
    for (int s = 0; s < 2; s++) {
        const Side *side = &pairs->side[s];
        const int32_t *slot = &pairs->batch->slot[s][pairs->lane];
        Triple gain = triple_scale(side->inverse_mass, push);
        half_slots_store((double *)slots, slot, s == 0 ? triple_add(side->linear, gain) : triple_sub(side->linear, gain),
                         side->inverse_mass);
        if (pairs_turn(pairs))
            half_slots_store((double *)slots + 4, slot,
                             triple_add(side->rim, triple_scale(side->inverse_mass, pairs_spin(pairs, s, impulse))),
                             side->share);
    }
}

/* An entry of the contact's own 3 x 3 block of N, with the masses of the copies. Not for round batches. */
TEMPLATE Real pairs_mobility(const Pairs *pairs, int row, int column) {
    Real sum = real_all(0);
    for (int s = 0; s < 2; s++)
        sum += pairs->side[s].inverse_mass *
               ((double)(row == column) + triple_dot(pairs_arm(pairs, s, row), pairs_response(pairs, s, column)));
    return sum;
}

TEMPLATE void push_run(BatchRun run, int rows, bool round, const double *impulse, Slot *slots) {
    FOR_LANES(block, lane, run.blocks) {
        Pairs pairs = pairs_load(run, block, lane, rows, round, slots);
        pairs_apply(&pairs, rows_load(impulse, block, lane, rows), slots);
    }
}

TEMPLATE void pull_run(BatchRun run, int rows, bool round, const Slot *slots, const double *add, double *result) {
    FOR_LANES(block, lane, run.blocks) {
        Pairs pairs = pairs_load(run, block, lane, rows, round, slots);
        Triple velocity = pairs_velocity(&pairs);
        if (add)
            velocity = triple_add(velocity, rows_load(add, block, lane, rows));
        rows_store(result, block, lane, rows, velocity);
    }
}
