/* Rolling and spinning friction. A contact's torques are updated with its forces, after them and before
   either reaches the slots, so that both share one frame and one pass over those. */
#pragma once

#include "tiled/kernels/jacobian.h"
#include "tiled/kernels/update.h"

/* What WIDTH contacts add to the rim velocities of their hosts and guests, at unit inverse mass. */
typedef struct Spins {
    Triple side[2];
} Spins;

/* The resistances of WIDTH contacts. */
typedef struct Torques {
    const LaneResistances *own;
    const LaneTorqueLevers *levers; /* null if they are round */
    size_t block, lane;             /* of their rows in a vector */
} Torques;

TEMPLATE Torques torques_at(BatchRun run, size_t block, size_t lane, bool round) {
    return (Torques){(const LaneResistances *)run.resistances + block,
                     round ? NULL : (const LaneTorqueLevers *)run.torque_levers + (block - run.blocks.first),
                     run.first_resisted + block, lane};
}

TEMPLATE Triple torque_lever(Torques torques, int side, int row) {
    return triple_load(&torques.levers->arm[side][row][0][torques.lane], 3);
}

TEMPLATE Real round_lever(Torques torques, int side) {
    return real_load(&torques.own->lever[side][torques.lane]);
}

TEMPLATE Spins rims_load(Lanes lanes, const SlotStore *slots) {
    Real host[4], guest[4];
    rims_of_slots(slots, &lanes.batch->slot[0][lanes.lane], host);
    rims_of_slots(slots, &lanes.batch->slot[1][lanes.lane], guest);
    return (Spins){{triple_at(host), triple_at(guest)}};
}

/* Adds to `rate` how fast the hosts turn on the guests. */
TEMPLATE Triple torque_rate(Torques torques, bool round, const Frame *frame, Spins rims, Triple rate) {
    if (round) {
        Triple relative = triple_add_scaled(triple_scale(round_lever(torques, 0), rims.side[0]),
                                            round_lever(torques, 1), rims.side[1]);
        UNROLLED
        for (int row = 0; row < 3; row++)
            rate.at[row] = triple_add_dot(rate.at[row], frame->axis[row], relative);
        return rate;
    }
    UNROLLED
    for (int row = 0; row < 3; row++)
        rate.at[row] =
            triple_add_dot(triple_add_dot(rate.at[row], torque_lever(torques, 0, row), rims.side[0]),
                           torque_lever(torques, 1, row), rims.side[1]);
    return rate;
}

TEMPLATE Spins add_torque_spins(Torques torques, bool round, const Frame *frame, Triple torque, Spins spins) {
    torque = triple_scale(real_of(SPHERE_RESPONSE), torque);
    Triple in_space = frame_combine(frame, torque, 3);
    UNROLLED
    for (int side = 0; side < 2; side++) {
        if (round) {
            spins.side[side] = triple_add_scaled(spins.side[side], round_lever(torques, side), in_space);
            continue;
        }
        UNROLLED
        for (int row = 0; row < 3; row++)
            spins.side[side] =
                triple_add_scaled(spins.side[side], torque.at[row], torque_lever(torques, side, row));
    }
    return spins;
}

/* As contact_apply, with the torques. */
TEMPLATE void resisted_apply(Lanes lanes, Torques torques, const Frame *frame, Triple force, Triple torque,
                             SlotStore *slots) {
    Spins spins = {{contact_spin(lanes, frame, 0, force), contact_spin(lanes, frame, 1, force)}};
    spins = add_torque_spins(torques, lanes.round, frame, torque, spins);
    contact_push(lanes, frame, force, spins.side, slots);
}

/* Spinning is bounded by an interval, and rolling by a disc. */
TEMPLATE Triple clamp_torque(const LaneResistances *own, size_t lane, bool round, Real pressure,
                             Triple wish) {
    Real spinning = real_load(&own->spinning[lane]);
    Triple bounded = clamp_to_disc(clamp_around_zero(wish.at[0], spinning * pressure), wish,
                                   real_load(&own->rolling[lane]) * pressure);
    return round ? bounded : unless_welded(bounded, spinning, wish);
}

/* The vector whose normal impulses bound the torques. */
TEMPLATE const Vector *pressures_of(const Cones *cones, const Vector *in_hand) {
    return cones->resisted.frozen ? cones->resisted.frozen : in_hand;
}

TEMPLATE Real pressure_in(const Vector *pressures, size_t block, size_t lane) {
    return real_max(lanes_load(pressures, 3 * block, lane), real_of(0));
}

TEMPLATE void resisted_push_run(BatchRun run, bool round, const Vector *impulse, const Vector *less,
                                SlotStore *slots) {
    LaneCell room, *cell = cell_open(run, &room);
    FOR_LANES (block, lane, run.blocks) {
        Lanes lanes = lanes_at(run, cell, block, lane, 3, round);
        Torques torques = torques_at(run, block, lane, round);
        Frame frame;
        frame_load(lanes, &frame);
        resisted_apply(lanes, torques, &frame, rows_load_less(impulse, less, block, lane, 3),
                       rows_load_less(impulse, less, torques.block, lane, 3), slots);
    }
    cell_close(run, cell);
}

