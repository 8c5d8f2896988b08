/* The stages of a step, which step.c puts in order. All are collective unless they say otherwise. */
#pragma once

#include "sim/simulation.h"

/* envelope.c: which pairs to look at, and which of them to give to the solver. */
bool search_pairs(Simulation *simulation, Error *error);
void assemble_contacts(Simulation *simulation);

/* How far a body's surface moves by turning, where that changes its outline. Not collective. */
double turning_travel(Collider collider, double step);

typedef enum Verdict { ENVELOPE_HELD, CONTACT_MISSED, SEARCH_OUTRUN, TURNED_TOO_FAR } Verdict;

/* verdict.c: judges the envelope by the solved velocities. Fails if two bodies meet that have no contacts
 * yet. */
bool judge_envelope(Simulation *simulation, Verdict *verdict, Error *error);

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
