/* The paths that heat has in a step. Nothing here is collective. */
#pragma once

#include "measure/view.h"

typedef struct HeatPath {
    int32_t bodies[2];
    double conductance;
    double friction[2]; /* the energy that it gives each */
} HeatPath;

typedef ARRAY(HeatPath) HeatPaths;

/* Appends one for each pair of the table that conducts or rubs. Only the step's own table `moves`. */
void list_heat_paths(HeatPaths *paths, const ContactTable *table, bool moves, const StepView *view);

/* As for a fixed body, a driven one or a servo wall. */
bool temperature_is_given(const Body *body, const Step *step);

/* The heat that warms it by a degree; 0 if its temperature is given. */
double heat_capacity_of(const Body *body, const Step *step);
