/* A simulation with its files, from its first step to its last. All is collective. */
#pragma once

#include "output/frames.h"
#include "output/logs.h"
#include "run/admission.h"
#include "run/last_good.h"
#include "run/progress_line.h"
#include "run/schedule.h"

typedef struct Run {
    RunOptions options;
    RunState state;
    Simulation simulation;
    Schedule schedule;
    int64_t first_step;
    bool talks; /* whether `line` has begun, on rank 0 */
    ProgressLine line;

    RunDirectory directory;
    Admission admission;
    bool goes_back;  /* whether it resumes from before the steps that another end has cut */
    bool is_steered; /* by a program's forces or motors */
    bool writes;     /* not without a directory, nor in one that is refused or has nothing left to do */
    Logs logs;
    Frames frames;
    int64_t checkpointed_step;
    bool verifies_checkpoints; /* because MPI might not report a write that fails */
    LastGood last_good;
} Run;

/* Close it whether or not this succeeds. */
bool run_open(Run *run, Scene *scene, Communicator *comm, RunOptions options, Error *error);

/* While the state is RUN_RUNNING. If it fails, the step before is saved where that is possible. */
bool run_step(Run *run, Error *error);

bool run_checkpoint(Run *run, Error *error);

/* Takes the last checkpoint, unless the run has failed, and writes the summary. */
void run_close(Run *run, Error *error);

/* Call it when a program acts on the steps, so that no resumed run goes back to before that. */
void run_note_steering(Run *run);

/* Call it when a program has changed the state between two steps, so that no earlier copy passes for it. */
void run_note_edit(Run *run);
