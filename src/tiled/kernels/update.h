/* The Gauss-Seidel update of WIDTH contacts, from their velocities and their own blocks of N. */
#pragma once

#include "tiled/kernels/block_solve.h"
#include "tiled/kernels/sections.h"

/* Keeps the spare lanes, which have no bodies, from dividing by zero. */
#define NO_MOBILITY (IS_SINGLE ? 1e-30 : 1e-150)

typedef struct Update {
    Triple velocity;
    Triple step, moved;   /* from the extrapolated impulse, and from the last */
    Real load;            /* the new one, as a speed */
    Real normal, tangent; /* a diagonal bound on the block, whose inverse is a safe step */
    Real block[3][3];     /* not filled for round contacts, whose block is that diagonal */
} Update;

/* The contacts' terms of a sweep's sums. */
typedef struct Figures {
    Real square, load, change, downhill;
} Figures;

/* De Saxce's form of the exact law is the relaxed update, with the slip times the friction added to the
   normal velocity. Any other factor has the same solutions, if the way onto the cone is tilted by it too. The
   factor also turns each error of slip into one of the normal impulse, and from about 1 on those grow. */
#define STEEPEST_TILT 0.6

TEMPLATE FrictionLaw sweep_law(FrictionLaw law, Sweep *sweep) {
    sweep->whole_cone &= law == LAW_COULOMB;
    return sweep->whole_cone ? LAW_RELAXED : law;
}

TEMPLATE void update_bound_block(Update *update, FrictionLaw law) {
    update->normal = update->tangent = real_max(update->block[0][0], real_of(NO_MOBILITY));
    if (law == LAW_NONE)
        return;
    Real mixed = real_of(0.5) * (update->block[1][2] + update->block[2][1]),
         spread = real_of(0.5) * (update->block[1][1] - update->block[2][2]);
    Real largest = real_of(0.5) * (update->block[1][1] + update->block[2][2]) +
                   real_sqrt(spread * spread + mixed * mixed);
    /* A stored problem may have contacts that cannot slip at all. */
    update->tangent = real_max(largest, real_of(1e-6) * update->normal);
    if (law == LAW_RELAXED) {
        /* This law moves all three rows at once, so the bound has to cover their coupling too. */
        Real coupling = tangent_length((Triple){{largest, update->block[1][0], update->block[2][0]}});
        update->normal += coupling;
        update->tangent += coupling;
    }
}

/* All laws but the relaxed one take the normal impulse first, and then the tangential pair. */
TEMPLATE Triple projected_step(const Update *update, FrictionLaw law, bool round, bool rigid, Real friction,
                               Real tilt, Triple impulse) {
    Real normal_step = real_of(1) / update->normal;
    Real tangent_step =
        round && rigid ? normal_step * real_of(1 / (1 + SPHERE_RESPONSE)) : real_of(1) / update->tangent;
    Triple wish = rows_sub_scaled(impulse, normal_step, tangent_step, update->velocity);
    Real normal = real_max(wish.at[0], real_of(0));
    if (!round)
        normal = real_if_negative(friction, wish.at[0], normal);
    if (law == LAW_NONE)
        return (Triple){{normal, real_of(0), real_of(0)}};
    if (!round && law != LAW_RELAXED) {
        wish.at[1] -= tangent_step * update->block[1][0] * (normal - impulse.at[0]);
        wish.at[2] -= tangent_step * update->block[2][0] * (normal - impulse.at[0]);
    }
    Triple result = law == LAW_RELAXED ? slide_onto_cone(wish, friction, tilt,
                                                         round && rigid ? real_of(1 + SPHERE_RESPONSE)
                                                                        : update->tangent * normal_step)
                                       : clamp_to_section(law, normal, wish, friction);
    return round ? result : unless_welded(result, friction, wish);
}

