/* Fills a simulation with its bodies. All is collective. */
#pragma once

#include "sim/simulation.h"

/* The state at time 0. */
bool populate_from_scene(Simulation *simulation, Error *error);

/* The state of a checkpoint, if the scene's physics is still the same. */
bool populate_from_checkpoint(Simulation *simulation, const char *path, Error *error);

/* The mean radius of the particles or, without any, of the named bodies that move. Entries that are placed
   count by their distribution, so they need not be among `particles`. */
double populate_grain_radius(const Scene *scene, Team *team, const Bodies *particles);
