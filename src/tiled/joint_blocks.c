#include "tiled/joint_blocks.h"

static double entry_or_zero(const Vector *vector, size_t at) {
    return vector ? ((GLOBAL const double *)vector)[at] : 0;
}

void joints_push(JointArrays arrays, GLOBAL const JointBlock *block, int rows, const Vector *impulse,
                 const Vector *less, GLOBAL Slot *slots) {
    for (size_t i = 0; i < block->rows; i++) {
        size_t at = vector_index(block->first_lane + i, rows);
        joint_row_push(&arrays.rows[block->first_row + i],
                       entry_or_zero(impulse, at) - entry_or_zero(less, at), slots);
    }
}

void joints_pull(JointArrays arrays, GLOBAL const JointBlock *block, int rows, GLOBAL const Slot *slots,
                 const Vector *add, Vector *velocity) {
    GLOBAL double *result = (GLOBAL double *)velocity;
    size_t first = vector_index(block->first_lane, rows);
    for (size_t i = first; i < first + (block->rows + LANES - 1) / LANES * LANES * (size_t)rows; i++)
        result[i] = entry_or_zero(add, i);
    for (size_t i = 0; i < block->rows; i++)
        result[vector_index(block->first_lane + i, rows)] +=
            joint_row_pull(&arrays.rows[block->first_row + i], slots);
}

void joints_borrow_slots(GLOBAL const JointBlock *block, double speed, GLOBAL const SingleSlot *single,
                         GLOBAL Slot *slots) {
    for (size_t i = block->first_slot; i < block->end_slot; i++) {
        for (int axis = 0; axis < 3; axis++) {
            slots[i].linear[axis] = speed * (double)single[i].linear[axis];
            slots[i].rim[axis] = speed * (double)single[i].rim[axis];
        }
    }
}

void joints_return_slots(GLOBAL const JointBlock *block, double speed, GLOBAL const Slot *slots,
                         GLOBAL SingleSlot *single) {
    for (size_t i = block->first_slot; i < block->end_slot; i++) {
        for (int axis = 0; axis < 3; axis++) {
            single[i].linear[axis] = (float)(1 / speed * slots[i].linear[axis]);
            single[i].rim[axis] = (float)(1 / speed * slots[i].rim[axis]);
        }
    }
}
