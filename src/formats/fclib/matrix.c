#include "formats/fclib/matrix.h"

static int compare_in_row(const void *a, const void *b) {
    const Entry *first = a, *second = b;
    return first->column != second->column ? COMPARE(first->column, second->column)
                                           : COMPARE(first->value, second->value);
}

static Entry turned(Entry entry, bool transposes) {
    return transposes ? (Entry){entry.column, entry.row, entry.value} : entry;
}

static size_t *row_starts(const Sparse *matrix, bool transposes) {
    int32_t rows = transposes ? matrix->columns : matrix->rows;
    size_t *start = memory_zeroed((size_t)rows + 1, sizeof(size_t));
    for (size_t i = 0; i < matrix->entries.count; i++)
        start[turned(matrix->entries.at[i], transposes).row + 1]++;
    for (int32_t row = 0; row < rows; row++)
        start[row + 1] += start[row];
    return start;
}

/* A counting sort, which keeps the order within each row. */
static Sparse dealt_to_rows(const Sparse *matrix, bool transposes) {
    Entry size = turned((Entry){matrix->rows, matrix->columns, 0}, transposes);
    Sparse result = {size.row, size.column, .start = row_starts(matrix, transposes)};
    array_resize(&result.entries, matrix->entries.count);
    for (size_t i = 0; i < matrix->entries.count; i++) {
        Entry entry = turned(matrix->entries.at[i], transposes);
        result.entries.at[result.start[entry.row]++] = entry;
    }
    memmove(result.start + 1, result.start, (size_t)result.rows * sizeof(size_t));
    result.start[0] = 0;
    return result;
}

static void group_by_row(Sparse *matrix) {
    size_t sorted = 1;
    while (sorted < matrix->entries.count &&
           matrix->entries.at[sorted - 1].row <= matrix->entries.at[sorted].row)
        sorted++;
    if (sorted >= matrix->entries.count) {
        free(matrix->start);
        matrix->start = row_starts(matrix, false);
        return;
    }
    Sparse dealt = dealt_to_rows(matrix, false);
    free_all(matrix->entries.at, matrix->start);
    *matrix = dealt;
}

static void sort_row(Entry *entries, size_t count) {
    size_t sorted = 1;
    while (sorted < count && entries[sorted - 1].column < entries[sorted].column)
        sorted++;
    if (sorted < count)
        qsort(entries, count, sizeof *entries, compare_in_row);
}

void sparse_compress(Sparse *matrix) {
    array_reserve(&matrix->entries, 1);
    group_by_row(matrix);
    Entry *entries = matrix->entries.at;
    size_t kept = 0;
    for (int32_t row = 0; row < matrix->rows; row++) {
        size_t first = matrix->start[row], end = matrix->start[row + 1];
        sort_row(entries + first, end - first);
        matrix->start[row] = kept;
        for (size_t i = first; i < end; i++) {
            if (i > first && entries[i].column == entries[kept - 1].column)
                entries[kept - 1].value += entries[i].value;
            else
                entries[kept++] = entries[i];
        }
    }
    matrix->start[matrix->rows] = matrix->entries.count = kept;
}

Sparse sparse_transposed(const Sparse *matrix) {
    return dealt_to_rows(matrix, true);
}

void sparse_free(Sparse *matrix) {
    array_free(&matrix->entries);
    free(matrix->start);
    matrix->start = NULL;
}

void sparse_multiply_add(const Sparse *matrix, const double *x, double *result) {
    for (const Entry *entry = matrix->entries.at; entry < matrix->entries.at + matrix->entries.count; entry++)
        result[entry->row] += entry->value * x[entry->column];
}

void sparse_transposed_multiply_add(const Sparse *matrix, const double *x, double *result) {
    for (const Entry *entry = matrix->entries.at; entry < matrix->entries.at + matrix->entries.count; entry++)
        result[entry->column] += entry->value * x[entry->row];
}
