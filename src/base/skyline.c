#include "base/skyline.h"

#include <string.h>

static double dot(const double *a, const double *b, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

static void factor_row(Skyline shape, size_t row, double threshold, double *factor) {
    size_t first = skyline_first_column(shape, row);
    double *entries = factor + shape.start[row], diagonal = entries[row - first], pivot = diagonal;
    for (size_t above = first; above < row; above++) {
        size_t shared =
            skyline_first_column(shape, above) > first ? skyline_first_column(shape, above) : first;
        entries[above - first] -=
            dot(entries + (shared - first), factor + skyline_at(shape, above, shared), above - shared);
    }
    for (size_t column = first; column < row; column++) {
        double scaled = entries[column - first] * factor[skyline_at(shape, column, column)];
        pivot -= scaled * entries[column - first];
        entries[column - first] = scaled;
    }
    entries[row - first] = pivot > threshold * diagonal && pivot > 0 ? 1 / pivot : 0;
}

void skyline_factor(Skyline shape, const double *matrix, const bool *included, double threshold,
                    double *factor) {
    for (size_t row = 0; row < shape.rows; row++) {
        size_t start = shape.start[row], bytes = (shape.start[row + 1] - start) * sizeof(double);
        if (included[row]) {
            memcpy(factor + start, matrix + start, bytes);
            factor_row(shape, row, threshold, factor);
        } else {
            memset(factor + start, 0, bytes);
        }
    }
}

void skyline_forward(Skyline shape, const double *factor, double *vector) {
    for (size_t row = 0; row < shape.rows; row++) {
        size_t first = skyline_first_column(shape, row);
        vector[row] -= dot(factor + shape.start[row], vector + first, row - first);
    }
}

void skyline_backward(Skyline shape, const double *factor, double *vector) {
    for (size_t row = shape.rows; row-- > 0;) {
        size_t first = skyline_first_column(shape, row);
        const double *entries = factor + shape.start[row], known = vector[row];
        for (size_t column = first; column < row; column++)
            vector[column] -= entries[column - first] * known;
    }
}

void skyline_solve(Skyline shape, const double *factor, double *vector) {
    skyline_forward(shape, factor, vector);
    for (size_t row = 0; row < shape.rows; row++)
        vector[row] *= factor[skyline_at(shape, row, row)];
    skyline_backward(shape, factor, vector);
}
