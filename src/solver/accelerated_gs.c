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
    } else {
        momentum->factor = momentum->sweeps / (momentum->sweeps + MOMENTUM_DRAG);
        momentum->sweeps = lesser(momentum->sweeps + 1, momentum->most_sweeps);
        momentum->least_change = lesser(momentum->least_change, sums.change);
    }
}

/* The least change of any sweep so far, and when that was. */
typedef struct Record {
    double change;
    int64_t sweep;
} Record;

enum { LEAST_PATIENCE = 200 };

/* Among the many points of one patch, momentum can also keep an error going that neither grows nor fades. On
   a convex law nothing else stalls for as long again as the solve had run, so it is then cut for good. */
static void break_cycle(Momentum *momentum, Record *record, int64_t sweep, double change) {
    if (change < record->change) {
        *record = (Record){change, sweep};
    } else if (sweep > 2 * record->sweep + LEAST_PATIENCE) {
        *momentum = at_rest(lesser(momentum->most_sweeps, LEAST_PATIENCE) / 8);
        record->sweep = sweep;
    }
}

static void run(Solve *solve) {
    Vector *impulse = solve->impulse, *earlier = solve_vector(solve);
    SweepWatch watch = SWEEP_WATCH_START;
    Momentum momentum = at_rest(INFINITY);
    Record record = {INFINITY, 0};
    LoadScaling scaling = load_scaling_start(solve);
    problem_start_sweeps(solve->problem, impulse);
    SweepSums sums;
    int64_t sweeps = 0;
    do {
        Sweep sweep =
            sweep_onward(impulse, earlier, momentum.factor, is_turn_of_whole_cone(solve->report.iterations));
        bool rebuilt = load_scaling_apply(&scaling, solve, sweeps, impulse, earlier) ||
                       watch.last_verified == solve->report.iterations;
        sweep.skips_cold = sweeps++ % COLD_SWEEP_EVERY != 0;
        if (momentum.factor != 0 && rebuilt)
            problem_recall_earlier(solve->problem, sweep);
        sums = problem_sweep(solve->problem, sweep);
        Vector *result = earlier;
        earlier = impulse;
        impulse = result;
        steer(&momentum, solve, sums);
        if (law_is_convex(solve->problem->law) && !sweep.skips_cold)
            break_cycle(&momentum, &record, sweeps, sums.change);
    } while (!sweep_watch_is_done(&watch, solve, impulse, sums));
    solve_copy(solve, solve->impulse, impulse);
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
