#include "run/solve_stored.h"

#include <inttypes.h>

#include "formats/durable.h"
#include "formats/fclib/fclib.h"
#include "parallel/timers.h"
#include "run/history.h"
#include "scene/scene_file.h"
#include "solver/method.h"
#include "stored/matrix_system.h"

/* Matrices have no length or time of their own, so only the relative tolerance applies by default. */
static SolverSettings default_settings(void) {
    SolverSettings settings = solver_settings_default();
    settings.tolerance = 1e-6;
    settings.absolute_tolerance = settings.contact_tolerance = 0;
    settings.min_iterations = 0;
    settings.max_iterations = 100000;
    return settings;
}

static bool has_friction(Communicator *comm, const StoredProblem *stored) {
    bool found = false;
    for (int32_t i = 0; comm->rank == 0 && i < stored->contacts; i++)
        found |= stored->friction[i] > 0;
    return comm_any(comm, found);
}

/* From rank 0 to the ranks that have given room for them. */
static void hand_out(Communicator *comm, const double *found, size_t count, double *wanted) {
    if (!comm_any(comm, wanted))
        return;
    double *room = memory_zeroed(count, sizeof(double));
    if (found)
        memcpy(room, found, count * sizeof(double));
    MPI_Bcast(room, (int)count, MPI_DOUBLE, 0, comm->mpi);
    if (wanted)
        memcpy(wanted, room, count * sizeof(double));
    free(room);
}

/* Only rank 0 has the `impulses`. */
static bool give_solution(Communicator *comm, const TalusSolveDef *def, const StoredProblem *stored,
                          const double *impulses, Error *error) {
    size_t rows = 3 * (size_t)stored->contacts;
    hand_out(comm, impulses, rows, def->impulses);
    if (comm_any(comm, def->velocities || def->body_velocities)) {
        double *velocities = impulses ? memory_zeroed(rows, sizeof(double)) : NULL;
        double *bodies = impulses ? stored_problem_velocities(stored, impulses, velocities) : NULL;
        hand_out(comm, velocities, rows, def->velocities);
        if (stored->global)
            hand_out(comm, bodies, (size_t)stored->freedoms, def->body_velocities);
        free_all(velocities, bodies);
    }
    if (def->solution_path && comm->rank == 0)
        fclib_write_solution(def->solution_path, stored, impulses, error);
    return comm_agree(comm, error);
}

static TalusSolveReport iterate(Solver *solver, const Problem *problem, History *history, Vector *impulse) {
    Workspace workspace = {0};
    solver->observer = history->observer;
    SolveReport found = solver_run(solver, &workspace, problem, impulse);
    TalusSolveReport report = {.solver = solver->method->name,
                               .friction = friction_law_names[solver->settings.law],
                               .contacts = problem->contacts,
                               .iterations = found.iterations,
                               .corrections = found.corrections,
                               .corrections_accepted = found.corrections_accepted,
                               .sweeps = found.sweeps,
                               .residual = found.residual,
                               .seconds = wall_clock() - history->started,
                               .converged = found.converged};
    report.objective = history_objective(problem, impulse, found.velocity);
    workspace_free(&workspace);
    return report;
}

static bool solve(Communicator *comm, const TalusSolveDef *def, const StoredProblem *stored, Solver *solver,
                  FrictionLaw law, TalusSolveReport *report, Error *error) {
    double started = wall_clock();
    MatrixSystem system;
    bool stands_in = solver->method->stand_ins != STAND_INS_NEVER && !solver->settings.double_only;
    Problem problem = matrix_system_open(&system, comm, stored, law, stands_in);
    Workspace own = {0};
    Vector *impulse = problem.vectors->zeroed(&problem, &own, 0);
    if (def->impulses)
        matrix_system_scatter(&problem, def->impulses, impulse);
    History history;
    bool done = history_open(&history, &problem, def->history_path, def->reference_path, started, error);
    if (done) {
        *report = iterate(solver, &problem, &history, impulse);
        done = history_finish(&history, error);
    }
    double *impulses = comm->rank == 0 ? memory_zeroed(3 * (size_t)stored->contacts, sizeof(double)) : NULL;
    matrix_system_gather(&problem, impulse, impulses);
    history_close(&history);
    workspace_free(&own);
    matrix_system_close(&system);
    done = done && give_solution(comm, def, stored, impulses, error);
    free(impulses);
    return done;
}

/* Found out now, not after an hour's solve. */
static void check_output(const char *path, bool is_solution, Error *error) {
    Arena arena = {0};
    if (path && fclib_holds_problem(path, is_solution))
        (void)refuse(error, ((Place){path, 0}),
                     "this file holds a problem, which would be lost; write to another");
    else if (path)
        durable_probe(durable_draft_path(&arena, path), error);
    arena_free(&arena);
}

static void check_def(const Communicator *comm, const StoredProblem *stored, Place place,
                      const TalusSolveDef *def, Error *error) {
    if (def->reference_path && !def->history_path)
        (void)refuse(error, COMMAND_LINE, "--reference adds a column to the history; give --history too");
    for (int32_t row = 0; def->impulses && row < 3 * stored->contacts; row++)
        if (!isfinite(def->impulses[row]))
            (void)refuse(error, place, "impulses[%d] is %g; start from finite ones", (int)row,
                         def->impulses[row]);
    if (comm->rank == 0 && error->status == TALUS_OK) {
        check_output(def->solution_path, true, error);
        check_output(def->history_path, false, error);
    }
}

bool solve_stored(Communicator *comm, const StoredProblem *stored, const char *source,
                  const TalusSolveDef *def, TalusSolveReport *report, Error *error) {
    Arena arena = {0};
    Place place = {source, 0};
    SolverSettings settings = default_settings();
    Solver solver = {0};
    Overrides overrides = {(const char **)def->settings, def->setting_count};
    bool ready = solver_settings_read(&settings, overrides, &arena, error);
    FrictionLaw law = has_friction(comm, stored) ? settings.law : LAW_NONE;
    ready = ready && solver_configure(&solver, &settings, law, error);
    if (settings.bounds == BOUNDS_PREVIOUS)
        (void)refuse(error, COMMAND_LINE, "a problem of matrices has no previous step; leave out 'bounds'");
    check_def(comm, stored, place, def, error);
    if (comm_agree(comm, error) && ready && solve(comm, def, stored, &solver, law, report, error) &&
        !report->converged)
        error_set(error, TALUS_NOT_CONVERGED, place,
                  "the residual is %.3g after %" PRId64
                  " iterations, which misses the tolerance; raise --max-iterations, or try another solver",
                  report->residual, report->iterations);
    arena_free(&arena);
    return error->status == TALUS_OK;
}
