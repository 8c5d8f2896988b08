#include "tiled/joint_system.h"

/* Added to the diagonal of a row with bounds. Where such rows repeat others, as a motor and a limit do, the
   step then runs far along their difference, until a bound decides which of them acts. */
#define REGULARISATION 1e-9

void joint_system_free(JointSystem *joints) {
    free_all(joints->blocks.at, joints->lane_of.at, joints->slot_of, joints->low.at, joints->high.at,
             joints->compliance.at, joints->matrix.at, joints->factor.at, joints->block_rows.at,
             joints->starts.at, joints->work.at, joints->flags.at);
}

static BlockRow block_row_of(const JointSystem *joints, const JointRow *row) {
    BlockRow own = {.is_limit = row_is_limit(row), .compliance = row->compliance};
    for (int side = 0; side < 2; side++) {
        own.slot[side] = row->entry[side] == WORLD ? 0 : joints->slot_of[row->entry[side]];
        for (int axis = 0; axis < 3; axis++) {
            own.linear[side][axis] = vec3_component(row->lever[side].linear, axis);
            own.angular[side][axis] = vec3_component(row->lever[side].angular, axis);
        }
    }
    return own;
}

static void weigh_block(JointSystem *joints, JointBlock *block, const Mechanism *mechanism,
                        const Slot *slots) {
    double *weights = joints->machinery->weights;
    const JointRow *rows = joints->rows.at + block->first_row;
    block->first_start = joints->starts.count;
    block->first_entry = joints->matrix.count;
    for (size_t i = 0; i <= block->rows; i++)
        *array_push(&joints->starts) = mechanism->shape.start[i];
    array_resize(&joints->matrix, block->first_entry + mechanism->shape.start[block->rows]);
    for (size_t i = 0; i < mechanism->bodies.count; i++)
        weights[mechanism->bodies.at[i]] = slots[block->first_slot + i].inverse_mass;
    double *matrix = joints->matrix.at + block->first_entry;
    mechanism_matrix(mechanism, rows, weights, matrix);
    for (size_t i = 0; i < block->rows; i++) {
        joints->block_rows.at[block->first_row + i] = block_row_of(joints, &rows[i]);
        if (isfinite(rows[i].low))
            matrix[skyline_at(mechanism->shape, i, i)] *= 1 + REGULARISATION;
    }
}

void joint_system_weigh(JointSystem *joints, const Slot *slots) {
    joints->starts.count = joints->matrix.count = joints->factor.count = joints->work.count = 0;
    array_resize(&joints->block_rows, joints->rows.count);
    array_resize(&joints->work, WORK_NUMBERS * joints->rows.count);
    array_reset_zeroed(&joints->flags, WORK_FLAGS * joints->rows.count);
    for (size_t b = 0; b < joints->blocks.count; b++) {
        prefetch_mechanism_lists(joints->mechanisms + b, joints->blocks.count - b);
        weigh_block(joints, &joints->blocks.at[b], joints->mechanisms[b].mechanism, slots);
    }
    array_resize(&joints->factor, joints->matrix.count);
}

void joint_system_take_findings(JointSystem *joints) {
    for (size_t i = 0; i < joints->rows.count; i++) {
        if (joints->block_rows.at[i].findings & ROW_IN_CONFLICT)
            joint_note_conflict(&joints->machinery->joints[joints->rows.at[i].joint]);
        if (joints->block_rows.at[i].findings & ROW_GIVEN_UP)
            joints->rows.at[i].high = 0;
    }
}
