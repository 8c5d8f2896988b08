/* Nesterov's extrapolation around the tile sweep, with adaptive restarts (O'Donoghue and Candes 2015). */
#include "base/vec3.h"
#include "solver/load_scaling.h"
#include "solver/sweep_watch.h"

enum { RESTART_GROWTH };

/* The two updates for exact friction have the same solutions, but stall in different places. Taking the
   normal first is cheaper, and the whole cone does better in flowing beds, so a long solve takes turns. */
enum { NORMAL_FIRST_SWEEPS = 30, SWEEPS_IN_TURN = 1000, SHORT_TURNS_END = 8192 };

/* Later the turns double in length, so that either update can finish alone if the other undoes its work. */
static bool is_turn_of_whole_cone(int64_t sweep) {
    return sweep < SHORT_TURNS_END ? sweep % SWEEPS_IN_TURN >= NORMAL_FIRST_SWEEPS
                                   : ilogb((double)sweep) % 2 == 0;
}

/* Contacts that were expected to stay open, and have so far, are looked at only this often. */
enum { COLD_SWEEP_EVERY = 4 };

typedef struct Momentum {
    double sweeps, factor, least_change; /* since the last restart */
    double most_sweeps;                  /* that count toward the factor */
} Momentum;

/* The factor is k / (k + this) after k sweeps. Nesterov's 3 is safe; with restarts, less is faster. */
#define MOMENTUM_DRAG 2

/* The change also jumps in good runs, when a contact closes. So it must grow this much, and all progress be
   lost. */
#define DIVERGING 1000

static Momentum at_rest(double most_sweeps) {
    return (Momentum){0, 0, INFINITY, most_sweeps};
}

static double factor_after(double sweeps) {
    return sweeps / (sweeps + MOMENTUM_DRAG);
}

static void speed_up(Momentum *momentum) {
    momentum->factor = factor_after(momentum->sweeps);
    momentum->sweeps = lesser(momentum->sweeps + 1, momentum->most_sweeps);
}

/* At full momentum some contacts keep flipping between stick and slip, each too weakly to cause a restart. */
static bool has_flipping_contacts(const Problem *problem) {
    return !law_is_convex(problem->law) && problem->contacts >= FEWEST_CONTACTS_STOOD_IN;
}

/* The noise of such contacts grows until it hides all progress. One plain sweep stills it, and momentum then
   goes on as strongly as before, for the slow errors. Under a bound on the worst contact, `damp_near_end`
   does better. */
#define NOISE_GROWTH 1.15

static bool needs_pause(const Momentum *momentum, const Solve *solve, SweepSums sums) {
    return has_flipping_contacts(solve->problem) && solve->solver->settings.contact_tolerance == 0 &&
           sums.change > NOISE_GROWTH * momentum->least_change;
}

/* Going uphill is the usual sign of overshoot. Exact friction is not convex, and can also circle without ever
   showing it, so there a growing change counts too. On convex laws that rule only costs sweeps. But under any
   law, the order of the sweep can send errors round a loop, where momentum feeds them; the only cure for that
   is less of it. */
static void steer(Momentum *momentum, const Solve *solve, SweepSums sums) {
    bool circling = !law_is_convex(solve->problem->law) &&
                    sums.change > solve->solver->options[RESTART_GROWTH] * momentum->least_change;
    if (sums.uphill > 0 || circling) {
        *momentum = at_rest(momentum->most_sweeps);
    } else if (sums.change > DIVERGING * momentum->least_change &&
               sums.correction.squares > solve->squares_at_zero) {
        *momentum = at_rest(momentum->sweeps / 8);
    } else if (needs_pause(momentum, solve, sums)) {
        momentum->factor = 0;
        momentum->least_change = INFINITY;
    } else {
        speed_up(momentum);
        momentum->least_change = lesser(momentum->least_change, sums.change);
    }
}

