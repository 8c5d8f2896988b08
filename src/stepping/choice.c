#include "stepping/choice.h"

#include "stepping/calendar.h"
#include "stepping/ladder.h"
#include "stepping/limits.h"
#include "stepping/near_pairs.h"
#include "stepping/speeds.h"
#include "stepping/squeezing.h"

/* From step to step. It is over the widest gap between two rungs. */
#define MOST_GROWTH 1.55
/* The room that speeds must leave before the step grows, so that it does not dither. */
#define HEADROOM 1.2

/* Where no force gives a time, a step grows only with the time that has passed. Where nothing moves either,
   the first is that share of the time until something changes. */
#define SHARE_OF_TIME 0.02

/* Of the time: below this, rounding would be a notable part of a step. */
#define SHORTEST_STEP 1e-11

/* With so many contacts, the pairs that are about to meet are looked for only every few steps, if no named
   body is free. Unless the step is this many times as long as it could be if every body were near every
   other. */
enum { CROWD = 1000, STEPS_BETWEEN_LOOKS = 4 };
#define UNLOOKED_EXCESS 8

/* Within the same bound, a look takes the pairs of the step that has just ended, and so spares a search.
   Those reach about a radius beyond its paths, so no free named body may travel farther in the next, which is
   this many times the longest pass. */
#define UNSEARCHED_EXCESS 2

/* In grain radii. After a step in which no body has travelled so far, the next seldom needs a look. */
#define TRAVEL_WORTH_LOOK 0.1

#define MOST_SLOWDOWN 4
/* How fast the slowdown follows the effort: it changes by at most this share in a step. */
#define RESPONSE 0.1

static void follow_effort(Clock *clock, const StepReport *last, const SolverSettings *solver) {
    bool failed = (!last->converged && solver->tolerance > 0) || last->outrun;
    clock->slowdown =
        clamp(greater(clock->slowdown, 1) * (1 + (failed ? RESPONSE : -RESPONSE)), 1, MOST_SLOWDOWN);
}

static double idle_limit(Ledger *ledger, const Step *next, double passing) {
    const Scene *scene = next->scene;
    if (next->number > 0)
        return greater(ledger->clock->longest, SHARE_OF_TIME * next->time);
    if (isfinite(passing) && passing > 0)
        return passing;
    double change = next_change(ledger, scene, next->controls);
    ledger->clock->scales_with_end = !isfinite(change);
    return SHARE_OF_TIME * (isfinite(change) ? change : scene->time.end > 0 ? scene->time.end : 1);
}

/* In a crowd of grains, the passing changes little from step to step. */
static bool may_keep_passing(const Step *next, int64_t contacts) {
    return !next->controls->roster.has_free_bodies && contacts >= CROWD &&
           next->number % STEPS_BETWEEN_LOOKS != 0;
}

double look_at_passed(Search *search, int64_t contacts, const Step *step) {
    Step next = *step;
    next.number++;
    bool is_wanted = step->controls->step == 0 && scene_has_auto_step(step->scene) && contacts >= CROWD &&
                     !may_keep_passing(&next, contacts) &&
                     search->fastest_travel > TRAVEL_WORTH_LOOK * step->scene->grain_radius;
    return is_wanted ? limit_by_passed(search) : 0;
}

/* `before` is the length that the last step was allowed. */
static bool find_passing(Search *search, const StepReport *last, SpeedLimits speeds, double before,
                         const Step *trial, double *passing, Error *error) {
    bool is_foreseeable = before < UNLOOKED_EXCESS * speeds.passing;
    *passing = speeds.passing;
    if (is_foreseeable && may_keep_passing(trial, last->contacts))
        *passing = greater(speeds.passing, before);
    else if (speeds.passing >= HEADROOM * trial->length)
        return true;
    else if (is_foreseeable && last->passing > 0 && trial->length <= UNSEARCHED_EXCESS * speeds.named_passing)
        *passing = last->passing;
    else
        return limit_by_passing(search, trial, passing, error);
    return true;
}

static bool check_length(double length, const Step *next, Error *error) {
    return length > greater(SHORTEST_STEP * next->time, 1e-150) ||
           fail(error, next->scene->path,
                "at time %g the speeds or forces ask for a step of %g, which is too short to go on with; "
                "check the scene's units",
                next->time, length);
}

bool choose_step(Ledger *ledger, Search *search, const StepReport *last, double pushed, const Step *next,
                 Error *error) {
    Clock *clock = ledger->clock;
    clock->scales_with_end = 0;
    if (next->controls->step > 0) {
        clock->longest = clock->allowed = next->controls->step;
        return true;
    }
    double before = clock->allowed, most = next->controls->max_step > 0 ? next->controls->max_step : INFINITY;
    if (next->number > 0)
        follow_effort(clock, last, &next->controls->solver);
    Step trial = *next;
    trial.length = lesser(next->number > 0 ? MOST_GROWTH * before : INFINITY, most);
    NamedShare share = named_share(next->scene, search->domain->comm);
    double fall = limit_by_forces(&trial, &share, pushed);
    trial.length = lesser(lesser(fall, limit_by_periods(&trial, &share, fall)), trial.length);
    trial.length = lesser(limit_by_drives(&trial, &share, ledger), trial.length);
    SpeedLimits speeds = limits_by_speeds(search, &trial);
    if (isinf(fall) && isinf(most))
        trial.length = lesser(
            idle_limit(ledger, next, lesser(lesser(speeds.passing, speeds.own), trial.length)), trial.length);
    double steady = trial.length, passing = INFINITY;
    trial.length = lesser(speeds.own, steady);
    if (!check_length(trial.length, next, error))
        return false;
    if (!find_passing(search, last, speeds, before, &trial, &passing, error))
        return false;
    double varying =
        lesser(lesser(speeds.own, passing), clock->slowdown > 1 ? fall / clock->slowdown : INFINITY);
    if (last->squeezing > 0)
        varying = limit_by_squeezing(last->squeezing, lesser(varying, isinf(fall) ? clock->longest : fall));
    double length =
        lesser(varying < before || next->number == 0 ? varying : greater(varying / HEADROOM, before), steady);
    if (!check_length(length, next, error))
        return false;
    clock->allowed = rung_below(length).length;
    clock->longest = greater(clock->allowed, clock->longest);
    return true;
}