/* A problem without friction has no use for these rows. */
TEMPLATE void torques_pull_run(BatchRun run, int rows, bool round, const SlotStore *slots, const Vector *add,
                               Vector *result) {
    FOR_LANES (block, lane, run.blocks) {
        Torques torques = torques_at(run, block, lane, round);
        if (rows == 1) {
            rows_store(result, torques.block, lane, 1, (Triple){0});
            continue;
        }
        Lanes lanes = lanes_at(run, NULL, block, lane, 3, round);
        Frame frame;
        frame_load(lanes, &frame);
        Triple added = add ? rows_load(add, torques.block, lane, 3) : (Triple){0};
        rows_store(result, torques.block, lane, 3,
                   torque_rate(torques, round, &frame, rims_load(lanes, slots), added));
    }
}

/* Readies `update` to solve. The forces have taken their step, which the slots do not have yet. */
TEMPLATE void torque_begin(Update *update, Lanes lanes, Torques torques, const Frame *frame,
                           Triple force_step, Triple rate, const SlotStore *slots) {
    if (lanes.round) {
        Real coupling = real_load(&torques.own->coupling[torques.lane]);
        rate.at[1] = real_fma(coupling, force_step.at[2], rate.at[1]);
        rate.at[2] = real_fnma(coupling, force_step.at[1], rate.at[2]);
        update->normal = update->tangent =
            real_max(real_load(&torques.own->mobility[torques.lane]), real_of(NO_MOBILITY));
    } else {
        UNROLLED
        for (int row = 0; row < 3; row++)
            rate.at[row] = triple_add_dot(
                rate.at[row], triple_load(&torques.levers->coupling[row][0][torques.lane], 3), force_step);
        update->normal =
            real_max(real_load(&torques.levers->mobility[0][torques.lane]), real_of(NO_MOBILITY));
        update->tangent =
            real_max(real_load(&torques.levers->mobility[1][torques.lane]), real_of(NO_MOBILITY));
    }
    update->velocity = torque_rate(torques, lanes.round, frame, rims_load(lanes, slots), rate);
}

/* As update_solve. */
TEMPLATE void torque_solve(Update *update, Torques torques, bool round, const Cones *cones, Real pressure,
                           Sweep sweep) {
    Triple last = rows_load(sweep.impulse, torques.block, torques.lane, 3),
           drift = sweep_drift(sweep, torques.block, torques.lane, 3);
    if (!round && cones->compliance)
        update_comply(update, 3, true, cones, triple_add(last, drift), torques.block, torques.lane);
    Triple wish = rows_sub_scaled(triple_add(last, drift), real_of(1) / update->normal,
                                  real_of(1) / (round ? update->normal : update->tangent), update->velocity);
    Triple result = clamp_torque(torques.own, torques.lane, round, pressure, wish);
    rows_store(sweep.earlier, torques.block, torques.lane, 3, result);
    update->moved = triple_sub(result, last);
    update->step = triple_sub(update->moved, drift);
    update->load = real_of(0);
}

TEMPLATE Triple torque_stepped(const Cones *cones, size_t block, size_t lane, Real step, Real pressure,
                               const Vector *impulse, const Vector *velocity) {
    size_t twin = cones->resisted.blocks.first + block;
    step /= lanes_load(cones->mobility, twin, lane);
    return clamp_torque(
        (const LaneResistances *)cones->resisted.at + block, lane, false, pressure,
        rows_sub_scaled(rows_load(impulse, twin, lane, 3), step, step, rows_load(velocity, twin, lane, 3)));
}

/* Both take a span of contacts. The first needs their own new impulses in `result`. */
static void torques_descend(Span span, const Cones *cones, double step, const Vector *impulse,
                            const Vector *velocity, Vector *result) {
    FOR_LANES (block, lane, span) {
        size_t twin = cones->resisted.blocks.first + block;
        if (cones->law == LAW_NONE)
            rows_store(result, twin, lane, 1, (Triple){0});
        else
            rows_store(result, twin, lane, 3,
                       torque_stepped(cones, block, lane, real_of(step),
                                      pressure_in(pressures_of(cones, result), block, lane), impulse,
                                      velocity));
    }
}

TEMPLATE ErrorTerms torque_error_terms(const Cones *cones, size_t block, size_t lane, const Vector *impulse,
                                       const Vector *velocity) {
    size_t twin = cones->resisted.blocks.first + block;
    Triple stepped =
        torque_stepped(cones, block, lane, real_of(1), pressure_in(pressures_of(cones, impulse), block, lane),
                       impulse, velocity);
    Triple error = triple_scale(lanes_load(cones->mobility, twin, lane),
                                triple_sub(rows_load(impulse, twin, lane, 3), stepped));
    return (ErrorTerms){rows_dot(error, error, 3), real_of(0)};
}

static LaneErrors torques_add_errors(LaneErrors errors, Span span, const Cones *cones, const Vector *impulse,
                                     const Vector *velocity) {
    FOR_LANES (block, lane, span)
        errors_add(&errors, lane, torque_error_terms(cones, block, lane, impulse, velocity));
    return errors;
}
