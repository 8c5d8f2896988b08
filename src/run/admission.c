#include "run/admission.h"

#include <sys/stat.h>
#include <unistd.h>

#include "output/checkpoint.h"
#include "setup/earlier_run.h"

static bool same_file(const char *first, const char *second) {
    struct stat a, b;
    return stat(first, &a) == 0 && stat(second, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

static const char *any_run_file(const RunDirectory *directory) {
    for (int file = 0; file < RUN_FILES; file++)
        if (run_directory_has(directory, (RunFile)file))
            return directory->path[file];
    return NULL;
}

static bool judge(const RunDirectory *directory, const RunOptions *options, const Scene *scene,
                  Admission *admission, Error *error) {
    Place place = {directory->folder, 0};
    RunState state = run_directory_recorded_state(directory);
    const char *present = any_run_file(directory);
    bool has_checkpoint =
        run_directory_has(directory, FILE_CHECKPOINT) && !run_directory_is_clearing(directory);
    *admission = (Admission){options->resume && has_checkpoint, state == RUN_FINISHED};
    if (state == RUN_ABSENT && !admission->from_checkpoint &&
        same_file(scene->path, directory->path[FILE_SCENE]))
        return refuse(error, place,
                      "the run would overwrite its own scene file; choose another directory with -o");
    if (!present || options->force || admission->from_checkpoint)
        return true;
    if (!options->resume)
        return refuse(error, place,
                      "this directory already holds a run; continue it with --resume, replace it with "
                      "--force, or choose another with -o");
    /* A job that died before its first checkpoint has nothing that starting again would not bring back. */
    return state == RUN_RUNNING || state == RUN_FAILED ||
           refuse(
               error, place,
               "there is %s but no checkpoint.h5 to resume from; restore that, or start again with --force",
               present);
}

static void check_survives(const RunDirectory *directory, Word input, Error *error) {
    bool lost = input.text && same_file(input.text, directory->folder);
    for (int file = 0; input.text && file < RUN_FILES; file++)
        lost |= directory->path[file] && same_file(input.text, directory->path[file]);
    if (lost)
        (void)refuse(error, input.place,
                     "the run would overwrite its own input, %s; choose another directory with -o",
                     input.text);
}

static void check_inputs_survive(const RunDirectory *directory, const Scene *scene, Error *error) {
    check_survives(directory, scene->from.path, error);
    for (size_t i = 0; i < scene->bodies.count; i++)
        check_survives(directory, scene->bodies.at[i].from.path, error);
    for (size_t i = 0; i < scene->particles.count; i++)
        check_survives(directory, scene->particles.at[i].file.path, error);
}

bool admit(RunDirectory *directory, Communicator *comm, const RunOptions *options, const Scene *scene,
           bool create, Admission *admission, Error *error) {
    *admission = (Admission){0};
    if (comm->rank == 0 && (create || access(directory->folder, F_OK) == 0) &&
        run_directory_claim(directory, error))
        if (judge(directory, options, scene, admission, error) && !admission->from_checkpoint)
            check_inputs_survive(directory, scene, error);
    comm_share(comm, admission, sizeof *admission);
    return comm_agree(comm, error);
}

/* If the checkpoint is damaged or of another scene, resuming from it will say so. */
bool was_cut_for_another_end(const RunDirectory *directory, const Scene *scene) {
    if (!run_directory_has(directory, FILE_BEFORE_END))
        return false;
    Checkpoint checkpoint;
    Ledger ledger = {0};
    Error error = {0};
    bool cut = checkpoint_open(&checkpoint, directory->path[FILE_CHECKPOINT], &error) &&
               earlier_run_ledger(&checkpoint, &ledger, &error) && ledger.clock->cut_for > 0 &&
               ledger.clock->cut_for != scene->time.end &&
               !time_has_reached(ledger.clock->time, scene->time.end);
    checkpoint_close(&checkpoint);
    free(ledger.words);
    return cut;
}
