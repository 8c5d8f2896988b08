/* Begins an update from the slots of its bodies. */
#pragma once

#include "tiled/kernels/jacobian.h"
#include "tiled/kernels/update.h"

TEMPLATE void update_begin(Update *update, Frame *frame, Lanes lanes, FrictionLaw law, Triple offset,
                           const SlotStore *slots) {
    Real mobility;
    Frame axes;
    frame_load(lanes, &axes);
    update->velocity = contact_velocity(lanes, &axes, slots, offset, &mobility);
    UNROLLED
    for (int row = 0; row < lanes.rows; row++)
        frame->axis[row] = axes.axis[row];
    if (lanes.round) {
        update->normal = real_max(mobility, real_of(NO_MOBILITY));
        return;
    }
    UNROLLED
    for (int row = 0; row < lanes.rows; row++)
        UNROLLED
    for (int column = 0; column <= row; column++)
        update->block[row][column] = update->block[column][row] =
            real_load(&lanes.levers->block[row * (row + 1) / 2 + column][lanes.lane]);
    update_bound_block(update, law);
}
