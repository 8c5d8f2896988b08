/* Replaces some parts of an array by new ones, of any length, which have been appended to it. */
#pragma once

#include "base/memory.h"

typedef struct Splicing {
    size_t parts, appended;
    const size_t *source; /* for each of the parts: its own number, or that of the one that replaces it */
} Splicing;

/* Part number `i` is the items from starts[i] to starts[i + 1]. Returns how many items are left. */
size_t splice_parts(void *items, size_t size, const size_t *starts, Splicing plan);

/* For an array that is empty, or has the same number of elements for each item. */
#define array_splice(array, starts, plan) \
    ((array)->count = splice_elements((array)->at, (array)->count, sizeof *(array)->at, starts, plan))
size_t splice_elements(void *elements, size_t count, size_t size, const size_t *starts, Splicing plan);
