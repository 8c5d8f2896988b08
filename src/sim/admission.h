/* Decides whether a job may use a directory, and how. Nothing of an earlier run is lost unless it was asked
 * for. */
#pragma once

#include "io/run_directory.h"
#include "model/scene.h"
#include "parallel/team.h"
#include "sim/run_options.h"

typedef struct Admission {
    bool from_checkpoint, finished;
} Admission;

/* Collective. Locks the directory. Unless `create`, one that does not exist is left so, in case the scene
   turns out to be bad. */
bool admit(RunDirectory *directory, Team *team, const RunOptions *options, const Scene *scene, bool create,
           Admission *admission, Error *error);
