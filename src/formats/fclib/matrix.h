/* Sparse matrices on one rank, as problems from files need them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/memory.h"

typedef struct Entry {
    int32_t row, column;
    double value;
} Entry;

/* Entries are pushed in any order, and may repeat. Compressing sorts them by row and adds up the repeats. */
typedef struct Sparse {
    int32_t rows, columns;
    ARRAY(Entry) entries;
    size_t *start; /* of each row, once compressed */
} Sparse;

void sparse_compress(Sparse *matrix);
void sparse_free(Sparse *matrix);

/* Of a compressed matrix, and compressed itself. */
Sparse sparse_transposed(const Sparse *matrix);

/* result += matrix x, and the same with its transpose. */
void sparse_multiply_add(const Sparse *matrix, const double *x, double *result);
void sparse_transposed_multiply_add(const Sparse *matrix, const double *x, double *result);

#define FOR_ROW(entry, matrix, row)                                          \
    for (const Entry *(entry) = (matrix)->entries.at + (matrix)->start[row]; \
         (entry) < (matrix)->entries.at + (matrix)->start[(row) + 1]; (entry)++)
