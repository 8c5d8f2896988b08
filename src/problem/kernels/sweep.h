/* The Gauss-Seidel sweep. One update is a long chain of dependent operations, with a division and a root in
   it. So a few blocks of one colour go through it in three short loops, which the processor can overlap. */
#pragma once

#include "problem/kernels/jacobian.h"

/* Keeps the spare lanes, which have no bodies, from dividing by zero. */
#define NO_MOBILITY 1e-150

/* WIDTH contacts on their way through the update. */
typedef struct Update {
    Frame frame;
    Triple velocity, step;
    /* The contact's block of N with the copies' masses, or a diagonal bound on it. Its inverse is a safe
     * step. */
    Real normal, tangent;
    Real coupling[2]; /* the slip that a unit normal impulse causes; none between spheres */
} Update;

typedef struct SweepLanes {
    LaneSums squares, largest, change, uphill;
} SweepLanes;

TEMPLATE Real block_entry(Lanes lanes, Side host, Side guest, int row, int column) {
    double unit = row == column;
    return host.inverse_mass *
               (unit + triple_dot(lever_arm(lanes, 0, row), lever_response(lanes, 0, column))) +
           guest.inverse_mass *
               (unit + triple_dot(lever_arm(lanes, 1, row), lever_response(lanes, 1, column)));
}

TEMPLATE void general_mobility(Update *update, Lanes lanes, FrictionLaw law, Side host, Side guest) {
    Real least = real_all(NO_MOBILITY);
    update->normal = update->tangent = real_max(block_entry(lanes, host, guest, 0, 0), least);
    if (law == LAW_NONE)
        return;
    Real first = block_entry(lanes, host, guest, 1, 1), second = block_entry(lanes, host, guest, 2, 2);
    Real mixed = block_entry(lanes, host, guest, 1, 2), spread = 0.5 * (first - second);
    update->tangent = real_max(0.5 * (first + second) + real_sqrt(spread * spread + mixed * mixed), least);
    update->coupling[0] = block_entry(lanes, host, guest, 1, 0);
    update->coupling[1] = block_entry(lanes, host, guest, 2, 0);
    if (law == LAW_RELAXED) {
        /* This law moves all three rows at once, so the bound has to cover their coupling too. */
        Real coupling = tangent_length((Triple){{least, update->coupling[0], update->coupling[1]}});
        update->normal += coupling;
        update->tangent += coupling;
    }
}

TEMPLATE void update_begin(Update *update, Lanes lanes, FrictionLaw law, Triple offset, const Slot *slots) {
    Side host = side_load(lanes, 0, slots), guest = side_load(lanes, 1, slots);
    frame_load(lanes, &update->frame);
    update->velocity = triple_add(contact_velocity(lanes, &update->frame, host, guest), offset);
    if (lanes.round) {
        update->normal = real_max(host.inverse_mass + guest.inverse_mass, real_all(NO_MOBILITY));
        update->tangent = (1 + SPHERE_RESPONSE) * update->normal;
    } else {
        general_mobility(update, lanes, law, host, guest);
    }
}

/* Exact Coulomb friction takes the normal impulse first, and then the tangential pair. */
TEMPLATE Triple updated_impulse(const Update *update, FrictionLaw law, bool round, Real friction,
                                Triple impulse) {
    Real normal_step = 1.0 / update->normal;
    Real tangent_step = round ? normal_step * (1 / (1 + SPHERE_RESPONSE)) : 1.0 / update->tangent;
    Triple wish = triple_sub(impulse, rows_scale(normal_step, tangent_step, update->velocity));
    Real normal = real_max(wish.at[0], real_all(0));
    if (law == LAW_NONE)
        return (Triple){{normal, real_all(0), real_all(0)}};
    if (law == LAW_RELAXED)
        return project_on_cone(wish, friction, update->tangent * normal_step);
    if (!round) {
        wish.at[1] -= tangent_step * update->coupling[0] * (normal - impulse.at[0]);
        wish.at[2] -= tangent_step * update->coupling[1] * (normal - impulse.at[0]);
    }
    return clamp_to_disc(normal, wish, friction);
}

TEMPLATE void update_solve(Update *update, FrictionLaw law, bool round, const double *friction, Sweep sweep,
                           size_t block, size_t lane, SweepLanes *sums) {
    const int rows = law_rows(law);
    Triple last = rows_load(sweep.impulse, block, lane, rows);
    Triple drift = triple_sub(last, rows_load(sweep.earlier, block, lane, rows));
    Triple start = triple_add(last, triple_scale(real_all(sweep.momentum), drift));
    Real mu = real_load(friction + block * LANES + lane);
    if (law == LAW_RELAXED && sweep.whole_cone)
        update->velocity.at[0] += mu * tangent_length(update->velocity);
    Triple result = updated_impulse(update, law, round, mu, start);
    Triple step = update->step = triple_sub(result, start);
    Triple correction = rows_scale(update->normal, update->tangent, step);
    rows_store(sweep.earlier, block, lane, rows, result);

    Real square = rows_dot(correction, correction, rows);
    sums_add(&sums->squares, lane, square);
    sums_raise(&sums->largest, lane, square);
    sums_add(&sums->change, lane, rows_dot(correction, step, rows));
    sums_add(&sums->uphill, lane, rows_dot(correction, triple_sub(last, result), rows));
}

/* The processor's own prefetching falls behind on five streams when other cores load the memory. */
TEMPLATE void prefetch_block(BatchRun run, size_t block, int rows, const double *friction,
                             const double *offset, Sweep sweep) {
    UNROLLED
    for (size_t line = 0; line < sizeof(Batch) / sizeof(Slot); line++)
        __builtin_prefetch((const Slot *)&run.batches[block] + line);
    __builtin_prefetch(friction + block * LANES);
    UNROLLED
    for (int row = 0; row < rows; row++) {
        size_t at = (block * (size_t)rows + (size_t)row) * LANES;
        __builtin_prefetch(offset + at);
        __builtin_prefetch(sweep.impulse + at);
        __builtin_prefetch(sweep.earlier + at);
    }
}

TEMPLATE void sweep_run(BatchRun run, FrictionLaw law, bool round, const double *friction,
                        const double *offset, Sweep sweep, Slot *slots, SweepSums *sums) {
    const int rows = law_rows(law);
    SweepLanes lane_sums = {0};
    Update updates[BLOCKS_AT_ONCE][LANES / WIDTH];
    for (Span span = {run.blocks.first, 0}; span.first < run.blocks.end; span.first = span.end) {
        span.end = span.first + run.alike[span.first];
        FOR_LANES (block, lane, span) {
            if (lane == 0)
                prefetch_block(run, block + 2 * (size_t)BLOCKS_AT_ONCE, rows, friction, offset, sweep);
            update_begin(&updates[block - span.first][lane / WIDTH], lanes_at(run, block, lane, rows, round),
                         law, rows_load(offset, block, lane, rows), slots);
        }
        FOR_LANES (block, lane, span) {
            update_solve(&updates[block - span.first][lane / WIDTH], law, round, friction, sweep, block, lane,
                         &lane_sums);
        }
        FOR_LANES (block, lane, span) {
            const Update *update = &updates[block - span.first][lane / WIDTH];
            contact_apply(lanes_at(run, block, lane, rows, round), &update->frame, update->step, slots);
        }
    }
    sums->correction.squares += sums_total(lane_sums.squares);
    sums->correction.largest = sums_largest(lane_sums.largest, sums->correction.largest);
    sums->change += sums_total(lane_sums.change);
    sums->uphill += sums_total(lane_sums.uphill);
}
