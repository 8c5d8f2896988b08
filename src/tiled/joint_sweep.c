#include "tiled/joint_sweep.h"

#include "base/prefetch.h"

#define LOST_PIVOT 1e-14
/* A step this many times larger than the error that it answers has met a contradiction. */
#define ABSURD 1e8

enum { MOST_STEPS = 50 };

typedef struct BlockSolve {
    GLOBAL JointBlock *block;
    Skyline shape;
    GLOBAL const double *matrix;
    GLOBAL double *factor;
    GLOBAL BlockRow *rows;
    GLOBAL double *low, *high;
    GLOBAL const double *offset; /* by row, as are the rest */
    GLOBAL double *impulse, *velocity, *step;
    GLOBAL bool *in_factor, *free, *stopped;
    GLOBAL Slot *slots;
} BlockSolve;

static void find_velocities(const BlockSolve *solve) {
    for (size_t i = 0; i < solve->shape.rows; i++)
        solve->velocity[i] = solve->offset[i] + joint_row_pull(&solve->rows[i], solve->slots) +
                             solve->rows[i].compliance * solve->impulse[i];
}

static void set_impulse(const BlockSolve *solve, size_t row, double impulse) {
    impulse = clamp(impulse, solve->low[row], solve->high[row]);
    if (impulse != solve->impulse[row])
        joint_row_push(&solve->rows[row], impulse - solve->impulse[row], solve->slots);
    solve->impulse[row] = impulse;
}

static void find_step(const BlockSolve *solve) {
    bool is_factored = solve->block->factored;
    for (size_t i = 0; i < solve->shape.rows; i++) {
        bool pressed = (solve->impulse[i] <= solve->low[i] && solve->velocity[i] >= 0) ||
                       (solve->impulse[i] >= solve->high[i] && solve->velocity[i] <= 0);
        solve->free[i] = !pressed && !solve->stopped[i];
        solve->step[i] = -solve->velocity[i];
        is_factored = is_factored && solve->in_factor[i] == solve->free[i];
        solve->in_factor[i] = solve->free[i];
    }
    if (!is_factored)
        skyline_factor(solve->shape, solve->matrix, solve->free, LOST_PIVOT, solve->factor);
    solve->block->factored = true;
    skyline_solve(solve->shape, solve->factor, solve->step);
}

static double bound_ahead(const BlockSolve *solve, size_t row) {
    return solve->step[row] > 0 ? solve->high[row] : solve->low[row];
}

/* The share of the step that takes a row to its bound. */
static double room_of(const BlockSolve *solve, size_t row) {
    double bound = bound_ahead(solve, row);
    return solve->step[row] == 0 || isinf(bound) ? INFINITY
                                                 : (bound - solve->impulse[row]) / solve->step[row];
}

static double largest_free_error(const BlockSolve *solve) {
    double error = 0;
    for (size_t i = 0; i < solve->shape.rows; i++)
        error = greater(error, solve->free[i] ? fabs(solve->velocity[i]) : 0);
    return error;
}

/* A limit that a rigid motor or a drive forces through another joint has no answer. It gives way. */
static bool give_up_limit(const BlockSolve *solve) {
    double error = -1;
    for (size_t i = 0; i < solve->shape.rows; i++) {
        if (!solve->rows[i].is_limit)
            continue;
        error = error < 0 ? largest_free_error(solve) : error;
        if (!(solve->step[i] * solve->matrix[skyline_at(solve->shape, i, i)] > ABSURD * error))
            continue;
        for (size_t k = 0; k < solve->shape.rows; k++)
            if (fabs(solve->step[k]) > 1e-3 * solve->step[i])
                solve->rows[k].findings |= ROW_IN_CONFLICT;
        solve->rows[i].findings |= ROW_GIVEN_UP;
        solve->high[i] = 0;
        set_impulse(solve, i, 0);
        return true;
    }
    return false;
}

/* Goes as far as the bounds allow. Returns whether that was all the way. */
static bool take_step(const BlockSolve *solve) {
    double share = 1;
    for (size_t i = 0; i < solve->shape.rows; i++)
        share = lesser(room_of(solve, i), share);
    if (share == 1 && give_up_limit(solve))
        return false;
    for (size_t i = 0; i < solve->shape.rows; i++) {
        bool arrives = room_of(solve, i) <= share;
        solve->stopped[i] |= arrives;
        set_impulse(solve, i, arrives ? bound_ahead(solve, i) : solve->impulse[i] + share * solve->step[i]);
    }
    return share == 1;
}

/* Returns whether any impulse has changed, if only in the sign of a zero. */
static bool keep_within_bounds(const BlockSolve *solve) {
    bool changed = false;
    for (size_t i = 0; i < solve->shape.rows; i++) {
        double before = solve->impulse[i];
        set_impulse(solve, i, before);
        changed |= solve->impulse[i] != before || copysign(1.0, solve->impulse[i]) != copysign(1.0, before);
        solve->stopped[i] = false;
    }
    return changed;
}

