/* Symmetric matrices whose rows are stored from their first entry to the diagonal, and their L D L^T factors.
   Rows can be left out, and those that depend on earlier ones are found on the way, which a library's
   Cholesky would refuse. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/portable.h"

typedef struct Skyline {
    size_t rows;
    GLOBAL const size_t *start; /* of each row's entries, and then their count */
} Skyline;

static inline size_t skyline_first_column(Skyline shape, size_t row) {
    return row + 1 - (shape.start[row + 1] - shape.start[row]);
}

/* Where an entry is stored. The column is at most the row. */
static inline size_t skyline_at(Skyline shape, size_t row, size_t column) {
    return shape.start[row + 1] - 1 - (row - column);
}

/* Factors the `included` rows. One whose pivot is below `threshold` times its diagonal is left out too. The
   factor's diagonal holds the inverse pivots, which are 0 for the rows that are out. */
void skyline_factor(Skyline shape, GLOBAL const double *matrix, GLOBAL const bool *included, double threshold,
                    GLOBAL double *factor);

/* Solves in place. The rows that are out get 0. */
void skyline_solve(Skyline shape, GLOBAL const double *factor, GLOBAL double *vector);

/* The halves of that: with L, and with L^T. After the first, a dependent row holds its mismatch. The second,
   from such a row's unit vector, gives the combination of rows that vanishes. */
void skyline_forward(Skyline shape, GLOBAL const double *factor, GLOBAL double *vector);
void skyline_backward(Skyline shape, GLOBAL const double *factor, GLOBAL double *vector);
