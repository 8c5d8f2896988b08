/* The rows of this rank's joints in one step, with the impulses that the last solve gave them. */
#pragma once

#include "mechanics/machinery.h"

typedef struct MechanismRows {
    const Mechanism *mechanism;
    size_t first_row;
} MechanismRows;

typedef struct JointTable {
    ARRAY(MechanismRows) mechanisms; /* by tile */
    ARRAY(size_t) tile_start;        /* in those */
    ARRAY(JointRow) rows;
} JointTable;

static inline size_t joint_rows_in_tile(const JointTable *table, size_t tile) {
    size_t rows = 0;
    for (size_t i = table->tile_start.at[tile]; i < table->tile_start.at[tile + 1]; i++)
        rows += table->mechanisms.at[i].mechanism->shape.rows;
    return rows;
}

/* For a loop that has `left` mechanisms to go. In stages, since each fetch needs the one before. False near
 * the end. */
static inline bool prefetch_mechanism_lists(const MechanismRows *coming, size_t left) {
    enum { LISTS = 3, RECORD = 6 };
    if (left <= RECORD)
        return false;
    prefetch_record(coming[RECORD].mechanism, sizeof(Mechanism));
    prefetch_line(coming[LISTS].mechanism->joints.at);
    prefetch_line(coming[LISTS].mechanism->bodies.at);
    prefetch_line(coming[LISTS].mechanism->shape.start);
    return true;
}
