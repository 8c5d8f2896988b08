#include <inttypes.h>
#include <math.h>
#include <time.h>

#include "cli/commands.h"
#include "cli/signals.h"

static double seconds_since(struct timespec then) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)(now.tv_sec - then.tv_sec) + 1e-9 * (double)(now.tv_nsec - then.tv_nsec);
}

/* It frees the scene as soon as it can, since that may be large. */
static void run(TalusScene *scene, TalusSimulationDef def, struct timespec start, TalusError *error) {
    def.prints_progress = true;
    def.stop_flag = &stop_requested;
    def.wall_seconds_spent = seconds_since(start);
    TalusSimulation *simulation = NULL;
    TalusStatus status = talus_simulation_create(scene, &def, &simulation, error);
    talus_scene_free(scene);
    while (status == TALUS_OK && talus_simulation_progress(simulation).state == TALUS_RUN_RUNNING)
        status = talus_simulation_step(simulation, error);
    talus_simulation_close(simulation, status == TALUS_OK ? error : NULL);
}

static void work_on_scene(const TalusRuntime *runtime, const Arguments *arguments, struct timespec start,
                          TalusError *error) {
    TalusScene *scene = NULL;
    TalusStatus status = talus_scene_load(runtime, MPI_COMM_WORLD, arguments->operand, &scene, error);
    for (size_t i = 0; status == TALUS_OK && i < arguments->settings.count; i++)
        status = talus_scene_set(scene, arguments->settings.at[i], error);
    if (status == TALUS_OK && arguments->command == COMMAND_RUN) {
        run(scene, arguments->run, start, error);
        return;
    }
    if (status == TALUS_OK)
        talus_scene_check_for_device(scene, arguments->run.device, error);
    talus_scene_free(scene);
}

/* JSON has no word for a number that is not finite. */
static void print_number(const char *key, double value) {
    if (isfinite(value))
        printf(", \"%s\": %.17g", key, value);
    else
        printf(", \"%s\": null", key);
}

static void print_report(const TalusSolveReport *report) {
    printf("{\"solver\": \"%s\", \"friction\": \"%s\", \"contacts\": %" PRId64 ", \"iterations\": %" PRId64,
           report->solver, report->friction, report->contacts, report->iterations);
    print_number("sweeps", report->sweeps);
    print_number("residual", report->residual);
    print_number("objective", report->objective);
    if (report->corrections > 0)
        print_number("corrections_accepted",
                     (double)report->corrections_accepted / (double)report->corrections);
    printf(", \"converged\": %s, \"seconds\": %.6f}\n", report->converged ? "true" : "false",
           report->seconds);
}

static void solve(const TalusRuntime *runtime, const Arguments *arguments, bool speaks, TalusError *error) {
    TalusProblem *problem = NULL;
    if (talus_problem_load(runtime, MPI_COMM_WORLD, arguments->operand, &problem, error) != TALUS_OK)
        return;
    TalusSolveReport report;
    TalusStatus status = talus_problem_solve(problem, &arguments->solve, &report, error);
    if (speaks && (status == TALUS_OK || status == TALUS_NOT_CONVERGED))
        print_report(&report);
    talus_problem_free(problem);
}

TalusStatus work_together(const Arguments *arguments) {
    struct timespec start;
    clock_gettime(CLOCK_MONOTONIC, &start);
    TalusRuntimeDef def = talus_runtime_def();
    def.petsc_words = arguments->petsc.at;
    TalusRuntime *runtime = NULL;
    TalusError error;
    int rank = 0;
    if (talus_start(&def, &runtime, &error) == TALUS_OK) {
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
        if (arguments->command == COMMAND_SOLVE)
            solve(runtime, arguments, rank == 0, &error);
        else
            work_on_scene(runtime, arguments, start, &error);
    }
    if (rank == 0 && error.status != TALUS_OK)
        fprintf(stderr, "%s\n", error.message);
    talus_finish(runtime);
    return error.status;
}
