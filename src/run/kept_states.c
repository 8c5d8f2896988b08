#include "run/kept_states.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "base/text.h"
#include "formats/durable.h"
#include "output/saving.h"

bool keep_state(SavedParts parts, const InputCopies *copies, const char *folder, Error *error) {
    Communicator *comm = parts.domain->comm;
    RunDirectory state = run_directory_at(folder);
    if (comm->rank == 0 && run_directory_claim(&state, error) && input_copies_write(copies, folder, error))
        durable_write_text(folder, state.path[FILE_SCENE], parts.scene->resolved_text, error);
    bool kept = comm_agree(comm, error) && save_checkpoint(parts, &state, FILE_CHECKPOINT, true, error);
    run_directory_close(&state);
    return kept;
}

bool keep_states_of_events(SavedParts parts, const InputCopies *copies, const RunDirectory *directory,
                           bool *wants_own, Error *error) {
    Arena arena = {0};
    bool kept = true;
    for (size_t i = 0; kept && i < parts.scene->events.count; i++) {
        const char *name = parts.scene->events.at[i].checkpoint.text;
        if (!name || parts.ledger->events[i].fired != (double)parts.progress->step + 1)
            continue;
        if (strcmp(name, OWN_CHECKPOINT) == 0)
            *wants_own = true;
        else
            kept = keep_state(parts, copies, text_format(&arena, "%s/states/%s", directory->folder, name),
                              error);
    }
    arena_free(&arena);
    return kept;
}

const char *frame_state_path(Arena *arena, const RunDirectory *directory, int64_t frame) {
    return text_format(arena, "%s/" FRAME_STATES "/%" PRId64 ".h5", directory->folder, frame);
}

bool keep_state_of_frame(SavedParts parts, const RunDirectory *directory, int64_t frame, Error *error) {
    Arena arena = {0};
    const char *folder = text_format(&arena, "%s/" FRAME_STATES, directory->folder);
    if (parts.domain->comm->rank == 0 && mkdir(folder, 0777) != 0 && errno != EEXIST)
        fail_to_write(error, folder);
    bool kept = comm_agree(parts.domain->comm, error) &&
                checkpoint_write(folder, frame_state_path(&arena, directory, frame), parts, error);
    arena_free(&arena);
    return kept;
}
