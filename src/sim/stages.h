/* The stages of a step, which step.c puts in order. All are collective unless they say otherwise. */
#pragma once

#include "sim/simulation.h"

/* envelope.c: which pairs to look at. */
bool search_pairs(Simulation *simulation, Error *error);

/* In radii of the smaller body. */
#define SKIN 0.02         /* always in the envelope */
#define WIDEST 0.5        /* what speed may add to that */
#define TRAVEL_SHARE 0.25 /* of a pair's relative travel, which a third body may deflect */

static inline double envelope_at(double size, double travel) {
    return SKIN * size + lesser(travel, WIDEST * size);
}

/* The gap below which the solver is given a contact. `jolt` is the host's tile's. Not collective. */
static inline double envelope_of(Collider host, Collider guest, double jolt, double step) {
    double speed = greater(jolt, guest.body->jolt) +
                   TRAVEL_SHARE * vec3_length(vec3_sub(host.next->linear, guest.next->linear));
    return envelope_at(pair_size(host, guest), step * speed);
}

/* What is remembered of a pair as a whole. Either may be null. */
typedef struct PairMemory {
    const Load *torque, *bond;
} PairMemory;

/* pair_laws.c. None is collective. The first gives the gap within which a pair can pull. */
double pair_law_reach(const Laws *laws, double size);
void apply_pair_laws(Simulation *simulation, PairMemory memory, NewContact *contacts, size_t count);
bool bond_lasts(const Simulation *simulation, Bond *bond, const Contact *contacts, size_t count,
                const double *velocity);

/* impulses.c. The first returns the contacts' velocities; the second, whether any body bounces. */
const double *solve_contacts(Simulation *simulation);
bool solve_rebounds(Simulation *simulation, const double *velocity);

/* movement.c */
void move_freely(Simulation *simulation);
void take_solved_velocities(Simulation *simulation);
bool move_on(Simulation *simulation, const double *velocity, Error *error);

/* pushes.c. The first follows move_freely, and is not collective. The second follows a search. */
void apply_pushes(Simulation *simulation);
void share_pushes(Simulation *simulation);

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
void wear_bonds(Simulation *simulation, const double *velocity);

/* separation.c: the plan is false if there is too little overlap to remove. The solve leaves the velocity
 * that removes it as the system's response, and adds the cell's to `cell_rates`. */
void configure_separator(Simulation *simulation);
bool plan_separation(Simulation *simulation, const double *velocity);
void solve_separation(Simulation *simulation, double cell_rates[CELL_FREEDOMS]);
Twist separation_velocity(const Simulation *simulation, size_t body);

/* measure.c */
void measure_wrenches(Simulation *simulation);
void measure_state(Simulation *simulation);
void list_chains(Simulation *simulation);

/* boundaries.c */
bool check_cell(Simulation *simulation, Error *error);
void strain_cell(Simulation *simulation);
void press_cell(Simulation *simulation);
void advance_cell(Simulation *simulation, const double travel_rates[CELL_FREEDOMS]);
void wrap_bodies(Simulation *simulation);

/* servos.c. Neither is collective. */
bool check_servos(const Simulation *simulation, Error *error);
bool push_servos(Simulation *simulation, Error *error);

/* exchange.c. Only the last is collective; it ends with the migration. */
bool body_leaves(const Simulation *simulation, const Body *body);
void warn_of_stray(const Simulation *simulation, const Body *body, Vec3 was_at);
bool exchange_particles(Simulation *simulation, Error *error);

/* events.c. The first tries each event's settings beforehand, and the last applies all that have fired. */
bool check_events(Simulation *simulation, Error *error);
bool fire_events(Simulation *simulation, Error *error);
bool replay_events(Simulation *simulation, Error *error);

/* energy.c. A charge adds the change of energy since the last one to `account`, unless that is null. */
typedef struct Energy {
    double kinetic, potential;
} Energy;
Energy energy_now(Simulation *simulation);
void energy_charge(Simulation *simulation, double *account);
void energy_book_impulses(Simulation *simulation);
void energy_book_lift(Simulation *simulation);

/* samples.c and coordination.c. The schedule says whether that step's samples need the contacts. */
bool schedule_samples(Simulation *simulation, int64_t step);
void take_samples(Simulation *simulation);
void count_flows(Simulation *simulation);
void count_coordination(Simulation *simulation);
Region measure_region(const Simulation *simulation, const MeasureEntry *measure);
