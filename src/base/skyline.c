#include "base/skyline.h"

static double sum_of_products(GLOBAL const double *a, GLOBAL const double *b, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

static void factor_row(Skyline shape, size_t row, double threshold, GLOBAL double *factor) {
    size_t first = skyline_first_column(shape, row);
    GLOBAL double *entries = factor + shape.start[row];
    double diagonal = entries[row - first], pivot = diagonal;
    for (size_t above = first; above < row; above++) {
        size_t shared =
            skyline_first_column(shape, above) > first ? skyline_first_column(shape, above) : first;
        entries[above - first] -= sum_of_products(entries + (shared - first),
                                                  factor + skyline_at(shape, above, shared), above - shared);
    }
    for (size_t column = first; column < row; column++) {
        double scaled = entries[column - first] * factor[skyline_at(shape, column, column)];
        pivot -= scaled * entries[column - first];
        entries[column - first] = scaled;
    }
    entries[row - first] = pivot > threshold * diagonal && pivot > 0 ? 1 / pivot : 0;
}

void skyline_factor(Skyline shape, GLOBAL const double *matrix, GLOBAL const bool *included, double threshold,
                    GLOBAL double *factor) {
    for (size_t row = 0; row < shape.rows; row++) {
        for (size_t at = shape.start[row]; at < shape.start[row + 1]; at++)
            factor[at] = included[row] ? matrix[at] : 0;
        if (included[row])
            factor_row(shape, row, threshold, factor);
    }
}

void skyline_forward(Skyline shape, GLOBAL const double *factor, GLOBAL double *vector) {
    for (size_t row = 0; row < shape.rows; row++) {
        size_t first = skyline_first_column(shape, row);
        vector[row] -= sum_of_products(factor + shape.start[row], vector + first, row - first);
    }
}

void skyline_backward(Skyline shape, GLOBAL const double *factor, GLOBAL double *vector) {
    for (size_t row = shape.rows; row-- > 0;) {
        size_t first = skyline_first_column(shape, row);
        GLOBAL const double *entries = factor + shape.start[row];
        const double known = vector[row];
        for (size_t column = first; column < row; column++)
            vector[column] -= entries[column - first] * known;
    }
}

void skyline_solve(Skyline shape, GLOBAL const double *factor, GLOBAL double *vector) {
    skyline_forward(shape, factor, vector);
    for (size_t row = 0; row < shape.rows; row++)
        vector[row] *= factor[skyline_at(shape, row, row)];
    skyline_backward(shape, factor, vector);
}
