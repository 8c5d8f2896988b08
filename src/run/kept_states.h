/* The states that events keep, each in a folder that `from` and `talus dump` take for a run's. */
#pragma once

#include "output/checkpoint.h"
#include "output/run_directory.h"
#include "scene/input_copies.h"

/* Collective. Writes into `folder`, which it makes if need be. */
bool keep_state(SavedParts parts, const InputCopies *copies, const char *folder, Error *error);

/* Collective. For the events that have just fired. Sets `wants_own` if one asks for the run's checkpoint. */
bool keep_states_of_events(SavedParts parts, const InputCopies *copies, const RunDirectory *directory,
                           bool *wants_own, Error *error);
