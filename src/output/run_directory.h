/* The files of a run, the lock that keeps a second job out, and the state that they add up to. No MPI. */
#pragma once

#include "base/error.h"
#include "base/memory.h"
#include "measure/registry.h"

typedef enum RunFile {
    FILE_CHECKPOINT,
    FILE_SUMMARY,
    FILE_SCENE,
    FILE_STEPS,
    FILE_BODIES,
    FILE_FRAMES,
    FILE_JOINTS,
    FILE_SCENERY,
    FILE_CELL,
    FILE_EVENTS,
    FILE_TILES,
    FILE_BREAKS,
    FILE_BEFORE_END, /* a checkpoint from before automatic steps were fitted to the end */
    FILE_MEASURES,   /* the first of their logs, by type. One that has no log has no path */
    RUN_FILES = FILE_MEASURES + MEASURE_TYPES
} RunFile;

/* The folder of the frames' states. */
#define FRAME_STATES "contacts"

typedef enum RunState { RUN_RUNNING, RUN_STOPPED, RUN_FINISHED, RUN_FAILED, RUN_ABSENT } RunState;

extern const char *const run_state_names[];

typedef struct RunDirectory {
    const char *folder, *path[RUN_FILES], *lock_path, *clearing_path;
    int lock; /* a descriptor, or -1 */
    Arena arena;
} RunDirectory;

RunDirectory run_directory_at(const char *folder);
void run_directory_close(RunDirectory *directory);

bool run_directory_has(const RunDirectory *directory, RunFile file);

/* Makes the directory if need be, and locks it until this process ends or closes it. */
bool run_directory_claim(RunDirectory *directory, Error *error);

/* Removes the files of a run, but for its scene and its inputs, which may be the next run's too. From its
   first moment until run_directory_end_clearing, what is left counts as a job that has no checkpoint. */
bool run_directory_clear(const RunDirectory *directory, Error *error);
bool run_directory_end_clearing(const RunDirectory *directory, Error *error);
bool run_directory_is_clearing(const RunDirectory *directory);

/* What summary.json says. */
RunState run_directory_recorded_state(const RunDirectory *directory);

/* For other processes: a run that says it is running but holds no lock has been killed, and so has failed. */
RunState run_directory_state(const RunDirectory *directory);
