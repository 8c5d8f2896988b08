/* What every stage of a step is told. */
#pragma once

#include "model/ledger.h"

typedef struct Step {
    const Scene *scene;
    const Controls *controls;
    int64_t number;                  /* of the steps before it */
    double previous_time, time, end; /* where the step before began, and where this one begins and ends */
    /* A body's velocity is its mean over a step. So the one that it comes with belongs to `previous_length`,
       and forces act from the middle of that step to the middle of this: an impulse is a force times
       `span`. */
    double length, previous_length, span;
    double force_time;   /* from which a force's signal is taken for that span */
    double longest;      /* that a step has been allowed so far; unlike `length`, no speed can lower it */
    int64_t unconverged; /* among those before it */
    int64_t rounds;      /* of finding contacts and solving, so far */
    bool is_left_alone;  /* whether nothing drives the bodies, so that they may come to rest */
} Step;

typedef struct StepReport {
    int64_t iterations, rounds;
    int64_t void_iterations; /* those of solves whose answers were not kept */
    double sweeps, updates, overlap_sweeps, residual, largest_error, opening_squares;
    double max_overlap, kinetic_energy;
    int64_t deep_overlaps;              /* pairs */
    int64_t contacts, dormant_contacts; /* those that were solved, and the others */
    int64_t sleepers;                   /* the bodies that slept through it, without the fixed ones */
    double squeezing;                   /* as fastest_squeezing gives it */
    double passing;                     /* as limit_by_passed gives it, or 0 if the step was not looked at */
    bool converged;
    bool outrun; /* bodies may have met unforeseen: the rounds ran out, or one turned too far */
} StepReport;

/* The one that follows `number` others. Between steps, it is the next. */
Step step_after(const Scene *scene, const Controls *controls, const Clock *clock, int64_t number);

/* The first of a run that is no branch: its contacts have no history. */
static inline bool step_has_no_past(const Step *step) {
    return step->number == 0 && !step->scene->from.path.text;
}

/* Whether a multiple of `interval` falls on the step's start, or on its end. Given steps round the interval
   to a whole number of them, and automatic ones count a multiple that they have passed over. 0 never falls.
 */
bool step_starts_on(const Step *step, double interval);
bool step_ends_on(const Step *step, double interval);

/* The same for the frames. */
bool step_starts_on_frame(const Step *step);
bool step_ends_on_frame(const Step *step);

/* Whether, at the step's start, `wait` has passed since the start of an earlier one: the one whose number is
   `ordinal` less 1, at `time`. */
bool step_has_waited(const Step *step, double ordinal, double time, double wait);

/* Whether the run is over before the step. */
bool step_is_past_end(const Step *step);

/* Of the last step: what turns its impulses, which the contacts and joints remember, into forces. */
static inline double last_span(const Scene *scene, const Clock *clock) {
    return scene_has_auto_step(scene) ? clock->previous_span : scene->time.step;
}

/* For messages: the key that shortens the steps. */
static inline const char *step_key(const Scene *scene) {
    return scene->time.step == 0 ? "time.max_step" : "time.step";
}
