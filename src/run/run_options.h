/* How a run is carried out, apart from what its scene says. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

#include "scene/input_copies.h"

typedef struct RunOptions {
    const char *folder;  /* null for no files */
    InputCopies *copies; /* for that folder; they need last only until the run is open */
    bool resume, force, check_invariants, prints_progress;
    LIST(int64_t) export_steps; /* whose contact problems are written as FCLIB */
    const char *kernel;         /* null for the fastest */
    const char *device;
    double start_time;                           /* of the job, by wall_clock */
    double max_wall_time;                        /* in seconds from then; 0 for no limit */
    const volatile sig_atomic_t *stop_requested; /* may be null */
} RunOptions;
