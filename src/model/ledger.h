/* The few numbers, beside the bodies and the joints, that last from step to step. Every rank has the same.
   They are one run of doubles, in the order below, and are all 0 before a run begins. */
#pragma once

#include "model/scene.h"

/* How far a run has come. A checkpoint has it in its header, beside the ledger. */
typedef struct Progress {
    int64_t step, next_id, contacts;
    int64_t unconverged_steps, outrun_steps;
    double max_overlap, sweeps, overlap_sweeps, contact_updates;
} Progress;

/* Totals since time 0. */
typedef struct EnergyBook {
    double start, work, dissipation, exchanged, lifted;
} EnergyBook;

/* Both are 1 more than a step's number, so that 0 means not yet. */
typedef struct EventState {
    double fired, true_since;
} EventState;

/* The times of those steps' starts, if the steps are automatic. */
typedef struct EventTimes {
    double fired, true_since;
} EventTimes;

/* What each measure may add up from step to step. */
enum { MEASURE_TOTALS = 2 };

typedef struct RemovalCounts {
    double removed, escaped, reinserted;
} RemovalCounts;

/* What watches the run's physics. */
typedef struct Monitor {
    double energy_gain_steps, deep_overlap_steps;
    double unexplained_energy; /* since the last such step */
    double top_speed;          /* of all bodies together, while an event waits for rest */
    double summed_steps;       /* in the WrenchSums; automatic steps count by their spans */
} Monitor;

/* The contacts' load on a named body, over the steps since the last row of its log. */
typedef struct WrenchSum {
    Vec3 force, torque;
    double peak_force;
} WrenchSum;

/* What a ledger's length depends on. */
typedef struct LedgerShape {
    size_t bodies, particles, events, measures;
    bool has_clock;
    size_t kept;
} LedgerShape;

typedef struct Ledger {
    LedgerShape shape;
    double *words;
    size_t count;
    size_t hashed_count; /* the words before the monitor: all that checkpoints of format 2 have */
    CellState *cell;
    EnergyBook *energy;
    RemovalCounts *removals;
    double *poured; /* by particle entry */
    EventState *events;
    double (*totals)[MEASURE_TOTALS]; /* by measure */
    Monitor *monitor;
    WrenchSum *wrench_sums; /* by named body; unlike the rest, only for a rank's NamedShare */
    /* These are beyond `count`, and so not in a checkpoint, unless the steps are automatic. */
    Clock *clock;
    EventTimes *event_times;
    /* A dataset of its own. If any entry is fed by mass, the mass that each has poured; then what each
     * measure keeps. */
    double *kept;
} Ledger;

/* Where a measure's part of `kept` begins, or for their count where all end. */
size_t ledger_first_kept(const Scene *scene, size_t measure);

Ledger ledger_open(const Scene *scene);
Ledger ledger_of_shape(LedgerShape shape);

/* Takes over the numbers of one that may have fewer events, and no clock. */
void ledger_copy(Ledger *ledger, const Ledger *earlier);

/* For a run whose steps begin to vary, after `steps` of one length. */
void ledger_start_clock(Ledger *ledger, int64_t steps, double length);

/* Whether it may still fire, and waits for no other. */
static inline bool event_is_armed(const Scene *scene, const EventState *states, size_t index) {
    const EventEntry *event = &scene->events.at[index];
    double since = event->after_index == NO_ENTRY ? 1 : states[event->after_index].fired;
    bool repeats =
        event->repeat && (event->when.keys || event->after_index == NO_ENTRY || since > states[index].fired ||
                          (since == states[index].fired && event->at > 0));
    return since > 0 && (states[index].fired == 0 || repeats);
}

/* Whether any has just before the step that follows `steps` others. */
bool ledger_events_fired(const Ledger *ledger, const Scene *scene, int64_t steps);

uint64_t ledger_hash(const double *words, size_t count);
