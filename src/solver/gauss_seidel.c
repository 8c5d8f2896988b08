/* Projected Gauss-Seidel: the tile sweep, repeated. */
#include "solver/sweep_watch.h"

static void run(Solve *solve) {
    SweepWatch watch = SWEEP_WATCH_START;
    problem_start_sweeps(solve->problem, solve->impulse);
    SweepSums sums;
    do
        sums = problem_sweep(solve->problem, (Sweep){solve->impulse, solve->impulse, 0, false});
    while (!sweep_watch_is_done(&watch, solve, solve->impulse, sums.correction));
}

const Method gauss_seidel_method = {.name = "gauss-seidel",
                                    .laws = LAW_BIT(LAW_COULOMB) | LAW_BIT(LAW_RELAXED) | LAW_BIT(LAW_NONE),
                                    .run = run};
