#include "io/scene/scene_file.h"

#include <errno.h>
#include <sys/stat.h>

#include "io/scene/fields.h"

enum { LARGEST_SCENE_BYTES = 1 << 28 };

/* Beyond this, the logs could not tell one step's time from the next. */
#define MOST_STEPS 1e13

static const Field time_fields[] = {FIELD(TimeSettings, step, positive_type, REQUIRED),
                                    FIELD(TimeSettings, end, non_negative_type, REQUIRED), END_OF_FIELDS};
static const Field output_fields[] = {FIELD(OutputSettings, every, non_negative_type, OPTIONAL),
                                      FIELD(OutputSettings, log_every, counting_type, OPTIONAL),
                                      END_OF_FIELDS};
static const Field checkpoint_fields[] = {
    FIELD(CheckpointSettings, every, non_negative_type, OPTIONAL),
    FIELD(CheckpointSettings, every_wall_seconds, non_negative_type, OPTIONAL), END_OF_FIELDS};
static const Field tile_fields[] = {FIELD(TileSettings, size, positive_type, OPTIONAL),
                                    FIELD(TileSettings, max_imbalance, positive_type, OPTIONAL),
                                    FIELD(TileSettings, rebalance_every, whole_type, OPTIONAL),
                                    END_OF_FIELDS};

MAP_TYPE(time_type, time_fields);
MAP_TYPE(output_type, output_fields);
MAP_TYPE(checkpoint_type, checkpoint_fields);
MAP_TYPE(tiles_type, tile_fields);

/* In the order of reading: materials come before their users. */
static const Field scene_fields[] = {FIELD(Scene, time, time_type, REQUIRED),
                                     FIELD(Scene, gravity, vector_type, OPTIONAL),
                                     FIELD(Scene, seed, whole_type, OPTIONAL),
                                     FIELD(Scene, materials, materials_type, OPTIONAL),
                                     FIELD(Scene, pairs, pairs_type, OPTIONAL),
                                     FIELD(Scene, bodies, bodies_type, OPTIONAL),
                                     FIELD(Scene, particles, particles_type, OPTIONAL),
                                     FIELD(Scene, solver, solver_type, OPTIONAL),
                                     FIELD(Scene, output, output_type, OPTIONAL),
                                     FIELD(Scene, checkpoint, checkpoint_type, OPTIONAL),
                                     FIELD(Scene, tiles, tiles_type, OPTIONAL),
                                     NOT_BUILT("sinks"),
                                     NOT_BUILT("joints"),
                                     NOT_BUILT("domain"),
                                     NOT_BUILT("events"),
                                     END_OF_FIELDS};

/* Rank 0 reads for all, which spares the file system, and gives every rank the same scene. */
static char *fetch_text(Scene *scene, Team *team, size_t *length, Error *error) {
    char *text = NULL;
    FILE *file = team->rank == 0 ? fopen(scene->path, "rb") : NULL;
    struct stat status = {0};
    if (team->rank == 0 && (!file || fstat(fileno(file), &status) != 0))
        (void)refuse(error, ((Place){scene->path, 0}), "cannot read the scene: %s; check its path",
                     strerror(errno));
    else if (file && (!S_ISREG(status.st_mode) || status.st_size > LARGEST_SCENE_BYTES))
        (void)refuse(error, ((Place){scene->path, 0}), "this is not a scene; give a YAML file");
    else if (file)
        *length = fread(text = arena_zeroed(&scene->arena, (size_t)status.st_size + 1, 1), 1,
                        (size_t)status.st_size, file);
    if (file)
        fclose(file);
    if (!team_agree(team, error))
        return NULL;
    team_share(team, length, sizeof *length);
    if (!text)
        text = arena_zeroed(&scene->arena, *length + 1, 1);
    team_share(team, text, *length);
    return text;
}

static const char *folder_of(Arena *arena, const char *path) {
    const char *slash = strrchr(path, '/');
    const char *given = slash ? text_format(arena, "%.*s/", (int)(slash - path), path) : "./";
    char *full = realpath(given, NULL);
    const char *folder = full ? text_format(arena, "%s/", full) : given;
    free(full);
    return folder;
}

bool scene_read(Scene *scene, Team *team, const char *path, Overrides overrides, Error *error) {
    *scene = scene_default(path);
    SceneIo io = {scene, &scene->arena, error};
    size_t length = 0;
    const char *text = fetch_text(scene, team, &length, error);
    Node *root = text ? document_parse(io.arena, text, length, (Place){path, 1}, error) : NULL;
    if (!root)
        return false;
    scene->folder = folder_of(io.arena, path);
    for (size_t i = 0; i < overrides.count; i++)
        if (!document_set(io.arena, root, overrides.at[i], error))
            return false;
    if (!fields_read(&io, root, scene_fields, scene))
        return false;
    if (scene->time.end / scene->time.step > MOST_STEPS)
        return refuse(error, node_child(root, "time")->place,
                      "this is %g steps; lengthen time.step or shorten time.end",
                      scene->time.end / scene->time.step);
    scene->root = root;
    scene_complete(scene);
    return true;
}

const char *scene_resolved_text(Scene *scene) {
    SceneIo io = {scene, &scene->arena, NULL};
    return document_text(io.arena, fields_show(&io, scene_fields, scene));
}
