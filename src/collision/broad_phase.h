/* Finds the overlapping pairs among boxes of any mix of sizes, in time linear in their number. */
#pragma once

#include <stdint.h>

#include "base/memory.h"
#include "base/vec3.h"

typedef struct BoxedItem {
    Bounds bounds;
    int32_t index;
} BoxedItem;

/* The caller fills `items`; the rest is scratch space that is worth keeping. */
typedef struct BroadPhase {
    ARRAY(BoxedItem) items, sorted;
    ARRAY(int32_t) cell_start, cell_of;
} BroadPhase;

typedef void PairHandler(void *context, int32_t index, const int32_t *others, size_t count);

/* Reports each pair once, by the items' indices, and empties `items`. The bounds must be finite. */
void broad_phase_run(BroadPhase *phase, PairHandler *handle, void *context);

void broad_phase_free(BroadPhase *phase);
