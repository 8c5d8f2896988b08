#include <stdlib.h>
#include <string.h>

#include "cli/commands.h"

/* Commands that need no MPI do not start it, so that they work anywhere, and at once. If a launcher has
   started several copies, all but the first leave quietly. */
static bool is_first_copy(void) {
    const char *rank = getenv("PMIX_RANK");
    return !rank || strcmp(rank, "0") == 0;
}

int main(int count, char **words) {
    Arguments arguments;
    TalusError error = {0};
    TalusStatus status = TALUS_OK;
    bool usable = arguments_read(&arguments, count, words, &error);
    if (usable && !arguments.help && !arguments.version && arguments.command <= COMMAND_SOLVE) {
        status = work_together(&arguments);
    } else if (is_first_copy()) {
        if (usable)
            work_alone(&arguments, &error);
        status = error.status;
        if (status != TALUS_OK)
            fprintf(stderr, "%s\n", error.message);
    }
    arguments_free(&arguments);
    return (int)status;
}
