/* Lets a method do most of its work on a cheaper form of the problem. The result is always judged on the
   problem itself, where the method goes on if it falls short. */
#include "base/vec3.h"
#include "solver/method.h"

/* Of the error at zero. Single precision may stall not far below. */
#define FINEST_SINGLE_TOLERANCE 1e-4

bool solver_takes_single(const Solver *solver) {
    return solver->method->stand_ins == STAND_INS_ALWAYS;
}

static bool find_stand_in(const Solve *solve, StandIn *stand_in) {
    const Problem *problem = solve->problem;
    StandIns taken = solve->solver->method->stand_ins;
    return !solve->solver->settings.double_only && taken != STAND_INS_NEVER &&
           (taken == STAND_INS_ALWAYS || !problem->has_joints) &&
           problem->operations->stand_in(problem, solve->impulse,
                                         sqrt(solve->squares_at_zero / (double)problem->contacts), stand_in);
}

static SolverSettings single_settings(const Solve *solve) {
    SolverSettings settings = solve->solver->settings;
    settings.tolerance = greater(settings.tolerance, FINEST_SINGLE_TOLERANCE);
    if (settings.contact_tolerance > 0)
        settings.contact_tolerance =
            greater(settings.contact_tolerance, FINEST_SINGLE_TOLERANCE * sqrt(solve->squares_at_zero) / 10);
    return settings;
}

/* Returns whether the impulses have changed. A start that is already too good for the stand-in to improve is
   kept as it is, and so is one that it has ruined by overflow. */
static bool run_on_stand_in(Solve *solve, StandIn *stand_in) {
    Solver solver = *solve->solver;
    if (stand_in->problem.is_single)
        solver.settings = single_settings(solve);
    Solve inner = *solve;
    inner.observed = solver.observer.observe ? solve_vector(&inner) : NULL;
    inner.outer = solve;
    inner.solver = &solver;
    inner.problem = &stand_in->problem;
    problem_take_count(inner.problem, solve->problem);
    inner.impulse = stand_in->impulse;
    if (!inner.problem->is_single)
        inner.report.velocity = solve_vector(&inner);
    solve_run_method(&inner);
    problem_take_count(solve->problem, inner.problem);
    if (!isfinite(inner.report.residual) ||
        (inner.report.residual == 0 && inner.report.iterations <= solve->report.iterations + 1))
        return false;
    solve->report.iterations = inner.report.iterations;
    solve->settling = inner.settling;
    solve->report.opening_squares = inner.report.opening_squares;
    solve->problem->operations->take_back(solve->problem, inner.impulse, solve->impulse);
    return true;
}

void solve_run_method(Solve *solve) {
    StandIn stand_in;
    if (find_stand_in(solve, &stand_in) && run_on_stand_in(solve, &stand_in) &&
        !solve_goes_on(solve, solve_verify(solve, solve->impulse)))
        return;
    solve->solver->method->run(solve);
}

const Vector *solve_stated_impulse(const Solve *solve, const Vector *impulse) {
    for (; solve->outer; impulse = solve->observed, solve = solve->outer)
        solve->outer->problem->operations->take_back(solve->outer->problem, impulse, solve->observed);
    return impulse;
}
