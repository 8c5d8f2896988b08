#include "cli/commands.h"

void work_alone(const Arguments *arguments, TalusError *error) {
    TalusRunState state = TALUS_RUN_FAILED;
    if (arguments->help)
        fputs(help_text(arguments->command), stdout);
    else if (arguments->version)
        printf("talus %s\n", talus_version());
    else if (arguments->command == COMMAND_SCHEMA)
        talus_write_schema(stdout);
    else if (arguments->command == COMMAND_DUMP)
        talus_dump(arguments->operand, &arguments->dump, stdout, error);
    else if (talus_run_state(arguments->operand, &state, error) == TALUS_OK)
        puts(talus_run_state_name(state));
    if ((fflush(stdout) != 0 || ferror(stdout)) && error->status == TALUS_OK)
        *error = (TalusError){TALUS_FAILED, "talus: cannot write all of the output; is the disk full?"};
}
