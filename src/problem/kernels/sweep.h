/* The Gauss-Seidel update of WIDTH contacts that share no body. */
#pragma once

#include "problem/kernels/jacobian.h"

/* Keeps the spare lanes, which have no bodies, from dividing by zero. */
#define NO_MOBILITY 1e-150

/* The contact's block of N, or a diagonal bound on it, which makes its inverse a safe step length. */
typedef struct Mobility {
    Real normal, tangent;
    Real coupling[2]; /* the slip that a unit normal impulse causes */
} Mobility;

TEMPLATE Mobility contact_mobility(const Pairs *pairs, FrictionLaw law) {
    Real least = real_all(NO_MOBILITY);
    if (pairs->round) {
        Real normal = real_max(pairs->side[0].inverse_mass + pairs->side[1].inverse_mass, least);
        return (Mobility){.normal = normal, .tangent = (1 + SPHERE_RESPONSE) * normal};
    }
    Mobility mobility = {.normal = real_max(pairs_mobility(pairs, 0, 0), least), .tangent = least};
    if (law == LAW_NONE)
        return mobility;
    Real first = pairs_mobility(pairs, 1, 1), second = pairs_mobility(pairs, 2, 2), mixed = pairs_mobility(pairs, 1, 2);
    Real spread = 0.5 * (first - second);
    mobility.tangent = real_max(0.5 * (first + second) + real_sqrt(spread * spread + mixed * mixed), least);
    for (int i = 0; i < 2; i++)
        mobility.coupling[i] = pairs_mobility(pairs, 1 + i, 0);
    if (law == LAW_RELAXED) {
        /* This law moves all three rows at once, so the bound has to cover their coupling too. */
        Real coupling = tangent_length((Triple){{least, mobility.coupling[0], mobility.coupling[1]}});
        mobility.normal += coupling;
        mobility.tangent += coupling;
    }
    return mobility;
}

/* Exact Coulomb friction takes the normal impulse first, and then the tangential pair. */
TEMPLATE Triple updated_impulse(FrictionLaw law, bool round, Mobility mobility, Real friction, Triple impulse,
                                Triple velocity) {
    Real normal_step = 1.0 / mobility.normal;
    Real tangent_step = round ? normal_step * (1 / (1 + SPHERE_RESPONSE)) : 1.0 / mobility.tangent;
    Triple wish = triple_sub(impulse, rows_scale(normal_step, tangent_step, velocity));
    Real normal = real_max(wish.at[0], real_all(0));
    if (law == LAW_NONE)
        return (Triple){{normal, real_all(0), real_all(0)}};
    if (law == LAW_RELAXED)
        return project_on_cone(wish, friction, mobility.tangent * normal_step);
    for (int i = 0; i < 2 && !round; i++)
        wish.at[1 + i] -= tangent_step * mobility.coupling[i] * (normal - impulse.at[0]);
    return clamp_to_disc(normal, wish, friction);
}

TEMPLATE void sweep_run(BatchRun run, FrictionLaw law, bool round, const double *friction, const double *offset,
                        Sweep sweep, Slot *slots, SweepSums *sums) {
    const int rows = law_rows(law);
    LaneSums squares = {0}, largest = {0}, change = {0}, uphill = {0};
    FOR_LANES(block, lane, run.blocks) {
        Triple last = rows_load(sweep.impulse, block, lane, rows);
        Triple drift = triple_sub(last, rows_load(sweep.earlier, block, lane, rows));
        Triple start = triple_add(last, triple_scale(real_all(sweep.momentum), drift));
        Pairs pairs = pairs_load(run, block, lane, rows, round, slots);
        Triple velocity = triple_add(pairs_velocity(&pairs), rows_load(offset, block, lane, rows));
        Mobility mobility = contact_mobility(&pairs, law);
        Triple result =
            updated_impulse(law, round, mobility, real_load(friction + block * LANES + lane), start, velocity);
        Triple step = triple_sub(result, start);
        pairs_apply(&pairs, step, slots);
        rows_store(sweep.earlier, block, lane, rows, result);

        Triple correction = rows_scale(mobility.normal, mobility.tangent, step);
        Real square = rows_dot(correction, correction, rows);
        sums_add(&squares, lane, square);
        sums_raise(&largest, lane, square);
        sums_add(&change, lane, rows_dot(correction, step, rows));
        sums_add(&uphill, lane, rows_dot(correction, triple_sub(last, result), rows));
    }
    sums->correction.squares += sums_total(squares);
    sums->correction.largest = sums_largest(largest, sums->correction.largest);
    sums->change += sums_total(change);
    sums->uphill += sums_total(uphill);
}
