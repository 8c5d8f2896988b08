/* A run's CSV logs. All is collective, although rank 0 alone writes. */
#pragma once

#include "formats/csv_log.h"
#include "output/run_directory.h"
#include "sim/simulation.h"

typedef struct Logs {
    const RunDirectory *directory;
    CsvLog of[RUN_FILES]; /* only logs are open, and only those that the scene needs */
    bool has_breaks;
} Logs;

/* Continues any logs that are there, and drops their rows beyond the time `cutoff`. */
bool logs_open(Logs *logs, const RunDirectory *directory, const Scene *scene, Communicator *comm,
               double cutoff, Error *error);

/* Writes the rows that are due, after a step or at time 0. */
bool logs_write(Logs *logs, const Simulation *simulation, Error *error);
bool logs_flush(Logs *logs, Communicator *comm, bool durably, Error *error);
void logs_close(Logs *logs);
