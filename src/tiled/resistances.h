/* Rolling and spinning friction, as a ContactSystem stores them. In a scene that has any, each block of
   contacts has a twin, whose rows are the torques about the normal and the tangents, over the pair's size.
   The twins lie in the same order, between the contacts and the joints. They take no part in a problem
   without friction. */
#pragma once

#include "tiled/layout.h"

/* What goes into a twin, once the last tile has shown where that lies. */
typedef struct TwinStart {
    double rate[3][LANES], impulse[3][LANES], mobility[LANES], compliance[LANES];
} TwinStart;

typedef struct ResistanceSystem {
    Span blocks;
    ARRAY(Resistances) batches; /* by block of contacts, as are the starts */
    ARRAY(TorqueLevers) levers; /* parallel to the contacts' own */
    ARRAY(TwinStart) starts;
} ResistanceSystem;

static inline void resistance_system_empty(ResistanceSystem *system) {
    system->batches.count = system->levers.count = system->starts.count = 0;
}

static inline void resistance_system_free(ResistanceSystem *system) {
    free_all(system->batches.at, system->levers.at, system->starts.at);
}
