/* Writes a simulation's checkpoint. */
#pragma once

#include "io/run_directory.h"
#include "sim/simulation.h"

/* Collective. With `verify`, the file is read back, and replaces the last only if its checksums hold. */
bool save_checkpoint(Simulation *simulation, const RunDirectory *directory, bool verify, Error *error);
