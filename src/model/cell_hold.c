#include "model/cell_hold.h"

/* The least change that leaves `axes` without a change of volume. It acts as a pore pressure does, alike on
   all held faces. */
static void project(const Cell *cell, unsigned axes, double rates[CELL_FREEDOMS]) {
    const double *length = cell->state->length;
    double growth = 0, weight = 0;
    for (int k = 0; k < 3; k++) {
        growth += axes >> k & 1 ? rates[k] / length[k] : 0;
        weight += cell->hold.axes >> k & 1 ? 1 / (length[k] * length[k]) : 0;
    }
    for (int k = 0; k < 3; k++)
        rates[k] -= cell->hold.axes >> k & 1 ? growth / (weight * length[k]) : 0;
}

void cell_keep_volume(const Cell *cell, double rates[CELL_FREEDOMS]) {
    if (cell->hold.kind == HOLD_VOLUME)
        project(cell, cell->periodic | cell->walled, rates);
}

void cell_constrain_load(const Cell *cell, double changes[CELL_FREEDOMS]) {
    if (cell->is_round)
        changes[0] = changes[1] = (changes[0] + changes[1]) / 2;
    if (cell->hold.kind == HOLD_VOLUME)
        project(cell, cell->hold.axes, changes);
}

/* A push times its edge is that stress times the volume. The held faces are loaded by a share of the others'
   stresses in the same solve, so the relation does not lag by a step. */
void cell_constrain_contacts(const Cell *cell, double changes[CELL_FREEDOMS]) {
    const CellHold *hold = &cell->hold;
    if (hold->kind == HOLD_MEAN_STRESS || hold->kind == HOLD_STRESS_RATIO) {
        double others = 0, share = hold->kind == HOLD_MEAN_STRESS ? 1 / count_axes(hold->axes)
                                                                  : -hold->ratio / count_axes(hold->others);
        for (int k = 0; k < 3; k++)
            others += hold->others >> k & 1 ? changes[k] * cell->state->length[k] : 0;
        for (int k = 0; k < 3; k++)
            changes[k] += hold->axes >> k & 1 ? share * others / cell->state->length[k] : 0;
    }
    cell_constrain_load(cell, changes);
}
