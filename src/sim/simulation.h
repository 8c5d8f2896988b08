/* A scene in motion. Every function here is collective. */
#pragma once

#include "contact/cache.h"
#include "contact/selection.h"
#include "dynamics/impulses.h"
#include "dynamics/movement.h"
#include "dynamics/pushes.h"
#include "dynamics/waking.h"
#include "matter/matter.h"
#include "measure/chains.h"
#include "measure/energy.h"
#include "measure/log_rows.h"
#include "measure/sampling.h"
#include "parallel/balance.h"
#include "parallel/timers.h"
#include "protocol/event_effects.h"
#include "tiled/shift.h"

typedef struct Simulation {
    const Scene *scene;
    Communicator *comm;
    Timers timers;

    /* What a checkpoint keeps, or what is made again from one. */
    Progress progress;
    Ledger ledger;
    Domain domain;
    Machinery machinery;
    Controls controls;
    EventEffects effects;

    /* The stages, in the order of a step. */
    Sleeping sleeping;
    Pushes pushes;
    JointTable joints;
    Search search;
    NarrowPhase narrow;
    ContactTable contacts;
    PastContacts past;
    ContactSystem system;
    Solving solving;
    ShiftProblem shift;
    Movement movement;
    Matter matter;

    /* What is measured of the last step. */
    StepReport report;
    DormantPairs dormant;
    EnergyMeter energy;
    Samples samples;
    NamedLoad *loads; /* by named body, for this rank's NamedShare */
    Chains chains;
    bool shows_contacts; /* whether a sample or the chains need them all */

    /* What the run asks of the next step. */
    bool check_invariants, draws_chains;
    double pause;              /* a time that it must not pass, if steps vary */
    const char *export_folder; /* where its problem is to be written, or null */

    /* Of this job. */
    Balancing balancing;
    int64_t rebalances, ghost_steps;
    bool told_of_pinch;
} Simulation;

/* Checks the solver's settings. Close it whether or not this succeeds. */
bool simulation_open(Simulation *simulation, Scene *scene, Communicator *comm, double start_time,
                     Error *error);
void simulation_close(Simulation *simulation);

/* Fixes all that depends on the size of the grains, once that is known, and readies the empty domain. */
void simulation_set_scale(Simulation *simulation, Scene *scene, double grain_radius);

/* Ends the setup, after which the scene is constant. Checks the events, and replays those that have fired. */
bool simulation_start_events(Simulation *simulation, Scene *scene, Error *error);

/* Between two steps, and before the first. */
bool simulation_fire_events(Simulation *simulation, Error *error);
bool simulation_exchange_particles(Simulation *simulation, Error *error);

/* If the steps are automatic. The first follows those two, and finds the length that accuracy allows the
   next. The second only fits that length to the appointments, which a resumed run may have changed. */
bool simulation_choose_step(Simulation *simulation, Error *error);
void simulation_plan_step(Simulation *simulation);

bool simulation_step(Simulation *simulation, Error *error);

static inline int64_t simulation_particles(const Simulation *simulation) {
    return simulation->progress.next_id - (int64_t)simulation->scene->bodies.count -
           (int64_t)simulation->ledger.removals->removed;
}

static inline Step simulation_next_step(const Simulation *simulation) {
    return step_after(simulation->scene, &simulation->controls, simulation->ledger.clock,
                      simulation->progress.step);
}

static inline double simulation_time(const Simulation *simulation) {
    return simulation_next_step(simulation).time;
}

static inline LogSource simulation_log_source(const Simulation *simulation) {
    return (LogSource){simulation_next_step(simulation),
                       simulation_particles(simulation),
                       simulation->progress.contacts,
                       &simulation->report,
                       &simulation->domain,
                       &simulation->ledger,
                       simulation->machinery.joints,
                       simulation->loads};
}

/* Collective. Of the whole state; it does not depend on the ranks. */
uint64_t simulation_hash(Simulation *simulation);