/* The last change that was a gain on those before it, when that was, and the largest since. */
typedef struct Record {
    double change;
    int64_t sweep;
    double peak;
    int64_t first_cut; /* the sweep at which a stall first cost momentum, or 0 */
    bool pardoned;
} Record;

enum { LEAST_PATIENCE = 200 };

/* An error that comes and goes has a slightly lower trough now and then, which is no progress. So after a
   surge only a much lower one counts. */
#define SURGE 30
#define GAIN_AFTER_SURGE 0.5

/* Among the many points of one patch, momentum can also keep an error going that neither grows nor fades. On
   a convex law it is cut when the solve has stalled for as long again as it had run. */
static void break_cycle(Momentum *momentum, Record *record, int64_t sweep, double change) {
    record->peak = greater(record->peak, change);
    if (change < (record->peak > SURGE * record->change ? GAIN_AFTER_SURGE : 1) * record->change) {
        record->change = record->peak = change;
        record->sweep = sweep;
    } else if (sweep > 2 * record->sweep + LEAST_PATIENCE) {
        *momentum = at_rest(lesser(momentum->most_sweeps, LEAST_PATIENCE) / 8);
        record->sweep = sweep;
        record->first_cut = record->first_cut ? record->first_cut : sweep;
    }
}

/* The change also stalls while a load spreads through a deep bed, which needs all its momentum. A cycle soon
   ends without that, so a solve that goes on gets it back, once. If it was a cycle after all, ending it again
   takes many times the sweeps so far, and the solve must have those to spare. */
enum { ROOM_FOR_PARDON = 16 };

static void pardon(Momentum *momentum, Record *record, int64_t sweep, int64_t max_iterations) {
    if (record->pardoned || !record->first_cut || sweep < record->first_cut + LEAST_PATIENCE ||
        ROOM_FOR_PARDON * sweep > max_iterations)
        return;
    momentum->most_sweeps = INFINITY;
    *record = (Record){INFINITY, sweep, .first_cut = record->first_cut, .pardoned = true};
}

typedef struct Iteration {
    Vector *impulse, *earlier;
    int64_t sweeps, watched_until;
    int64_t damped_from; /* a sweep, or 0 */
    SumsWanted last_wanted;
    double idle;
    Momentum momentum;
    Record record;
    LoadScaling scaling;
    SweepWatch watch;
} Iteration;

/* Sums cost arithmetic and an all-reduce. Far from the end only the sweeps of all contacts form them, and do
   not wait for them. But momentum that overshoots must be stopped at once, and one restart is seldom the
   last, least of all in a bed that is coming to rest. In a long solve, a late end hardly matters. */
enum { FEWEST_CONTACTS_SUMMED_LATE = 2000, WATCHED_AFTER_RESTART = 16, LONGEST_ENDED_AT_ONCE = 200 };

static SumsWanted sums_wanted(const Iteration *self, const Solve *solve, bool skips_cold) {
    int64_t done = solve->report.iterations, left = solve->solver->settings.max_iterations - done;
    if (solve->problem->contacts < FEWEST_CONTACTS_SUMMED_LATE || left <= 1 ||
        self->sweeps <= self->watched_until || solve->solver->settings.resting_tolerance > 0 ||
        (self->watch.is_near && done < LONGEST_ENDED_AT_ONCE))
        return SUMS_NOW;
    return skips_cold ? SUMS_NEVER : SUMS_LATE;
}

/* The larger the bed, the longer the wait for a sweep in which no contact flips. So once the rest of the rule
   would be met within this excess, so many sweeps from now, momentum falls to that of an early sweep. It
   comes back slowly, for the error that is stubborn instead, as of a light grain between heavy ones. */
#define DAMPING_EXCESS 2
#define DAMPING_RECOVERY 0.125
enum { DAMPING_LEAD = 9, DAMPED_SWEEPS = 12 };