#ifndef __OPENCL_C_VERSION__
static Triple solve_blocks(const Update *update, FrictionLaw law, const Number *friction, Triple start,
                           Triple result) {
    Number block[3][3][WIDTH], velocity[3][WIDTH], impulse[3][WIDTH], results[3][WIDTH];
    memcpy(block, update->block, sizeof block);
    memcpy(velocity, &update->velocity, sizeof velocity);
    memcpy(impulse, &start, sizeof impulse);
    memcpy(results, &result, sizeof results);
    for (int lane = 0; lane < WIDTH; lane++) {
        ContactBlock contact = {.friction = (double)friction[lane]};
        double solved[3];
        for (int row = 0; row < 3; row++) {
            for (int column = 0; column < 3; column++)
                contact.mobility[row][column] = (double)block[row][column][lane];
            contact.velocity[row] = (double)velocity[row][lane];
            contact.impulse[row] = (double)impulse[row][lane];
            solved[row] = (double)results[row][lane];
        }
        if (contact.friction >= 0)
            block_solve(law, &contact, solved);
        for (int row = 0; row < 3; row++)
            results[row][lane] = (Number)solved[row];
    }
    memcpy(&result, results, sizeof results);
    return result;
}
#endif

/* How far momentum carries the last impulses. */
TEMPLATE Triple sweep_drift(Sweep sweep, size_t block, size_t lane, int rows) {
    return triple_scale(real_of(sweep.momentum), triple_sub(rows_load(sweep.impulse, block, lane, rows),
                                                            rows_load(sweep.earlier, block, lane, rows)));
}

/* With the options of plain Gauss-Seidel, which never takes a single-precision problem. */
TEMPLATE Triple relaxed_step(Update *update, FrictionLaw law, bool round, bool rigid, const Stored *friction,
                             Sweep sweep, Triple start) {
    if (!IS_SINGLE && sweep.omega != 1)
        update->velocity = triple_scale(real_of(sweep.omega), update->velocity);
    Real tilt = real_load(friction);
    if (law == LAW_RELAXED && sweep.whole_cone) {
        tilt = real_min(tilt, real_of(STEEPEST_TILT));
        update->velocity.at[0] = real_fma(round ? tilt : (Real)real_max(tilt, real_of(0)),
                                          tangent_length(update->velocity), update->velocity.at[0]);
    }
    Triple result = projected_step(update, law, round, rigid, real_load(friction), tilt, start);
#ifndef __OPENCL_C_VERSION__
    if (!IS_SINGLE && !round && sweep.solves_blocks && law_has_block_solve(law))
        result = solve_blocks(update, law, friction, start, result);
#endif
    if (!IS_SINGLE && sweep.lambda != 1)
        result = triple_add(start, triple_scale(real_of(sweep.lambda), triple_sub(result, start)));
    return result;
}

TEMPLATE void update_comply(Update *update, int rows, bool round, const Cones *cones, Triple start,
                            size_t block, size_t lane) {
    Real normal = lanes_load(cones->compliance, block, lane),
         tangent = lanes_load(cones->tangent_compliance, block, lane);
    update->normal += normal;
    update->tangent += tangent;
    UNROLLED
    for (int row = 0; row < rows; row++) {
        update->velocity.at[row] += (row == 0 ? normal : tangent) * start.at[row];
        if (!round)
            update->block[row][row] += row == 0 ? normal : tangent;
    }
}

/* `compliant` is null if all contacts are rigid. */
TEMPLATE void update_solve(Update *update, FrictionLaw law, bool round, const Vector *friction,
                           const Cones *compliant, Sweep sweep, size_t block, size_t lane) {
    const int rows = law_rows(law);
    Triple last = rows_load(sweep.impulse, block, lane, rows), drift = sweep_drift(sweep, block, lane, rows);
    Triple start = triple_add(last, drift);
    if (round)
        update->tangent = real_of(1 + SPHERE_RESPONSE) * update->normal;
    if (compliant)
        update_comply(update, rows, round, compliant, start, block, lane);
    Triple result = relaxed_step(update, law, round, !compliant,
                                 (const Stored *)friction + block * LANES + lane, sweep, start);
    rows_store(sweep.earlier, block, lane, rows, result);
    /* The slots stand at last + drift exactly, and not at `start`, which is rounded. */
    update->moved = triple_sub(result, last);
    update->step = triple_sub(update->moved, drift);
    /* Not by the bound, which differs between the two updates, so that loads would seem to jump with them. */
    update->load = (round ? update->normal : update->block[0][0]) *
                   (!round && compliant ? load_of(result, lanes_load(friction, block, lane)) : result.at[0]);
}

TEMPLATE Figures update_figures(const Update *update, int rows) {
    Triple correction = rows_scale(update->normal, update->tangent, update->step);
    return (Figures){rows_dot(correction, correction, rows), update->load,
                     rows_dot(correction, update->step, rows), rows_dot(correction, update->moved, rows)};
}
