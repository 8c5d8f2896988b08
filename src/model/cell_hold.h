/* How a cell moves that holds its volume or a relation of its stresses, or that must stay round. The
   functions change what is about to be added to its rates. */
#pragma once

#include "model/cell.h"

static inline double count_axes(unsigned axes) {
    return (axes & 1) + (axes >> 1 & 1) + (axes >> 2 & 1);
}

/* For what the given stresses add, and for what the contacts do. */
void cell_constrain_load(const Cell *cell, double changes[CELL_FREEDOMS]);
void cell_constrain_contacts(const Cell *cell, double changes[CELL_FREEDOMS]);

/* For whole rates: the held edges make up for the others. */
void cell_keep_volume(const Cell *cell, double rates[CELL_FREEDOMS]);
