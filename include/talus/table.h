/* A state as columns of numbers: whole, in order, and the same on every rank. */
#ifndef TALUS_TABLE_H
#define TALUS_TABLE_H

#include "talus/simulation.h"

typedef struct TalusTable {
    size_t rows, columns;
    const char *const *headings;
    const double *numbers; /* row by row */
    /* By column: null, or the null-terminated words that its numbers pick from, counting from 0. */
    const char *const *const *words;
} TalusTable;

/* Collective. `kind` is "particles", "contacts", "stress" or "bonds", with the columns of `talus dump`; or
   "bodies", "joints", "cell" or "steps", with those of that log, for the last step. */
TALUS_API TalusStatus talus_simulation_table(TalusSimulation *simulation, const char *kind,
                                             TalusTable **table, TalusError *error);

/* Collective. The latest sample of a measure, with the columns of its log. */
TALUS_API TalusStatus talus_simulation_measure(TalusSimulation *simulation, const char *name,
                                               TalusTable **table, TalusError *error);

/* "particles", "contacts", "stress" or "bonds" of a run's frame, or of its last state for -1. It needs no
   runtime. */
TALUS_API TalusStatus talus_run_table(const char *directory, const char *kind, int64_t frame,
                                      TalusTable **table, TalusError *error);

TALUS_API void talus_table_free(TalusTable *table);

#endif
