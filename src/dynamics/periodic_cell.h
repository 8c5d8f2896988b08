/* The cell in a step. Of its functions, check_cell and drive_cell are collective. */
#pragma once

#include "model/step.h"
#include "parallel/domain.h"

/* A bit for each of the cell's freedoms that is under a stress. */
unsigned stressed_freedoms(const Step *step);

/* Whether its size still lets all contacts be found. */
bool check_cell(const Domain *domain, const Step *step, Error *error);

/* Its free motion, under the strain rates and the stresses. */
void drive_cell(Domain *domain, const Step *step);

/* With the walls that follow it. */
void advance_cell(Domain *domain, const double travel_rates[CELL_FREEDOMS], const Step *step);
void wrap_bodies(Domain *domain, const Step *step);

bool cell_may_move(const Cell *cell, const Step *step);

/* Whether the sample cannot dilate: the cell holds its volume, or no face of it yields to a stress. */
bool cell_volume_is_given(const Step *step);
