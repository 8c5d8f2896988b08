#include "stepping/calendar.h"

#include "protocol/events.h"
#include "stepping/ladder.h"

/* A share of a step that is only the rounding of times. */
#define ROUNDING 1e-7

static double sooner(double soonest, double moment, double now) {
    return time_has_reached(now, moment) ? soonest : lesser(moment, soonest);
}

static double next_multiple(double time, double interval) {
    return interval > 0 ? (intervals_until(time, interval) + 1) * interval : INFINITY;
}

double next_change(const Ledger *ledger, const Scene *scene, const Controls *controls) {
    double now = ledger->clock->time, soonest = INFINITY;
    for (size_t i = 0; i < scene->events.count; i++)
        soonest = sooner(soonest, event_due_time(scene, ledger, i), now);
    for (size_t i = 0; i < scene->particles.count; i++)
        soonest = sooner(sooner(soonest, scene->particles.at[i].start, now), controls->pours[i].stop, now);
    return soonest;
}

static double next_output(const Scene *scene, double now) {
    double soonest = sooner(INFINITY, next_multiple(now, scene->output.every), now);
    for (size_t i = 0; i < scene->measures.count; i++)
        soonest = sooner(soonest, next_multiple(now, scene->measures.at[i].every), now);
    return soonest;
}

/* The next round time, unless an appointment comes first. A round time is passed over where it would leave a
   sliver of a step on either side. */
static double next_stop(const Clock *clock, double appointment) {
    Rung rung = rung_below(clock->allowed);
    double round = next_multiple(clock->time, rung.round_time);
    if (round - clock->time < lesser(rung.length, clock->previous_length) / 2)
        round = next_multiple(round, rung.round_time);
    return appointment < round + rung.length / 2 ? appointment : round;
}

typedef struct Plan {
    double end, length;
} Plan;

/* Whether the next step is fitted to it. That holds for all earlier times too. A step that is given has no
   round times to keep. */
static bool is_in_sight(const Clock *clock, double appointment, bool is_given) {
    return is_given ? appointment - clock->time <= 2 * clock->allowed
                    : next_stop(clock, appointment) == appointment;
}

/* The way to the stop is divided evenly. Steps that differ only by rounding get the very same length. */
static Plan plan_for(const Clock *clock, double appointment, bool is_given) {
    if (is_given && !is_in_sight(clock, appointment, true))
        return (Plan){clock->time + clock->allowed, clock->allowed};
    double stop = is_given ? appointment : next_stop(clock, appointment), way = stop - clock->time,
           steps = greater(ceil(way / clock->allowed - ROUNDING), 1), length = way / steps;
    return (Plan){stop - (steps - 1) * length,
                  fabs(length - clock->allowed) <= SAME_TIME * stop           ? clock->allowed
                  : fabs(length - clock->previous_length) <= SAME_TIME * stop ? clock->previous_length
                                                                              : length};
}

/* An appointment that the steps would keep anyway changes nothing, not even by rounding. */
static Plan amended(Plan plan, const Clock *clock, double appointment, bool is_given) {
    Plan other = plan_for(clock, appointment, is_given);
    return is_same_time(plan.end, other.end) ? plan : other;
}

/* Apart from the end. */
static double next_appointment(const Ledger *ledger, const Scene *scene, const Controls *controls,
                               double pause) {
    double now = ledger->clock->time;
    return sooner(lesser(next_change(ledger, scene, controls), next_output(scene, now)), pause, now);
}

static Plan plan_until(const Clock *clock, double appointment, double end, bool is_given) {
    Plan endless = amended(plan_for(clock, INFINITY, is_given), clock, appointment, is_given);
    return amended(endless, clock, sooner(appointment, end, clock->time), is_given);
}

void plan_step(Ledger *ledger, const Scene *scene, const Controls *controls, double pause) {
    Clock *clock = ledger->clock;
    Plan plan = plan_until(clock, next_appointment(ledger, scene, controls, pause), scene->time.end,
                           controls->step > 0);
    clock->end = plan.end;
    clock->length = plan.length;
}

/* An end that the steps meet anyway changes none of them, but one just beyond it would. Only an appointment
   that is no later hides them all. */
bool step_may_heed_end(const Ledger *ledger, const Scene *scene, const Controls *controls) {
    const Clock *clock = ledger->clock;
    bool is_given = controls->step > 0;
    if (!is_in_sight(clock, scene->time.end, is_given))
        return false;
    double appointment = next_appointment(ledger, scene, controls, INFINITY);
    return !time_has_reached(scene->time.end, appointment) ||
           clock->end != plan_until(clock, appointment, INFINITY, is_given).end;
}
