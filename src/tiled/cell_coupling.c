#include "tiled/cell_coupling.h"

#include "model/cell_hold.h"

void cell_coupling_begin(CellCoupling *coupling, const Cell *cell) {
    coupling->inverse_mass = cell->inverse_mass;
    coupling->cell = cell;
    coupling->images.count = 0;
    coupling->rates = coupling->earlier_rates = (CellRates){0};
}

void cell_coupling_extrapolate(CellCoupling *coupling, double momentum) {
    CellRates last = coupling->rates;
    for (int k = 0; k < CELL_FREEDOMS && momentum != 0; k++)
        coupling->rates.at[k] += momentum * (last.at[k] - coupling->earlier_rates.at[k]);
    coupling->earlier_rates = last;
}

CellMotion cell_coupling_motion(const CellCoupling *coupling, Units units) {
    CellMotion motion = {.flow = coupling->cell->flow, .gradient = coupling->cell->gradient};
    for (int k = 0; k < CELL_FREEDOMS; k++)
        motion.rates[k] = coupling->rates.at[k] / units.speed;
    return motion;
}

void cell_motion_tally(CellMotion *motion, Tally tallies[CELL_FREEDOMS]) {
    for (int k = 0; k < CELL_FREEDOMS; k++) {
        if (motion->pushes[k] != 0)
            tally_add(&tallies[k], motion->pushes[k]);
        motion->pushes[k] = 0;
    }
}

void cell_coupling_respond(CellCoupling *coupling, const Tally tallies[CELL_FREEDOMS], Units units) {
    double changes[CELL_FREEDOMS];
    for (int k = 0; k < CELL_FREEDOMS; k++)
        changes[k] = coupling->inverse_mass * (units.speed * units.mass) * tally_sum(&tallies[k]);
    cell_constrain_contacts(coupling->cell, changes);
    for (int k = 0; k < CELL_FREEDOMS; k++)
        if (coupling->cell->stressed >> k & 1)
            coupling->rates.at[k] += changes[k];
}
