/* Lists of numbers in compressed rows: the pattern of a sparse matrix, or a graph. */
#pragma once

#include "base/memory.h"

typedef struct Lists {
    ARRAY(size_t) start;
    Indices items;
} Lists;

#define FOR_LIST(item, lists, row)                                           \
    for (const int32_t *(item) = (lists)->items.at + (lists)->start.at[row]; \
         (item) < (lists)->items.at + (lists)->start.at[(row) + 1]; (item)++)

void lists_free(Lists *lists);

/* For each item, the rows that have it, in order. */
Lists lists_inverted(const Lists *lists, int32_t item_count);

/* For each label, the indices that have it, in order. */
Lists lists_by_label(const int32_t *labels, int32_t count, int32_t label_count);

/* Fills lists row by row, and drops the repeats within a row. */
typedef struct Lister {
    Lists lists;
    size_t *listed_in; /* by item: one more than the latest row that has it */
} Lister;

Lister lister_open(int32_t item_count);
void lister_add(Lister *lister, int32_t item);
void lister_end_row(Lister *lister);
Lists lister_close(Lister *lister);
