/* Finds the count of each entry that is to fill its region to a `packing`, or to have a `mass`. */
#pragma once

#include "model/scene.h"
#include "parallel/communicator.h"

/* Collective. */
bool count_fills(Scene *scene, Communicator *comm, Error *error);
