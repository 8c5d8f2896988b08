#include "cli/arguments.h"
#include "io/dump.h"
#include "io/run_directory.h"
#include "sim/timers.h"
#include "talus/version.h"

static volatile sig_atomic_t stop_requested;

static void request_stop(int signal_number) {
    (void)signal_number;
    stop_requested = 1;
}

static void catch_stop_signals(void) {
    struct sigaction action = {.sa_handler = request_stop, .sa_flags = SA_RESTART};
    sigemptyset(&action.sa_mask);
    sigaction(SIGUSR1, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGINT, &action, NULL);
}

static void print_error(const Error *error) {
    if (error->status != TALUS_OK)
        fprintf(stderr, "%s\n", error->message);
}

static void work_together(Arguments *arguments, Error *error) {
    if (arguments->command == COMMAND_RUN)
        catch_stop_signals();
    arguments->run.stop_requested = &stop_requested;
    /* Open MPI's own I/O layer loses data on a full disk without saying so. ROMIO reports it. */
    setenv("OMPI_MCA_io", "^ompio", 0);
    /* The ranks already fill the cores. */
    setenv("OPENBLAS_NUM_THREADS", "1", 0);
    int count = (int)arguments->petsc.count - 1;
    PETSC_MUST(PetscOptionsSetValue(NULL, "-no_signal_handler", NULL));
    PETSC_MUST(PetscInitialize(&count, &arguments->petsc.at, NULL, NULL));
    Team team;
    team_open(&team, PETSC_COMM_WORLD);
    if (arguments->command == COMMAND_RUN)
        run_scene(&team, &arguments->run, error);
    else if (arguments->command == COMMAND_SOLVE)
        solve_file(&team, &arguments->solve, error);
    else
        check_scene(&team, &arguments->run, error);
    if (team.rank == 0)
        print_error(error);
    team_close(&team);
    PETSC_MUST(PetscFinalize());
}

static void print_status(const RunDirectory *directory, Error *error) {
    RunState state = run_directory_state(directory);
    if (state == RUN_ABSENT)
        (void)refuse(error, ((Place){directory->folder, 0}),
                     "there is no run here; give a directory with a summary.json");
    else
        puts(run_state_names[state]);
}

static void read_directory(const Arguments *arguments, Error *error) {
    RunDirectory directory = run_directory_at(arguments->operand);
    if (arguments->command == COMMAND_STATUS)
        print_status(&directory, error);
    else if (arguments->frame >= 0)
        dump_frame(directory.path[FILE_FRAMES], arguments->frame, stdout, error);
    else if (arguments->contacts)
        dump_last_contacts(directory.path[FILE_CHECKPOINT], stdout, error);
    else
        dump_last_particles(directory.path[FILE_CHECKPOINT], stdout, error);
    run_directory_close(&directory);
}

static void work_alone(const Arguments *arguments, Error *error) {
    if (error->status == TALUS_OK && arguments->help)
        fputs(help_text(arguments->command), stdout);
    else if (error->status == TALUS_OK && arguments->version)
        puts("talus " TALUS_VERSION);
    else if (error->status == TALUS_OK)
        read_directory(arguments, error);
    if (fflush(stdout) != 0 || ferror(stdout))
        (void)fail(error, "talus", "cannot write all of the output; is the disk full?");
    print_error(error);
}

/* Commands that need no MPI do not start it, so that they work anywhere, and at once. If a launcher has
   started several copies, all but the first leave quietly. */
static bool is_first_copy(void) {
    const char *rank = getenv("PMIX_RANK");
    return !rank || strcmp(rank, "0") == 0;
}

int main(int count, char **words) {
    double start_time = wall_clock();
    Arguments arguments;
    Error error = {0};
    bool usable = arguments_read(&arguments, count, words, &error) && !arguments.help && !arguments.version;
    arguments.run.start_time = start_time;
    if (usable && arguments.command <= COMMAND_SOLVE)
        work_together(&arguments, &error);
    else if (is_first_copy())
        work_alone(&arguments, &error);
    else
        error.status = TALUS_OK;
    arguments_free(&arguments);
    return (int)error.status;
}
