/* The command `talus solve`. */
#pragma once

#include "io/scene/scene_file.h"

typedef struct SolveOptions {
    const char *problem_path, *solution_path, *history_path;
    const char *reference_path; /* a tight solution, for the history's velocity error */
    Overrides settings;         /* keys of a scene's `solver` */
} SolveOptions;

/* Collective. Prints the report on rank 0. */
bool solve_file(Team *team, const SolveOptions *options, Error *error);
