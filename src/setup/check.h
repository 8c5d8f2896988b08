/* The command `talus check`. */
#pragma once

#include "model/scene.h"
#include "parallel/communicator.h"

/* Collective. Sets up the scene as a run would, and prints what that would need. The device is named
   as for `--device`, and need not be present. */
bool check_scene(Scene *scene, Communicator *comm, const char *device, Error *error);
