/* The stages of a step, which step.c puts in order. All are collective unless they say otherwise. */
#pragma once

#include "sim/simulation.h"

/* envelope.c: which pairs to look at. */
bool search_pairs(Simulation *simulation, Error *error);

/* In radii of the smaller body. */
#define SKIN 0.02         /* always in the envelope */
#define WIDEST 0.5        /* what speed may add to that */
#define TRAVEL_SHARE 0.25 /* of a pair's relative travel, which a third body may deflect */

/* The gap below which the solver is given a contact. `jolt` is the host's tile's. Not collective. */
static inline double envelope_of(Collider host, Collider guest, double jolt, double step) {
    double size = pair_size(host, guest),
           speed = greater(jolt, guest.body->jolt) +
                   TRAVEL_SHARE * vec3_length(vec3_sub(host.next->linear, guest.next->linear));
    return SKIN * size + lesser(step * speed, WIDEST * size);
}

/* selection.c */
void assemble_contacts(Simulation *simulation);

typedef enum Verdict { ENVELOPE_HELD, CONTACT_MISSED, SEARCH_OUTRUN, TURNED_TOO_FAR } Verdict;

/* verdict.c: judges the envelope by the solved velocities. */
Verdict judge_envelope(Simulation *simulation);

/* Where a pair's cuts from the earlier rounds are. Not collective. */
Span cuts_of(const Simulation *simulation, Collider host, Collider guest);

/* machines.c. Only the last is collective. It also takes a mechanism's bodies to the tile of its lead. */
void write_joint_rows(Simulation *simulation);
void record_joints(Simulation *simulation);
void close_joints(Simulation *simulation);

/* loads.c: the contacts' impulses as the domain's loads. Neither is collective. The first keeps every
   contact, for another round; the second those that bear load, for where the bodies have moved to. */
void keep_all_contacts(Simulation *simulation);
void keep_loaded_contacts(Simulation *simulation);

/* separation.c: leaves the velocity that removes overlap as the system's response, or returns false if there
   is too little to remove. `velocity` is the solved one of each contact. */
void configure_separator(Simulation *simulation);
bool solve_separation(Simulation *simulation, const double *velocity);
Twist separation_velocity(const Simulation *simulation, size_t body);

/* measure.c */
void measure_wrenches(Simulation *simulation);
void measure_state(Simulation *simulation);
