#include "sim/solve_file.h"

#include <inttypes.h>

#include "base/text.h"
#include "io/durable.h"
#include "io/fclib.h"
#include "problem/matrix_system.h"
#include "sim/history.h"
#include "sim/timers.h"
#include "solver/method.h"

/* A file has no length or time of its own, so only the relative tolerance applies by default. */
static SolverSettings default_settings(void) {
    SolverSettings settings = solver_settings_default();
    settings.tolerance = 1e-6;
    settings.absolute_tolerance = settings.contact_tolerance = 0;
    settings.min_iterations = 0;
    settings.max_iterations = 100000;
    return settings;
}

static FrictionLaw law_in_force(const StoredProblem *stored, FrictionLaw law) {
    for (int32_t i = 0; i < stored->contacts; i++)
        if (stored->friction[i] > 0)
            return law;
    return LAW_NONE;
}

/* JSON has no word for a number that is not finite. */
static void print_number(const char *key, double value) {
    printf(", \"%s\": %s", key, isfinite(value) ? text_of_number(value).text : "null");
}

static void print_report(const Solver *solver, const Problem *problem, const SolveReport *report,
                         double objective, double seconds) {
    printf("{\"solver\": \"%s\", \"friction\": \"%s\", \"contacts\": %" PRId64 ", \"iterations\": %" PRId64,
           solver->method->name, friction_law_names[solver->settings.law], problem->contacts,
           report->iterations);
    print_number("sweeps", report->sweeps);
    print_number("residual", report->residual);
    print_number("objective", objective);
    if (report->corrections > 0)
        print_number("corrections_accepted",
                     (double)report->corrections_accepted / (double)report->corrections);
    printf(", \"converged\": %s, \"seconds\": %.6f}\n", report->converged ? "true" : "false", seconds);
}

static bool write_solution(const SolveOptions *options, const StoredProblem *stored, const Problem *problem,
                           const double *impulse, Error *error) {
    if (!options->solution_path)
        return true;
    double *whole = memory_zeroed(3 * (size_t)stored->contacts, sizeof(double));
    matrix_system_gather(problem, impulse, whole);
    if (problem->team->rank == 0)
        fclib_write_solution(options->solution_path, stored, whole, error);
    free(whole);
    return team_agree(problem->team, error);
}

static bool solve_stored(Team *team, const SolveOptions *options, const StoredProblem *stored, Solver *solver,
                         Error *error) {
    double started = wall_clock();
    MatrixSystem system;
    Problem problem = matrix_system_open(&system, team, stored, law_in_force(stored, solver->settings.law));
    Workspace workspace = {0};
    Doubles impulse = {0};
    array_reset_zeroed(&impulse, problem_length(&problem));
    History history;
    bool done =
        history_open(&history, &problem, options->history_path, options->reference_path, started, error);
    if (done) {
        solver->observer = history_observer(&history);
        SolveReport report = solver_run(solver, &workspace, &problem, impulse.at);
        double seconds = history_seconds(&history),
               objective = history_objective(&problem, impulse.at, report.velocity);
        done =
            history_finish(&history, error) && write_solution(options, stored, &problem, impulse.at, error);
        if (done && team->rank == 0)
            print_report(solver, &problem, &report, objective, seconds);
        if (done && !report.converged)
            error_set(error, TALUS_NOT_CONVERGED, (Place){options->problem_path, 0},
                      "the residual is %.3g after %" PRId64
                      " iterations, which misses the tolerance; raise --max-iterations, "
                      "or try another solver",
                      report.residual, report.iterations);
    }
    history_close(&history);
    array_free(&impulse);
    workspace_free(&workspace);
    matrix_system_close(&system);
    return error->status == TALUS_OK;
}

/* Found out now, not after an hour's solve. */
static void check_output(const char *path, Error *error) {
    Arena arena = {0};
    if (path && fclib_holds_problem(path))
        (void)refuse(error, ((Place){path, 0}),
                     "this file holds a problem, which would be lost; write to another");
    else if (path)
        durable_probe(durable_draft_path(&arena, path), error);
    arena_free(&arena);
}

bool solve_file(Team *team, const SolveOptions *options, Error *error) {
    Arena arena = {0};
    SolverSettings settings = default_settings();
    StoredProblem stored = {0};
    Solver solver = {0};
    bool ready = solver_settings_read(&settings, options->settings, &arena, error) &&
                 fclib_read(&stored, options->problem_path, error) &&
                 solver_configure(&solver, &settings, law_in_force(&stored, settings.law), error);
    if (settings.bounds == BOUNDS_PREVIOUS)
        (void)refuse(error, COMMAND_LINE, "a problem from a file has no previous step; leave out 'bounds'");
    if (team->rank == 0 && error->status == TALUS_OK) {
        check_output(options->solution_path, error);
        check_output(options->history_path, error);
    }
    bool solved = team_agree(team, error) && ready && solve_stored(team, options, &stored, &solver, error);
    stored_problem_free(&stored);
    arena_free(&arena);
    return solved;
}
