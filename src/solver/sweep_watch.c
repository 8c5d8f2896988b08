#include "solver/sweep_watch.h"

/* The ratio drifts, so it is measured again after this many sweeps at the latest. */
enum { LONGEST_UNVERIFIED = 100 };

/* Keeps a near miss from being checked again after every sweep. */
#define CAUTION 1.05

bool sweep_watch_is_done(SweepWatch *watch, Solve *solve, const double *impulse, ErrorSums estimate) {
    solve_count(solve, impulse);
    int64_t done = solve->report.iterations;
    double expected = solve_excess(solve, estimate);
    bool last = done >= solve->solver->settings.max_iterations || isnan(expected);
    bool due = expected * watch->true_over_estimate <= 1 || done - watch->last_verified >= LONGEST_UNVERIFIED;
    if (!last && (!due || solve->solver->settings.tolerance == 0))
        return false;
    double excess = solve_excess(solve, solve_verify(solve, impulse));
    if (last || excess <= 1 || expected == 0)
        return true;
    *watch = (SweepWatch){isfinite(expected) ? CAUTION * excess / expected : watch->true_over_estimate, done};
    return false;
}
