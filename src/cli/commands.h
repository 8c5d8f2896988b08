/* The commands, once their arguments have been read. */
#pragma once

#include "cli/arguments.h"

/* run, check and solve, which start MPI. Rank 0 prints any error. */
TalusStatus work_together(const Arguments *arguments);

/* The others, the help, and arguments that `error` has refused. It prints any error. */
TalusStatus work_alone(const char *program, const Arguments *arguments, TalusError *error);

/* It returns only after an error. */
void start_report(const Arguments *arguments, TalusError *error);
