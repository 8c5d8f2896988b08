/* How a run is carried out, apart from what its scene says. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/memory.h"

typedef struct RunOptions {
    const char *folder; /* null for no files */
    bool resume, force, check_invariants, prints_progress;
    bool verifies_checkpoints;                   /* because MPI might not report a write that fails */
    LIST(int64_t) export_steps;                  /* whose contact problems are written as FCLIB */
    const char *kernel;                          /* null for the fastest */
    double start_time;                           /* of the job, by wall_clock */
    double max_wall_time;                        /* in seconds from then; 0 for no limit */
    const volatile sig_atomic_t *stop_requested; /* may be null */
} RunOptions;
