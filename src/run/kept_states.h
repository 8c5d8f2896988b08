/* The states that a run keeps beside its checkpoint. */
#pragma once

#include "output/checkpoint.h"
#include "output/run_directory.h"
#include "scene/input_copies.h"

/* Collective. Writes into `folder`, which it makes if need be, and which `from` and `talus dump` take for a
 * run's. */
bool keep_state(SavedParts parts, const InputCopies *copies, const char *folder, Error *error);

/* Collective. For the events that have just fired. Sets `wants_own` if one asks for the run's checkpoint. */
bool keep_states_of_events(SavedParts parts, const InputCopies *copies, const RunDirectory *directory,
                           bool *wants_own, Error *error);

/* With output.contacts, each frame has its whole state in a file, which its table of contacts comes from. */
const char *frame_state_path(Arena *arena, const RunDirectory *directory, int64_t frame);

/* Collective. */
bool keep_state_of_frame(SavedParts parts, const RunDirectory *directory, int64_t frame, Error *error);
