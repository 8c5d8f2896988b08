/* The commands that start no MPI. Under a launcher, only the first copy speaks. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/commands.h"

static const char *last_part(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static bool variable_names(const char *variable, const char *program) {
    const char *value = getenv(variable);
    return value && strcmp(last_part(value), last_part(program)) == 0;
}

/* Of srun's daemon, or of the one that MPICH's mpiexec has. */
static bool is_child_of_launcher(void) {
    char path[64], name[32] = "";
    snprintf(path, sizeof path, "/proc/%ld/comm", (long)getppid());
    FILE *file = fopen(path, "r");
    bool read = file && fgets(name, sizeof name, file);
    if (file)
        fclose(file);
    return read && (strcmp(name, "slurmstepd\n") == 0 || strcmp(name, "hydra_pmi_proxy\n") == 0);
}

/* Bash replaces itself by its last command, but names that in `_`. Output that can seek is the task's own. */
static bool was_started_by_daemon(const char *program) {
    return is_child_of_launcher() && !variable_names("_", program) && lseek(STDOUT_FILENO, 0, SEEK_CUR) < 0;
}

static bool was_started_by_mpirun(const char *program) {
    const char *command_lines = getenv("OMPI_NUM_APP_CTX");
    return variable_names("OMPI_COMMAND", program) && (!command_lines || strcmp(command_lines, "1") == 0);
}

/* Whether mpirun or srun has started this very command line on several ranks, and this is not the first. A
   task of a script that they start is no such copy, as it may have its own arguments and output. */
static bool is_spare_copy(const char *program) {
    const char *rank = getenv(getenv("PMIX_RANK") ? "PMIX_RANK" : "PMI_RANK");
    return rank && strcmp(rank, "0") != 0 &&
           (was_started_by_mpirun(program) || was_started_by_daemon(program));
}

static void work(const Arguments *arguments, TalusError *error) {
    TalusRunState state = TALUS_RUN_FAILED;
    if (arguments->help)
        fputs(help_texts[arguments->command], stdout);
    else if (arguments->version)
        printf("talus %s\n", talus_version());
    else if (arguments->command == COMMAND_SCHEMA)
        talus_write_schema(stdout);
    else if (arguments->command == COMMAND_DEVICES)
        talus_write_devices(stdout);
    else if (arguments->command == COMMAND_REPORT)
        start_report(arguments, error);
    else if (arguments->command == COMMAND_DUMP)
        talus_dump(arguments->operand, &arguments->dump, stdout, error);
    else if (talus_run_state(arguments->operand, &state, error) == TALUS_OK)
        puts(talus_run_state_name(state));
    if ((fflush(stdout) != 0 || ferror(stdout)) && error->status == TALUS_OK)
        *error = (TalusError){TALUS_FAILED, "talus: cannot write all of the output; is the disk full?"};
}

TalusStatus work_alone(const char *program, const Arguments *arguments, TalusError *error) {
    if (is_spare_copy(program))
        return TALUS_OK;
    if (error->status == TALUS_OK)
        work(arguments, error);
    if (error->status != TALUS_OK)
        fprintf(stderr, "%s\n", error->message);
    return error->status;
}
