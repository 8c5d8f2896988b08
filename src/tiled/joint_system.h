/* The joints of a step's problem. Each row has a lane of its own, after all the contacts, and uses only that
   lane's normal entry. */
#pragma once

#include "mechanics/joint_table.h"
#include "tiled/joint_blocks.h"
#include "tiled/kernels.h"

typedef struct JointSystem {
    Machinery *machinery;
    ARRAY(JointBlock) blocks;        /* by tile */
    const MechanismRows *mechanisms; /* parallel to those */
    LIST(JointRow) rows;             /* those of the JointTable, as is the next */
    const size_t *tile_start;        /* in `blocks` */
    Indices lane_of;                 /* by row */
    int32_t *slot_of;                /* by named entry */

    Span lanes;                    /* in blocks of lanes */
    Doubles low, high, compliance; /* by lane, from the first of those */

    /* What JointArrays point to. */
    ARRAY(BlockRow) block_rows;
    ARRAY(size_t) starts;
    Doubles matrix, factor, work;
    ARRAY(bool) flags;
} JointSystem;

static inline JointArrays joint_system_arrays(const JointSystem *joints) {
    return (JointArrays){joints->block_rows.at, joints->starts.at, joints->matrix.at,
                         joints->factor.at,     joints->work.at,   joints->flags.at};
}

/* The first block in a tile, or after it. */
static inline JointBlock *joint_system_first(const JointSystem *joints, size_t tile) {
    return joints->blocks.count > 0 ? joints->blocks.at + joints->tile_start[tile] : NULL;
}

#define FOR_MECHANISMS(block, joints, tile)                       \
    for (JointBlock * (block) = joint_system_first(joints, tile); \
         (block) != joint_system_first(joints, (tile) + 1); (block)++)

void joint_system_free(JointSystem *joints);

/* Once the slots have their masses. */
void joint_system_weigh(JointSystem *joints, const Slot *slots);

/* After a solve: marks the joints that contradict each other, and the limits that have given way. */
void joint_system_take_findings(JointSystem *joints);
