/* Decides whether a job may use a directory, and how. Nothing of an earlier run is lost unasked. */
#pragma once

#include "model/scene.h"
#include "output/run_directory.h"
#include "parallel/communicator.h"
#include "run/run_options.h"

typedef struct Admission {
    bool from_checkpoint, finished;
} Admission;

/* Collective. Locks the directory. Unless `create`, one that does not exist is left so, in case the scene
   turns out to be bad. */
bool admit(RunDirectory *directory, Communicator *comm, const RunOptions *options, const Scene *scene,
           bool create, Admission *admission, Error *error);

/* Whether the checkpoint's last steps may have been fitted to another end than the scene's, which still lies
   ahead, and the state before them is there. Not collective. */
bool was_cut_for_another_end(const RunDirectory *directory, const Scene *scene);