static void damp_near_end(Iteration *self, const Solve *solve, ErrorSums error) {
    if (!has_flipping_contacts(solve->problem) || solve->solver->settings.contact_tolerance == 0 ||
        !(solve_overall_excess_at(solve, error, solve->report.iterations + DAMPING_LEAD) <= DAMPING_EXCESS))
        self->damped_from = 0;
    else if (!self->damped_from)
        self->damped_from = self->sweeps;
}

static double damped_factor(const Iteration *self) {
    double sweeps = DAMPED_SWEEPS + DAMPING_RECOVERY * (double)(self->sweeps - self->damped_from);
    return self->damped_from ? lesser(self->momentum.factor, factor_after(sweeps)) : self->momentum.factor;
}

static Sweep ready_sweep(Iteration *self, Solve *solve) {
    Sweep sweep = sweep_onward(self->impulse, self->earlier, damped_factor(self),
                               is_turn_of_whole_cone(solve->report.iterations));
    bool rebuilt = load_scaling_apply(&self->scaling, solve, self->sweeps, self->impulse, self->earlier) ||
                   self->watch.last_verified == solve->report.iterations;
    sweep.skips_cold = self->sweeps++ % COLD_SWEEP_EVERY != 0;
    sweep.sums = sums_wanted(self, solve, sweep.skips_cold);
    if (sweep.momentum != 0 && rebuilt)
        problem_recall_earlier(solve->problem, sweep);
    return sweep;
}

/* Returns whether it was the last. */
static bool iterate(Iteration *self, Solve *solve) {
    Sweep sweep = ready_sweep(self, solve);
    SweepSums sums = problem_sweep(solve->problem, sweep);
    self->earlier = self->impulse;
    self->impulse = sweep.earlier;
    bool are_late = self->last_wanted == SUMS_LATE, are_whole = are_late || !sweep.skips_cold;
    self->last_wanted = sweep.sums;
    if (are_late) {
        SweepSums late = problem_late_sums(solve->problem);
        sums = sweep.sums == SUMS_NOW ? sums : late;
        sums.idle = late.idle;
    }
    self->idle = are_whole ? sums.idle : self->idle;
    solve->problem->skipped += sums.idle = sweep.skips_cold ? self->idle : 0;
    if (!are_late && sweep.sums != SUMS_NOW) {
        speed_up(&self->momentum);
        solve_count(solve, self->impulse);
        return false;
    }
    steer(&self->momentum, solve, sums);
    if (self->momentum.sweeps == 0)
        self->watched_until = self->sweeps + WATCHED_AFTER_RESTART;
    if (law_is_convex(solve->problem->law) && are_whole) {
        break_cycle(&self->momentum, &self->record, self->sweeps, sums.change);
        pardon(&self->momentum, &self->record, self->sweeps, solve->solver->settings.max_iterations);
    }
    damp_near_end(self, solve, sums.correction);
    return sweep_watch_is_done(&self->watch, solve, self->impulse, sums);
}

/* One sweep solves a mechanism that touches nothing, and the next shows that. */
enum { WATCHED_WITH_JOINTS = 2 };

static void run(Solve *solve) {
    Iteration self = {solve->impulse,
                      solve_vector(solve),
                      .watched_until = solve->problem->has_joints ? WATCHED_WITH_JOINTS : 0,
                      .momentum = at_rest(INFINITY),
                      .record = {.change = INFINITY},
                      .scaling = load_scaling_start(solve),
                      .watch = SWEEP_WATCH_START};
    problem_start_sweeps(solve->problem, self.impulse);
    for (bool done = false; !done;)
        done = iterate(&self, solve);
    solve_copy(solve, solve->impulse, self.impulse);
}

const Method accelerated_gs_method = {
    .name = "accelerated-gs",
    .laws = ALL_LAWS,
    .takes_joints = true,
    .stops_on_load = true,
    .stand_ins = STAND_INS_ALWAYS,
    .device_vectors = 7,
    .settings = {[RESTART_GROWTH] = {"restart_growth", 1.4, 1, 1e300, NULL}},
    .run = run};