/* The velocities are those of the impulses, before and after. */
static void solve_block(const BlockSolve *solve) {
    if (keep_within_bounds(solve))
        find_velocities(solve);
    bool has_arrived = false;
    for (int steps = 0; steps < MOST_STEPS && !has_arrived; steps++) {
        find_step(solve);
        has_arrived = take_step(solve);
        find_velocities(solve);
    }
}

static GLOBAL double *work_of(JointArrays arrays, GLOBAL const JointBlock *block, size_t which) {
    return arrays.work + WORK_NUMBERS * block->first_row + which * block->rows;
}

static BlockSolve block_solve_of(JointArrays arrays, GLOBAL JointBlock *block, const Cones *cones,
                                 GLOBAL Slot *slots) {
    size_t bound = bounded_index(cones, block->first_lane);
    GLOBAL bool *flags = arrays.flags + WORK_FLAGS * block->first_row;
    return (BlockSolve){block,
                        {block->rows, arrays.starts + block->first_start},
                        arrays.matrix + block->first_entry,
                        arrays.factor + block->first_entry,
                        arrays.rows + block->first_row,
                        cones->bounded.low + bound,
                        cones->bounded.high + bound,
                        work_of(arrays, block, WORK_OFFSET),
                        work_of(arrays, block, WORK_IMPULSE),
                        work_of(arrays, block, WORK_VELOCITY),
                        work_of(arrays, block, WORK_STEP),
                        flags + FLAG_IN_FACTOR * block->rows,
                        flags + FLAG_FREE * block->rows,
                        flags + FLAG_STOPPED * block->rows,
                        slots};
}

#ifndef __OPENCL_C_VERSION__
/* A small mechanism uses one line in several, which the processor does not foresee. */
static void prefetch_lanes(const JointBlock *block, const Cones *cones, const Vector *offset, Sweep sweep) {
    size_t lane = block->first_lane + (size_t)JOINT_BLOCKS_AHEAD * LANES,
           at = vector_index(lane, law_rows(cones->law));
    if (lane >= cones->bounded.blocks.end * LANES)
        return;
    prefetch_line((const double *)offset + at);
    prefetch_line((const double *)sweep.impulse + at);
    prefetch_line((const double *)sweep.earlier + at);
    prefetch_line((const double *)cones->mobility + lane);
    prefetch_line(cones->bounded.low + bounded_index(cones, lane));
    prefetch_line(cones->bounded.high + bounded_index(cones, lane));
}
#else
#define prefetch_lanes(block, cones, offset, sweep)
#endif

void joints_sweep(JointArrays arrays, GLOBAL JointBlock *block, const Cones *cones, const Vector *offset,
                  Sweep sweep, GLOBAL Slot *slots) {
    prefetch_lanes(block, cones, offset, sweep);
    BlockSolve solve = block_solve_of(arrays, block, cones, slots);
    GLOBAL const double *last = (GLOBAL const double *)sweep.impulse;
    GLOBAL double *earlier = (GLOBAL double *)sweep.earlier, *start = work_of(arrays, block, WORK_START),
                  *start_velocity = work_of(arrays, block, WORK_START_VELOCITY);
    for (size_t i = 0; i < block->rows; i++) {
        size_t at = vector_index(block->first_lane + i, law_rows(cones->law));
        work_of(arrays, block, WORK_OFFSET)[i] = ((GLOBAL const double *)offset)[at];
        start[i] = solve.impulse[i] = last[at] + sweep.momentum * (last[at] - earlier[at]);
    }
    find_velocities(&solve);
    for (size_t i = 0; i < block->rows; i++)
        start_velocity[i] = solve.velocity[i];
    solve_block(&solve);
    for (size_t i = 0; i < block->rows; i++) {
        size_t at = vector_index(block->first_lane + i, law_rows(cones->law));
        double correction = solve.velocity[i] - start_velocity[i], step = solve.impulse[i] - start[i];
        work_of(arrays, block, WORK_SQUARE)[i] = step != 0 ? correction * correction : 0;
        work_of(arrays, block, WORK_LOAD)[i] =
            solve.impulse[i] * bounded_mobility(cones, block->first_lane + i);
        work_of(arrays, block, WORK_CHANGE)[i] = correction * step;
        work_of(arrays, block, WORK_UPHILL)[i] = correction * (last[at] - solve.impulse[i]);
        earlier[at] = solve.impulse[i];
    }
}

void joints_add_sums(JointArrays arrays, GLOBAL const JointBlock *block, SweepSums *sums) {
    for (size_t i = 0; i < block->rows; i++)
        sweep_sums_add(sums, (SweepSums){error_sums_of(work_of(arrays, block, WORK_SQUARE)[i],
                                                       work_of(arrays, block, WORK_LOAD)[i]),
                                         work_of(arrays, block, WORK_CHANGE)[i],
                                         work_of(arrays, block, WORK_UPHILL)[i], 0});
}
