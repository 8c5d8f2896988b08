/* The joints as a solve sees them. Each mechanism is one block, on its own copies of its bodies. They are in
   double precision, whatever the problem. */
#pragma once

#include "base/skyline.h"
#include "tiled/lane_rules.h"

/* What a solve may find of a row. */
enum { ROW_IN_CONFLICT = 1, ROW_GIVEN_UP = 2 };

/* Slot 0 stands for a side that impulses do not move. */
typedef struct BlockRow {
    int32_t slot[2];
    int32_t is_limit, findings;
    double linear[2][3], angular[2][3]; /* the levers, by side */
    double compliance;
} BlockRow;

typedef struct JointBlock {
    size_t rows, first_row, first_lane;
    size_t first_start, first_entry; /* in `starts`, and in `matrix` and `factor` */
    size_t first_slot, end_slot;
    bool factored;
} JointBlock;

/* For each row of a block. The last four are its terms of a sweep's sums. */
enum {
    WORK_OFFSET,
    WORK_START,
    WORK_START_VELOCITY,
    WORK_IMPULSE,
    WORK_VELOCITY,
    WORK_STEP,
    WORK_SQUARE,
    WORK_LOAD,
    WORK_CHANGE,
    WORK_UPHILL,
    WORK_NUMBERS
};
enum { FLAG_IN_FACTOR, FLAG_FREE, FLAG_STOPPED, WORK_FLAGS };

/* Of all the blocks of a rank. */
typedef struct JointArrays {
    GLOBAL BlockRow *rows;
    GLOBAL const size_t *starts; /* of each block's Skyline */
    GLOBAL const double *matrix;
    GLOBAL double *factor, *work;
    GLOBAL bool *flags;
} JointArrays;

/* As the kernels of the same names. */
void joints_push(JointArrays arrays, GLOBAL const JointBlock *block, int rows, const Vector *impulse,
                 const Vector *less, GLOBAL Slot *slots);
void joints_pull(JointArrays arrays, GLOBAL const JointBlock *block, int rows, GLOBAL const Slot *slots,
                 const Vector *add, Vector *velocity);

/* Copies the velocities of a block's bodies from a single-precision problem's slots, or back to them. */
void joints_borrow_slots(GLOBAL const JointBlock *block, double speed, GLOBAL const SingleSlot *single,
                         GLOBAL Slot *slots);
void joints_return_slots(GLOBAL const JointBlock *block, double speed, GLOBAL const Slot *slots,
                         GLOBAL SingleSlot *single);

static inline double dot_of_three(GLOBAL const double *a, GLOBAL const double *b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* D^T slots, and slots += M^-1 D impulse, for one row. */
static inline double joint_row_pull(GLOBAL const BlockRow *row, GLOBAL const Slot *slots) {
    double rate = 0;
    for (int side = 0; side < 2; side++)
        if (row->slot[side])
            rate += dot_of_three(row->linear[side], slots[row->slot[side]].linear) +
                    dot_of_three(row->angular[side], slots[row->slot[side]].rim);
    return rate;
}

static inline void joint_row_push(GLOBAL const BlockRow *row, double impulse, GLOBAL Slot *slots) {
    for (int side = 0; side < 2; side++) {
        if (!row->slot[side])
            continue;
        GLOBAL Slot *slot = &slots[row->slot[side]];
        double change = slot->inverse_mass * impulse;
        for (int axis = 0; axis < 3; axis++) {
            slot->linear[axis] += change * row->linear[side][axis];
            slot->rim[axis] += SPHERE_RESPONSE * change * row->angular[side][axis];
        }
    }
}
