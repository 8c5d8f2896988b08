/* Prints a stored state as CSV, or for LAMMPS. It needs no MPI. */
#pragma once

#include <stdio.h>

#include "output/run_directory.h"

typedef enum DumpKind { DUMP_PARTICLES, DUMP_LAMMPS, DUMP_LAMMPS_DATA } DumpKind;

/* A `frame` of -1 is the last state. */
bool dump_state(const RunDirectory *run, int64_t frame, DumpKind kind, FILE *out, Error *error);
