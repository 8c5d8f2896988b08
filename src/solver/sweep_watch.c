#include "solver/sweep_watch.h"

#include "base/vec3.h"

/* The ratio drifts, so it is measured again after this many sweeps at the latest. */
enum { LONGEST_UNVERIFIED = 100 };

/* Keeps a near miss from being checked again after every sweep. */
#define CAUTION 1.05

/* A greater ratio comes from contacts that the sweep passed over, and says nothing of the next sweeps. */
#define MOST_UNDERESTIMATED 1e3

/* The end is near once the error would be within this many tolerances, so many sweeps from now. */
#define NEAR_EXCESS 3
enum { NEAR_SWEEPS = 4 };

static bool is_out_of_patience(const Solve *solve, ErrorSums error) {
    Patience patience = solve->solver->patience;
    return patience.iterations > 0 && solve->report.iterations >= patience.iterations &&
           sqrt(error.largest) > patience.error;
}

bool sweep_watch_is_done(SweepWatch *watch, Solve *solve, const Vector *impulse, SweepSums sums) {
    solve_count(solve, impulse);
    int64_t done = solve->report.iterations;
    if (done == 1)
        solve->report.opening_squares = greater(sums.correction.squares, solve->problem->opening_squares);
    settling_note(&solve->settling, done, sqrt(sums.correction.loads));
    double expected = solve_excess(solve, sums.correction);
    watch->is_near = solve_excess_at(solve, sums.correction, done + NEAR_SWEEPS) <= NEAR_EXCESS;
    bool last = done >= solve->solver->settings.max_iterations || isnan(expected);
    solve->report.gave_up = !last && is_out_of_patience(solve, sums.correction);
    last |= solve->report.gave_up;
    bool due = expected * watch->true_over_estimate <= 1 || done - watch->last_verified >= LONGEST_UNVERIFIED;
    if (!last && (!due || solve->solver->settings.tolerance == 0))
        return false;
    double excess = solve_excess(solve, solve_verify(solve, impulse));
    /* A sweep that changes nothing will never do better, unless it passed over contacts in error. */
    if (last || excess <= 1 || (expected == 0 && sums.idle == 0))
        return true;
    if (isfinite(expected) && expected > 0)
        watch->true_over_estimate = lesser(CAUTION * excess / expected, MOST_UNDERESTIMATED);
    watch->last_verified = done;
    return false;
}
