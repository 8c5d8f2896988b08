/* The commands that work on a scene. Both are collective. */
#pragma once

#include <signal.h>

#include "io/scene/scene_file.h"
#include "problem/kernels.h"

typedef struct RunOptions {
    const char *scene_path, *folder;
    Overrides overrides;
    bool resume, force, check_invariants;
    ARRAY(int64_t) export_steps; /* whose contact problems are written as FCLIB */
    const char *kernel;          /* null for the fastest */
    double start_time;           /* of the program, by wall_clock */
    double max_wall_time;        /* in seconds from then; 0 for no limit */
    const volatile sig_atomic_t *stop_requested;
} RunOptions;

bool run_scene(Team *team, const RunOptions *options, Error *error);

/* Reads the scene and its files, and prints what a run would need. */
bool check_scene(Team *team, const RunOptions *options, Error *error);
