/* Combines the values that any ranks have for the same key. Each key meets on a rank that its hash chooses.
 */
#pragma once

#include "parallel/communicator.h"

typedef struct Keyed {
    int64_t key, value;
    int64_t holders; /* afterwards: how many records had the key */
} Keyed;

typedef enum Combination { COMBINE_SUM, COMBINE_LEAST } Combination;

/* Collective. Gives each record the result for its key. A rank has each key once. */
void keyed_combine(Communicator *comm, Keyed *records, size_t count, Combination how);
