/* Projected Gauss-Seidel: the sweep, repeated. Each contact takes x + lambda (P(x - omega B u) - x). */
#include "base/vec3.h"
#include "solver/sweep_watch.h"

enum { OMEGA, LAMBDA, CONTACT_SOLVE };

/* The growth of the squared error, from its least, that shows omega to be too large for this problem. */
#define DIVERGING 100

static void run(Solve *solve) {
    const double *options = solve->solver->options;
    SweepWatch watch = SWEEP_WATCH_START;
    Sweep sweep = sweep_in_place(solve->impulse);
    sweep.omega = options[OMEGA];
    sweep.lambda = options[LAMBDA];
    sweep.solves_blocks = options[CONTACT_SOLVE] != 0;
    problem_start_sweeps(solve->problem, solve->impulse);
    SweepSums sums;
    double least = INFINITY;
    do {
        sums = problem_sweep(solve->problem, sweep);
        if (least > 0 && sums.correction.squares > DIVERGING * least) {
            sweep.omega /= 2;
            least = INFINITY;
        }
        least = lesser(least, sums.correction.squares);
    } while (!sweep_watch_is_done(&watch, solve, solve->impulse, sums.correction));
}

const Method gauss_seidel_method = {
    .name = "gauss-seidel",
    .laws = ALL_LAWS,
    .settings = {[OMEGA] = {"omega", 1, 0, 4},
                 [LAMBDA] = {"lambda", 1, 0, 1},
                 [CONTACT_SOLVE] = {"contact_solve",
                                    .choices = (const char *const[]){"step", "block", NULL}}},
    .run = run};
