/* Pushes placed particles off each other and off all other bodies, which stay where they are. */
#pragma once

#include "contact/search.h"

/* In whole quanta. */
typedef struct Push {
    Vec3 sum;
    double wedging; /* the overlap with bodies that do not give way */
} Push;

typedef struct Relaxation {
    Search *search;
    double quantum, target_gap, trapping_depth;
    Shape *wrappings; /* of the concave particles, by entry */
    ARRAY(Push) pushes;
    int64_t own_overlaps;
    MeetingRoom room;
    ContactPoints points;
    Arena arena;
} Relaxation;

/* What the pushes could not undo. */
typedef struct Remainder {
    double overlap; /* in all, in radii */
    int64_t pairs;
    const ParticleEntry *worst;
} Remainder;

/* Null for a body that is not being placed. */
const ParticleEntry *placed_entry(const Scene *scene, const Body *body);

void relaxation_open(Relaxation *relaxation, Search *search);
void relaxation_close(Relaxation *relaxation);

/* Collective. Pushes until no overlap is left, or that no longer helps. It uses the particles' velocities. */
bool relaxation_run(Relaxation *relaxation, Remainder *left, Error *error);

/* Whether the last run left an owned particle stuck in a body that does not give way. */
bool relaxation_traps(const Relaxation *relaxation, size_t body);
