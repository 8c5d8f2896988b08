#include <assert.h>
#include <float.h>

#include "base/vec3.h"
#include "solver/fixed_point.h"

Vector *solve_vector(Solve *solve) {
    assert(solve->vectors_taken < MOST_WORK_VECTORS);
    return solve->problem->vectors->zeroed(solve->problem, solve->workspace, solve->vectors_taken++);
}

void solve_copy(const Solve *solve, Vector *to, const Vector *from) {
    solve->problem->vectors->copy(solve->problem, to, from);
}

void solve_count(Solve *solve, const Vector *impulse) {
    solve->report.iterations++;
    const Observer *observer = &solve->solver->observer;
    if (observer->observe && solve->stated)
        observer->observe(observer->context,
                          (Observation){solve->stated, solve_stated_impulse(solve, impulse),
                                        solve->report.iterations, solve->problem->sweeps,
                                        solve->stated_squares});
}

/* The loads have settled once they change by less than this many tolerances. */
#define SETTLED_TOLERANCES 2

static bool stops_on_load(const Solver *solver) {
    return solver->settings.load_tolerance > 0 && solver->method->stops_on_load;
}

/* In a flow the loads never settle: they wander among the many solutions. But there an error in them also
   matters less, beside the speeds that the bodies have anyway. */
static double load_excess(const Solve *solve, ErrorSums error) {
    double tolerance = solve->solver->settings.load_tolerance, contacts = (double)solve->problem->contacts;
    double flowing = solve->problem->agitation / sqrt(error.loads / contacts);
    return settling_spread(&solve->settling) > SETTLED_TOLERANCES * tolerance + flowing
               ? INFINITY
               : sqrt(error.relative / contacts) / tolerance;
}

/* The factor on the least iterations while the resting tolerance is missed. */
enum { PATIENCE = 4 };

/* A resting bed that is always left at the relative tolerance creeps for ever. With a few more iterations its
   error falls from step to step, until the absolute tolerance makes the steps nearly free. */
static bool is_early(const SolverSettings *settings, ErrorSums error, int64_t iterations) {
    bool restless = settings->resting_tolerance > 0 && sqrt(error.largest) > settings->resting_tolerance;
    return iterations < (restless ? PATIENCE : 1) * settings->min_iterations &&
           iterations < settings->max_iterations;
}

static double worst_excess(const Solve *solve, ErrorSums error) {
    double allowed = solve->solver->settings.contact_tolerance;
    return allowed > 0 ? sqrt(error.largest) / allowed : 0;
}

/* A solve that is seen to converge fast may do without its least iterations, once it is within this share of
   its tolerances. It still takes so many, in which lone impacts become exact. */
#define AMPLE_SHARE 0.2
enum { FEWEST_IF_AMPLE = 10 };

static double ample_excess(const Solve *solve, ErrorSums error, int64_t iterations) {
    const SolverSettings *settings = &solve->solver->settings;
    if (settings->ample_fall == 0 || iterations < FEWEST_IF_AMPLE)
        return INFINITY;
    return greater(greater(load_excess(solve, error), worst_excess(solve, error)) / AMPLE_SHARE,
                   sqrt(error.squares / solve->report.opening_squares) / settings->ample_fall);
}

double solve_overall_excess_at(const Solve *solve, ErrorSums error, int64_t iterations) {
    const SolverSettings *settings = &solve->solver->settings;
    bool early = is_early(settings, error, iterations), on_load = stops_on_load(solve->solver);
    double allowed = greater((early || on_load ? 0 : settings->tolerance) * sqrt(solve->squares_at_zero),
                             settings->absolute_tolerance * sqrt((double)solve->problem->contacts));
    double excess = sqrt(error.squares) / allowed;
    if (!on_load)
        return excess;
    return lesser(excess, early ? ample_excess(solve, error, iterations) : load_excess(solve, error));
}

double solve_excess_at(const Solve *solve, ErrorSums error, int64_t iterations) {
    const SolverSettings *settings = &solve->solver->settings;
    if (error.squares == 0 || isnan(error.squares))
        return error.squares;
    if (settings->tolerance == 0)
        return INFINITY;
    return greater(solve_overall_excess_at(solve, error, iterations), worst_excess(solve, error));
}

bool solve_goes_on(const Solve *solve, ErrorSums error) {
    const SolverSettings *settings = &solve->solver->settings;
    double excess = solve_excess(solve, error);
    return solve->report.iterations < settings->max_iterations &&
           (excess > 1 || (excess == 0 && settings->tolerance == 0));
}

bool solve_keep_best(Solve *solve, const Vector *impulse, ErrorSums error, double *least) {
    if (!(error.squares >= *least) || solve_excess(solve, error) <= 1) {
        *least = error.squares;
        solve_copy(solve, solve->impulse, impulse);
    }
    return solve_goes_on(solve, error);
}

ErrorSums solve_verify(Solve *solve, const Vector *impulse) {
    SolveReport *report = &solve->report;
    problem_multiply(solve->problem, impulse, solve->problem->offset, report->velocity);
    ErrorSums error = problem_error(solve->problem, impulse, report->velocity);
    report->residual = error.squares == 0 ? 0 : sqrt(error.squares / solve->squares_at_zero);
    report->largest_error = sqrt(error.largest);
    report->converged = solve_excess(solve, error) <= 1;
    return error;
}

void solve_finish(Solve *solve, const Vector *impulse) {
    solve_copy(solve, solve->impulse, impulse);
    solve_verify(solve, solve->impulse);
}

SolveReport solver_run(const Solver *solver, Workspace *workspace, const Problem *stated, Vector *impulse) {
    Problem problem = *stated;
    problem.sweeps = problem.skipped = 0;
    if (stops_on_load(solver))
        problem.least_load =
            greater(solver->settings.absolute_tolerance / solver->settings.load_tolerance, DBL_MIN);
    Solve solve = {.solver = solver, .workspace = workspace, .problem = &problem};
    solve.impulse = impulse;
    Vector *zeros = solve.report.velocity = solve_vector(&solve);
    if (law_has_fixed_bounds(problem.law)) {
        fix_friction_bounds(&solve);
        zeros = solve.report.velocity = problem.vectors->zeroed(&problem, workspace, 0);
    }
    solve.stated = &problem;
    solve.stated_squares = solve.squares_at_zero = problem_error(&problem, zeros, problem.offset).squares;
    if (solve.squares_at_zero == 0)
        solve_finish(&solve, zeros);
    else
        run_by_route(&solve);
    solve.report.sweeps = problem.sweeps;
    solve.report.updates = problem.sweeps * (double)problem.contacts - problem.skipped;
    solve.report.converged &= !solve.bounds_fell_short;
    return solve.report;
}
