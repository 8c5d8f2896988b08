/* Fills a simulation with its bodies. All is collective. */
#pragma once

#include "output/checkpoint.h"
#include "setup/inputs.h"
#include "sim/simulation.h"

/* The state at time 0. */
bool populate_from_scene(Simulation *simulation, Scene *scene, Error *error);

/* The state of a checkpoint, if the scene's physics is still the same. */
bool populate_from_checkpoint(Simulation *simulation, Scene *scene, const char *path, Error *error);

/* The two halves of populate_from_scene, which `talus check` shares, so a refusal belongs in one of them. The
   first puts the bodies in the domain, and the second makes a state of them. Without `draw` and `place`,
   particles that are placed are left out. */
bool populate_load(Simulation *simulation, Scene *scene, const Inputs *inputs, bool draw, Error *error);
bool populate_finish(Simulation *simulation, bool place, Error *error);

/* Not collective. */
bool populate_places_particles(const Scene *scene);

/* What a checkpoint is written from, and read into. */
SavedParts saved_parts(Simulation *simulation);
