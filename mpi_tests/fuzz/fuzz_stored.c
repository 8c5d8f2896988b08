/* Checkpoints and frames, as `talus dump` and a resumed run read them. One file serves as both. */
#include <unistd.h>

#include "base/text.h"
#include "harness.h"
#include "output/checkpoint.h"
#include "output/dump.h"
#include "output/frames.h"
#include "run/stored_snapshot.h"

static const char scene[] =
    "{time: {step: 0.1}, particles: [{name: a}], domain: {min: [0, 0, 0], max: [4, 4, 4], "
    "periodic: [x, z], shear_axes: [x, z], strain_rate: {shear: 1}}}";

enum { MOST_SEALED_ROWS = 100 };

/* Gives the file its right checksums, or no input would get past them. */
static void seal(const char *path) {
    Checkpoint checkpoint;
    checkpoint_open(&checkpoint, path, &(Error){0});
    CheckpointHeader *header = &checkpoint.header;
    uint64_t sum = 0;
    if (checkpoint.scene_text && !checkpoint.store.failed &&
        header->bodies + header->contacts <= MOST_SEALED_ROWS) {
        header->body_sum =
            checkpoint_read_bodies(&checkpoint, 0, (size_t)header->bodies, (Body[MOST_SEALED_ROWS]){0});
        header->contact_sum = checkpoint_read_contacts(&checkpoint, 0, (size_t)header->contacts,
                                                       (CachedContact[MOST_SEALED_ROWS]){0});
    }
    if (checkpoint.scene_text)
        sum =
            checkpoint_header_sum(checkpoint.format, header, checkpoint.scene_text, checkpoint.entries.hash);
    checkpoint_close(&checkpoint);
    Store store = store_open(path, STORE_UPDATE, NULL);
    store_put(&store, "/", "body_checksum", INT64, 1, &header->body_sum);
    store_put(&store, "/", "contact_checksum", INT64, 1, &header->contact_sum);
    store_put(&store, "/", "header_checksum", INT64, 1, &sum);
    store_close(&store);
}

static void resume(const char *path) {
    Checkpoint checkpoint;
    Error error = {0};
    Bodies bodies = {0};
    ContactCache cache = {0};
    require_outcome(checkpoint_open(&checkpoint, path, &error) &&
                        checkpoint_share_bodies(&checkpoint, harness_comm(), &bodies, &error) &&
                        checkpoint_share_contacts(&checkpoint, harness_comm(), &cache, &error) &&
                        checkpoint_read_joints(&checkpoint, &(JointState){0}, 1, &error),
                    &error);
    array_free(&bodies);
    array_free(&cache);
    checkpoint_close(&checkpoint);
    error = (Error){0};
    require_outcome(
        frames_continue(&(Frames){0}, harness_comm(), &(Scene){0}, harness_folder(), path, 0.15, &error),
        &error);
}

static void dump(FILE *out) {
    static const struct {
        int64_t frame;
        DumpKind kind;
    } asked[] = {{-1, DUMP_PARTICLES},

                 {0, DUMP_PARTICLES},
                 {-1, DUMP_LAMMPS_DATA},
                 {1, DUMP_LAMMPS}};
    RunDirectory run = run_directory_at(harness_folder());
    for (size_t i = 0; i < COUNT_OF(asked); i++) {
        Error error = {0};
        require_outcome(dump_state(&run, asked[i].frame, asked[i].kind, out, &error), &error);
    }
    const Survey *surveys[] = {&contact_survey, &stress_survey};
    for (size_t i = 0; i < 2; i++) {
        Error error = {0};
        require_outcome(dump_survey(&run, -1, surveys[i], out, &error), &error);
    }
    run_directory_close(&run);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena arena = {0};
    const char *path = text_format(&arena, "%s/checkpoint.h5", harness_folder()),
               *frames = text_format(&arena, "%s/frames.vtkhdf", harness_folder());
    harness_file(&arena, "scene.yaml", scene, strlen(scene));
    write_described_file(path, harness_text(&arena, data, size));
    seal(path);
    remove(frames);
    REQUIRE(symlink(path, frames) == 0);
    FILE *out = fopen("/dev/null", "w");
    dump(out);
    fclose(out);
    resume(path);
    arena_free(&arena);
    return 0;
}
