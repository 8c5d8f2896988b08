/* The commands, once their arguments have been read. */
#pragma once

#include "cli/arguments.h"

/* run, check and solve, which start MPI. Rank 0 prints any error. */
TalusStatus work_together(const Arguments *arguments);

/* The others, and the help. The caller prints any error. */
void work_alone(const Arguments *arguments, TalusError *error);
