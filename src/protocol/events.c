#include "protocol/events.h"

/* Rest is a slow drift in a step, here in grain radii. But a step can be so short that a fall looks like one,
   so none counts as shorter than a share of the time in which the forces move a grain by its radius. */
#define REST_DRIFT 1e-4
#define ROUNDING_DRIFT 1e-9

#define SHORTEST_STEP 0.1 /* of that time */
#define SHORTEST_REST 0.3 /* likewise */
#define SLOWED 1e-3       /* of the top speed, where there are no forces to give a time */

enum { REST_STEPS = 20 };

/* Collective. The greatest that gravity, a force or a stress gives. */
static double acceleration(const Step *step, Communicator *comm) {
    const Scene *scene = step->scene;
    NamedShare share = named_share(scene, comm);
    double most = vec3_length(step->controls->gravity), stress = 0;
    for (int k = 0; k < CELL_FREEDOMS; k++)
        if (step->controls->cell.stress[k])
            stress =
                greater(fabs(signal_mean(step->controls->cell.stress[k], step->time, step->length)), stress);
    for (int32_t i = share.bodies.first; i < share.bodies.end; i++) {
        const BodyControls *body = &step->controls->bodies[i];
        if (body->stress)
            stress = greater(fabs(signal_mean(body->stress, step->time, step->length)), stress);
        if (body->force && !scene->bodies.at[i].fixed)
            most = greater(vec3_length(signals_mean(body->force, step->time, step->length)) /
                               scene->bodies.at[i].mass,
                           most);
    }
    return named_share_max(&share, greater(stress / (scene->least_density * scene->grain_radius), most));
}

/* `pace` is that acceleration, here and below. */
static double judged_step(const Step *step, double pace) {
    return greater(pace > 0 ? SHORTEST_STEP * sqrt(step->scene->grain_radius / pace) : 0, step->length);
}

/* The speed that rest is judged by: that of the bodies, with a cell under stress as one more. */
static double rest_motion(const Step *step, const CellState *cell, double speed) {
    double squares = speed * speed;
    for (int k = 0; k < CELL_FREEDOMS; k++)
        if (step->controls->cell.stress[k])
            squares += cell->rate[k] * cell->rate[k];
    return sqrt(squares);
}

static double rest_threshold(const Step *step, double pace, double top_speed) {
    double per_step = step->scene->grain_radius / judged_step(step, pace);
    if (pace > 0)
        return REST_DRIFT * per_step;
    /* An automatic step grows as the bodies slow down, so their drift in it says nothing. */
    return scene_has_auto_step(step->scene)
               ? greater(SLOWED * top_speed, ROUNDING_DRIFT * per_step)
               : clamp(SLOWED * top_speed, ROUNDING_DRIFT * per_step, REST_DRIFT * per_step);
}

/* Long enough for a body that is thrown up to pass through the threshold, and out again. */
static bool has_rested(const Step *step, double pace, double threshold, const EventState *state,
                       const EventTimes *times) {
    double time =
        pace > 0 ? greater(SHORTEST_REST * sqrt(step->scene->grain_radius / pace), 3 * threshold / pace) : 0;
    double steps = (double)step->number + 1 - state->true_since;
    return steps >= REST_STEPS && (scene_has_auto_step(step->scene) ? step->time - times->true_since >= time
                                                                    : steps >= ceil(time / step->length));
}

/* Not a number if it was not sampled in this step. */
static double watched_value(const Readings *readings, const Scene *scene, const Condition *when) {
    if (when->measure_index != NO_ENTRY)
        return samples_watched(readings->samples, scene, when);
    if (when->log.text) {
        double row[MOST_LOG_COLUMNS];
        log_row(&readings->logged, (LogKind)when->log_kind, (size_t)when->row, row);
        return row[when->quantity_index];
    }
    const LogSource *logged = &readings->logged;
    if (when->quantity_index != RUN_SPEED)
        return when->quantity_index == RUN_PARTICLES ? (double)logged->particles
                                                     : logged->report->kinetic_energy;
    return sqrt(2 * logged->report->kinetic_energy /
                domain_mass(logged->domain, domain_first_counted(logged->domain)));
}

static bool condition_has_held(Ledger *ledger, const Readings *readings, const Step *next, size_t event) {
    const Condition *when = &next->scene->events.at[event].when;
    EventState *state = &ledger->events[event];
    EventTimes *times = &ledger->event_times[event];
    double value = next->number > 0 ? watched_value(readings, next->scene, when) : NAN,
           now = (double)next->number + 1;
    if (isnan(value))
        return false;
    double below = when->below, pace = when->rest ? acceleration(next, readings->logged.domain->comm) : 0;
    if (when->rest) {
        double *top_speed = &ledger->monitor->top_speed;
        value = rest_motion(next, ledger->cell, value);
        *top_speed = greater(value, *top_speed);
        below = isnan(below) ? rest_threshold(next, pace, *top_speed) : below;
    }
    bool holds = value > when->above || value < below;
    state->true_since = !holds ? 0 : state->true_since > 0 ? state->true_since : now;
    if (!holds)
        return false;
    times->true_since = state->true_since == now ? next->time : times->true_since;
    /* One that repeats has fired for this spell already. */
    if (state->fired >= state->true_since)
        return false;
    return !isnan(when->duration)
               ? step_has_waited(next, state->true_since, times->true_since, when->duration)
               : !when->rest || has_rested(next, pace, below, state, times);
}

/* The firing that its `at` counts from, or NO_ENTRY for the start. */
static int stage_of(const Scene *scene, const EventState *states, size_t index) {
    const EventEntry *event = &scene->events.at[index];
    bool is_periodic =
        event->repeat && !event->when.keys && event->after_index == NO_ENTRY && states[index].fired > 0;
    return is_periodic ? (int)index : event->after_index;
}

static double stage_start(const Ledger *ledger, int stage) {
    return stage == NO_ENTRY ? 0 : ledger->event_times[stage].fired;
}

void fire_events(Ledger *ledger, const Readings *readings, const Step *next) {
    const Scene *scene = next->scene;
    EventState *states = ledger->events;
    double now = (double)next->number + 1;
    for (size_t i = 0; i < scene->events.count; i++) {
        const EventEntry *event = &scene->events.at[i];
        int stage = stage_of(scene, states, i);
        double from = stage == NO_ENTRY ? 1 : states[stage].fired;
        if (!event_is_armed(scene, states, i) ||
            !step_has_waited(next, from, stage_start(ledger, stage), event->at))
            continue;
        /* A stage's own condition is not judged by the state in which the stage began. */
        if (event->when.keys && (now == from || !condition_has_held(ledger, readings, next, i)))
            continue;
        states[i].fired = now;
        ledger->event_times[i].fired = next->time;
    }
}

double event_due_time(const Scene *scene, const Ledger *ledger, size_t index) {
    const EventEntry *event = &scene->events.at[index];
    const EventState *state = &ledger->events[index];
    if (!event_is_armed(scene, ledger->events, index))
        return INFINITY;
    return state->true_since > 0 && !isnan(event->when.duration)
               ? ledger->event_times[index].true_since + event->when.duration
               : stage_start(ledger, stage_of(scene, ledger->events, index)) + event->at;
}
