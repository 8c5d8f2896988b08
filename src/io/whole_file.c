#include "io/whole_file.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

/* What MPI can send at once. */
#define LARGEST_FILE INT32_MAX

static WholeFile read_alone(const char *path) {
    struct stat status = {0};
    FILE *stream = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rb") : NULL;
    if (!stream)
        return (WholeFile){.problem = status.st_mode == 0 || S_ISREG(status.st_mode) ? errno
                                      : S_ISDIR(status.st_mode)                      ? EISDIR
                                                                                     : EINVAL};
    WholeFile file = {.problem = EFBIG};
    if (status.st_size <= LARGEST_FILE) {
        file.bytes = memory_zeroed((size_t)status.st_size + 1, 1);
        file.length = fread(file.bytes, 1, (size_t)status.st_size, stream);
        file.problem = ferror(stream) ? EIO : 0;
    }
    fclose(stream);
    return file;
}

WholeFile whole_file_read(Team *team, const char *path) {
    WholeFile file = team->rank == 0 ? read_alone(path) : (WholeFile){0};
    team_share(team, &file.problem, sizeof file.problem);
    team_share(team, &file.length, sizeof file.length);
    if (!file.bytes)
        file.bytes = memory_zeroed(file.length + 1, 1);
    team_share(team, file.bytes, file.length);
    return file;
}
