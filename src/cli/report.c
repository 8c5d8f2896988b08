/* `talus report` hands over to the Python tool that draws the plots and the picture. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/commands.h"

void start_report(const Arguments *arguments, TalusError *error) {
    /* From the program's folder: in an installation, and in a build. */
    static const char *const folders[] = {TALUS_BIN_TO_TOOLS, "tools"};
    char *program = realpath("/proc/self/exe", NULL), tool[2 * PATH_MAX];
    const char *output = arguments->solve.solution_path;
    for (size_t i = 0; program && i < sizeof folders / sizeof *folders; i++) {
        snprintf(tool, sizeof tool, "%.*s/%s/report.py", (int)(strrchr(program, '/') - program), program,
                 folders[i]);
        execl(tool, tool, arguments->operand, output ? "-o" : NULL, output, (char *)NULL);
    }
    error->status = TALUS_FAILED;
    snprintf(error->message, sizeof error->message,
             "talus: cannot start the tool report.py, which needs python3: %s", strerror(errno));
    free(program);
}
