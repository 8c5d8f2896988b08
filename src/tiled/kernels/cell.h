/* A cell under stress, as WIDTH contacts feel it and push on it. A guest that is no image has a shift of 0.
 */
#pragma once

#include "tiled/kernels/lanes.h"

typedef struct LaneCell {
    Triple stretching, shearing; /* the velocity of an image, for each cell that it is away */
    Triple flow;
    int gradient;
    LaneSums pushes[CELL_FREEDOMS];
} LaneCell;

/* Null unless the run is in such a cell. */
TEMPLATE LaneCell *cell_open(BatchRun run, LaneCell *cell) {
    if (!run.images)
        return NULL;
    *cell = (LaneCell){.gradient = run.cell->gradient};
    for (int axis = 0; axis < 3; axis++) {
        cell->stretching.at[axis] = real_of(run.cell->rates[axis]);
        cell->flow.at[axis] = real_of(axis == run.cell->flow);
        cell->shearing.at[axis] = real_of(run.cell->rates[CELL_SHEAR]) * cell->flow.at[axis];
    }
    return cell;
}

TEMPLATE void cell_close(BatchRun run, const LaneCell *cell) {
    for (int k = 0; k < CELL_FREEDOMS && cell; k++)
        run.cell->pushes[k] -= sums_total(cell->pushes[k]);
}

/* Takes from the hosts' relative velocity what the cell adds to the guests', as cell_image gives it. */
TEMPLATE Triple cell_relative(const LaneCell *cell, const LaneImages *images, size_t lane, Triple linear) {
    Real across = real_load(&images->shift[cell->gradient][lane]);
    UNROLLED
    for (int axis = 0; axis < 3; axis++)
        linear.at[axis] = real_fnma(real_load(&images->shift[axis][lane]), cell->stretching.at[axis],
                                    real_fnma(across, cell->shearing.at[axis], linear.at[axis]));
    return linear;
}

/* For an impulse on the hosts. */
TEMPLATE void cell_push(LaneCell *cell, const LaneImages *images, size_t lane, Triple push) {
    UNROLLED
    for (int axis = 0; axis < 3; axis++)
        sums_add(&cell->pushes[axis], lane, real_load(&images->shift[axis][lane]) * push.at[axis]);
    sums_add(&cell->pushes[CELL_SHEAR], lane,
             real_load(&images->shift[cell->gradient][lane]) * rows_dot(cell->flow, push, 3));
}
