/* The few numbers, beside the bodies and the joints, that last from step to step. Every rank has the same.
   They are one run of doubles, in the order below, and are all 0 before a run begins. */
#pragma once

#include "model/scene.h"

/* Totals since time 0. */
typedef struct EnergyBook {
    double start, work, dissipation, exchanged, lifted;
} EnergyBook;

/* Both are 1 more than a step's number, so that 0 means not yet. */
typedef struct EventState {
    double fired, true_since;
} EventState;

typedef struct FlowState {
    double count, mass;
} FlowState;

typedef struct Tolls {
    double removed, escaped, reinserted;
} Tolls;

typedef struct Ledger {
    double *words;
    size_t count;
    CellState *cell;
    EnergyBook *energy;
    Tolls *tolls;
    double *poured; /* by particle entry */
    EventState *events;
    FlowState *flows; /* by measure */
} Ledger;

Ledger ledger_open(const Scene *scene);
uint64_t ledger_hash(const double *words, size_t count);
