#include "run/stored_snapshot.h"

#include <inttypes.h>
#include <unistd.h>

#include "output/stored_state.h"
#include "run/kept_states.h"
#include "scene/scene_file.h"
#include "setup/earlier_run.h"

static bool open_state(Checkpoint *checkpoint, const RunDirectory *run, int64_t frame, Arena *arena,
                       Error *error) {
    StoredState state;
    bool opened = stored_state_open(&state, run, frame, error);
    double time = state.time;
    stored_state_close(&state);
    const char *path = frame < 0 ? run->path[FILE_CHECKPOINT] : frame_state_path(arena, run, frame);
    if (!opened || (access(path, F_OK) == 0 && !checkpoint_open(checkpoint, path, error)))
        return false;
    return (checkpoint->scene_text && checkpoint->header.time == time) ||
           refuse(error, ((Place){run->folder, 0}),
                  "frame %" PRId64
                  " has no table of contacts; run with output.contacts, or leave out --frame",
                  frame);
}

static void keep_body(void *snapshot, const void *row) {
    *array_push(&((Snapshot *)snapshot)->bodies) = *(const Body *)row;
}

static void keep_contact(void *snapshot, const void *row) {
    *array_push(&((Snapshot *)snapshot)->cache) = *(const CachedContact *)row;
}

/* A run from before meshes were copied may have lost them. Its forces can still be read. */
static bool read_scene(Scene *scene, Checkpoint *checkpoint, const Ledger *ledger, const RunDirectory *run,
                       bool is_needed, Error *error) {
    Error found = {0};
    Node *document = earlier_run_present_scene(checkpoint, ledger, &checkpoint->arena, &(Node){0}, &found);
    if (document &&
        scene_from_document(scene, &(Communicator){.size = 1}, run->path[FILE_SCENE], document, NULL,
                            &found) &&
        ((scene->bodies.count == ledger->shape.bodies && scene->particles.count == ledger->shape.particles) ||
         refuse(&found, ((Place){checkpoint->store.path, 0}),
                "its scene and its entries differ; restore it from a copy")))
        return true;
    if (is_needed)
        *error = found;
    else
        fprintf(stderr, "warning: the contacts' geometry is not known: %s\n", found.message);
    return false;
}

bool survey_stored(const RunDirectory *run, int64_t frame, const Survey *survey, RowSink *sink, void *context,
                   Error *error) {
    Arena arena = {0};
    Checkpoint checkpoint = {0};
    Snapshot snapshot = {0};
    Ledger ledger = {0};
    Scene scene = {0};
    if (open_state(&checkpoint, run, frame, &arena, error) &&
        earlier_run_ledger(&checkpoint, &ledger, error) &&
        checkpoint_visit(&checkpoint, TABLE_OF_BODIES, NULL, keep_body, &snapshot, error) &&
        checkpoint_visit(&checkpoint, TABLE_OF_CONTACTS, NULL, keep_contact, &snapshot, error) &&
        read_scene(&scene, &checkpoint, &ledger, run, survey == &stress_survey, error)) {
        snapshot.scene = &scene;
        snapshot.controls = &scene.initial;
        snapshot.cell = scene_cell(&scene, ledger.cell);
    }
    if (error->status == TALUS_OK) {
        snapshot.span = checkpoint.header.time_step;
        snapshot_sort(&snapshot);
        survey->list(&snapshot, sink, context);
    }
    snapshot_free(&snapshot);
    scene_free(&scene);
    free(ledger.words);
    checkpoint_close(&checkpoint);
    arena_free(&arena);
    return error->status == TALUS_OK;
}

typedef struct Printer {
    FILE *out;
    const char *const *headings;
    bool has_begun;
} Printer;

static void begin(Printer *printer) {
    for (size_t i = 0; !printer->has_begun && printer->headings[i]; i++)
        fprintf(printer->out, "%s%c", printer->headings[i], printer->headings[i + 1] ? ',' : '\n');
    printer->has_begun = true;
}

static void print_row(void *context, const double *row) {
    Printer *printer = context;
    begin(printer);
    for (size_t i = 0; printer->headings[i]; i++)
        fprintf(printer->out, "%.17g%c", row[i], printer->headings[i + 1] ? ',' : '\n');
}

bool dump_survey(const RunDirectory *run, int64_t frame, const Survey *survey, FILE *out, Error *error) {
    Printer printer = {out, survey->headings, false};
    if (!survey_stored(run, frame, survey, print_row, &printer, error))
        return false;
    begin(&printer);
    return true;
}
