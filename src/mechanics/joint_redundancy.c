/* Finds the rigid rows that others already imply, as in a closed loop or a door with two hinges, and tells
   them from those that contradict others. It looks at the geometry alone, so that mass ratios cannot confuse
   it. */
#include "mechanics/machinery.h"

/* The square of the sine between a row and the span of the earlier ones, below which it adds nothing. */
#define DEPENDENT 1e-8
/* Shares of the largest demand, and of the largest term of a combination, that count. */
#define MISMATCH 1e-3
#define INVOLVED 1e-3

static void write_plain_matrix(Machinery *machinery, const Mechanism *mechanism, const JointRow *rows) {
    const Scene *scene = machinery->scene;
    for (size_t i = 0; i < mechanism->bodies.count; i++)
        machinery->weights[mechanism->bodies.at[i]] = 1;
    for (size_t i = 0; i < mechanism->shape.rows; i++) {
        JointRow *row = &machinery->trial_rows.at[i];
        row->compliance = rows[i].compliance;
        for (int side = 0; side < 2; side++) {
            row->entry[side] = rows[i].entry[side];
            if (row->entry[side] == WORLD)
                continue;
            Vec3 turns = vec3_scale(1 / scene->bodies.at[row->entry[side]].span,
                                    free_axes(machinery->controls->types[row->entry[side]].locked >> 3));
            row->lever[side] =
                (Twist){rows[i].lever[side].linear, vec3_times(turns, rows[i].side[side].angular)};
        }
    }
    mechanism_matrix(mechanism, machinery->trial_rows.at, machinery->weights, machinery->matrix.at);
}

static bool is_dependent(const Machinery *machinery, Skyline shape, size_t row) {
    return machinery->included.at[row] && machinery->factor.at[skyline_at(shape, row, row)] == 0;
}

/* The first dependent row that contradicts the rows that it depends on, or else the count of rows. */
static size_t find_contradiction(Machinery *machinery, Skyline shape, const JointRow *rows) {
    double *mismatch = machinery->vector.at, largest = 0;
    for (size_t i = 0; i < shape.rows; i++) {
        mismatch[i] = rows[i].demand;
        largest = greater(largest, machinery->included.at[i] ? fabs(rows[i].demand) : 0);
    }
    skyline_forward(shape, machinery->factor.at, mismatch);
    size_t row = 0;
    while (row < shape.rows &&
           !(is_dependent(machinery, shape, row) && fabs(mismatch[row]) > MISMATCH * largest))
        row++;
    return row;
}

/* Marks the joints in the contradiction. Returns the row to give up: a motor if there is one, because a
   stalled motor does less harm than a joint that comes apart. */
static size_t blame(Machinery *machinery, Skyline shape, const JointRow *rows, size_t row) {
    double *terms = machinery->vector.at, largest = 0;
    memset(terms, 0, shape.rows * sizeof(double));
    terms[row] = 1;
    skyline_backward(shape, machinery->factor.at, terms);
    for (size_t i = 0; i < shape.rows; i++)
        largest = greater(largest, fabs(terms[i]));
    for (size_t i = 0; i < shape.rows; i++) {
        if (fabs(terms[i]) > INVOLVED * largest) {
            joint_note_conflict(&machinery->joints[rows[i].joint]);
            row = rows[i].role == ROW_MOTOR ? i : row;
        }
    }
    return row;
}

/* Also for rows that are not rigid: a motor or a limit along an axis that its bodies have locked. */
static bool moves_nothing(const Machinery *machinery, Skyline shape, const JointRow *rows, size_t row) {
    return machinery->matrix.at[skyline_at(shape, row, row)] <= DEPENDENT * DEPENDENT &&
           rows[row].compliance == 0;
}

void mechanism_drop_redundant(Machinery *machinery, const Mechanism *mechanism, JointRow *rows) {
    Skyline shape = mechanism->shape;
    write_plain_matrix(machinery, mechanism, rows);
    for (size_t i = 0; i < shape.rows; i++) {
        machinery->included.at[i] = row_is_rigid(&rows[i]);
        if (moves_nothing(machinery, shape, rows, i))
            machinery->matrix.at[skyline_at(shape, i, i)] = 0;
    }
    for (;;) {
        skyline_factor(shape, machinery->matrix.at, machinery->included.at, DEPENDENT, machinery->factor.at);
        size_t row = find_contradiction(machinery, shape, rows);
        if (row == shape.rows)
            break;
        row = blame(machinery, shape, rows, row);
        rows[row].low = rows[row].high = 0;
        machinery->included.at[row] = false;
    }
    for (size_t i = 0; i < shape.rows; i++)
        if (is_dependent(machinery, shape, i) || moves_nothing(machinery, shape, rows, i))
            rows[i].low = rows[i].high = 0;
}
