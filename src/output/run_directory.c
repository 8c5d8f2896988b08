#include "output/run_directory.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "formats/document.h"
#include "formats/durable.h"
#include "measure/measure.h"
#include "scene/input_copies.h"

const char *const run_state_names[] = {"running", "stopped", "finished", "failed", NULL};

RunDirectory run_directory_at(const char *folder) {
    static const char *const names[] = {"checkpoint.h5", "summary.json",  RESOLVED_SCENE, "steps.csv",
                                        "bodies.csv",    "frames.vtkhdf", "joints.csv",   "scenery.vtkhdf",
                                        "cell.csv",      "events.csv",    "tiles.csv",    "breaks.csv",
                                        "before_end.h5"};
    RunDirectory directory = {.folder = folder, .lock = -1};
    for (int file = 0; file < RUN_FILES; file++) {
        const char *name = file < FILE_MEASURES ? names[file] : measure_types[file - FILE_MEASURES]->log;
        directory.path[file] = name ? text_format(&directory.arena, "%s/%s", folder, name) : NULL;
    }
    directory.lock_path = text_format(&directory.arena, "%s/.lock", folder);
    directory.clearing_path = text_format(&directory.arena, "%s/.clearing", folder);
    return directory;
}

void run_directory_close(RunDirectory *directory) {
    if (directory->lock >= 0)
        close(directory->lock);
    arena_free(&directory->arena);
}

bool run_directory_has(const RunDirectory *directory, RunFile file) {
    return directory->path[file] && access(directory->path[file], F_OK) == 0;
}

static bool make_folders(RunDirectory *directory, Error *error) {
    const char *folder = directory->folder;
    for (size_t length = 1; length <= strlen(folder); length++) {
        if (folder[length] != '/' && folder[length] != '\0')
            continue;
        const char *part = text_format(&directory->arena, "%.*s", (int)length, folder);
        if (access(part, F_OK) != 0 && mkdir(part, 0777) != 0 && errno != EEXIST)
            return fail_to_write(error, folder);
    }
    return true;
}

/* The system drops a POSIX lock when its holder dies, so a dead job never blocks the next. */
#define WHOLE_FILE ((struct flock){.l_type = F_WRLCK, .l_whence = SEEK_SET})

bool run_directory_claim(RunDirectory *directory, Error *error) {
    if (directory->lock >= 0)
        return true;
    if (!make_folders(directory, error))
        return false;
    directory->lock = open(directory->lock_path, O_RDWR | O_CREAT, 0666);
    if (directory->lock < 0)
        return fail_to_write(error, directory->folder);
    if (fcntl(directory->lock, F_SETLK, &WHOLE_FILE) == 0)
        return true;
    if (errno == EACCES || errno == EAGAIN)
        return refuse(error, ((Place){directory->folder, 0}),
                      "another job is running in this directory; wait for it, or choose another with -o");
    fprintf(stderr, "%s: warning: this file system has no locks, so nothing keeps a second job out\n",
            directory->folder);
    return true;
}

/* The summary becomes the mark, which takes one step, and no room on the disk. */
static bool begin_clearing(const RunDirectory *directory, Error *error) {
    if (rename(directory->path[FILE_SUMMARY], directory->clearing_path) == 0)
        return true;
    int mark = errno == ENOENT ? open(directory->clearing_path, O_WRONLY | O_CREAT, 0666) : -1;
    return (mark >= 0 && close(mark) == 0) || fail_to_write(error, directory->path[FILE_SUMMARY]);
}

bool run_directory_clear(const RunDirectory *directory, Error *error) {
    if (!begin_clearing(directory, error))
        return false;
    for (int file = 0; file < RUN_FILES; file++)
        if (file != FILE_SCENE && directory->path[file] && unlink(directory->path[file]) != 0 &&
            errno != ENOENT)
            return fail_to_write(error, directory->path[file]);
    for (int type = 0; type < MEASURE_TYPES; type++)
        if (measure_types[type]->files && !folder_remove_files(directory->folder, measure_types[type]->files,
                                                               (const char *[]){NULL}, error))
            return false;
    Arena arena = {0};
    const char *states = text_format(&arena, "%s/" FRAME_STATES, directory->folder);
    bool cleared =
        access(states, F_OK) != 0 || folder_remove_files(states, "[0-9]*.h5", (const char *[]){NULL}, error);
    arena_free(&arena);
    return cleared;
}

bool run_directory_end_clearing(const RunDirectory *directory, Error *error) {
    return remove(directory->clearing_path) == 0 || fail_to_write(error, directory->clearing_path);
}

bool run_directory_is_clearing(const RunDirectory *directory) {
    return access(directory->clearing_path, F_OK) == 0;
}

RunState run_directory_recorded_state(const RunDirectory *directory) {
    if (run_directory_is_clearing(directory))
        return RUN_RUNNING;
    WholeFile file = whole_file_read_alone(directory->path[FILE_SUMMARY]);
    Arena arena = {0};
    const Node *root =
        file.problem ? NULL : document_parse(&arena, file.bytes, file.length, COMMAND_LINE, &(Error){0});
    const Node *status = node_child(root, "status");
    int state = status && status->text ? text_find(run_state_names, status->text) : -1;
    arena_free(&arena);
    free(file.bytes);
    return state < 0 ? RUN_ABSENT : (RunState)state;
}

static bool is_locked(const RunDirectory *directory) {
    int file = open(directory->lock_path, O_RDONLY);
    if (file < 0)
        return false;
    struct flock lock = WHOLE_FILE;
    bool told = fcntl(file, F_GETLK, &lock) == 0;
    close(file);
    /* Without locks there is only the summary to go by. */
    return told ? lock.l_type != F_UNLCK : run_directory_recorded_state(directory) == RUN_RUNNING;
}

RunState run_directory_state(const RunDirectory *directory) {
    if (is_locked(directory))
        return RUN_RUNNING;
    RunState state = run_directory_recorded_state(directory);
    return state == RUN_RUNNING ? RUN_FAILED : state;
}
