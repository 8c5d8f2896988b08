#include "io/scene/scene_file.h"

#include "io/scene/fields.h"
#include "io/whole_file.h"

/* Beyond this, the logs could not tell one step's time from the next. */
#define MOST_STEPS 1e13

static const Field time_fields[] = {FIELD(TimeSettings, step, positive_type, REQUIRED),
                                    FIELD(TimeSettings, end, non_negative_type, REQUIRED), END_OF_FIELDS};
static const Field output_fields[] = {FIELD(OutputSettings, every, non_negative_type, OPTIONAL),
                                      FIELD(OutputSettings, log_every, counting_type, OPTIONAL),
                                      FIELD(OutputSettings, contacts, optional_flag_type, OPTIONAL),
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
                                     FIELD(Scene, joints, joints_type, OPTIONAL),
                                     FIELD(Scene, assemblies, assemblies_type, OPTIONAL),
                                     FIELD(Scene, copies, copies_type, OPTIONAL),
                                     FIELD(Scene, particles, particles_type, OPTIONAL),
                                     FIELD(Scene, solver, solver_type, OPTIONAL),
                                     FIELD(Scene, output, output_type, OPTIONAL),
                                     FIELD(Scene, checkpoint, checkpoint_type, OPTIONAL),
                                     FIELD(Scene, tiles, tiles_type, OPTIONAL),
                                     FIELD(Scene, domain, domain_type, OPTIONAL),
                                     FIELD(Scene, sinks, sinks_type, OPTIONAL),
                                     FIELD(Scene, measures, measures_type, OPTIONAL),
                                     FIELD(Scene, events, events_type, OPTIONAL),
                                     END_OF_FIELDS};

static Node *read_document(const SceneIo *io, const char *path) {
    WholeFile file = whole_file_read(io->team, path);
    Node *root = NULL;
    if (file.problem)
        (void)refuse(io->error, ((Place){path, 0}), "cannot read the scene: %s; give the path of a YAML file",
                     strerror(file.problem));
    else
        root = document_parse(io->arena, file.bytes, file.length, (Place){path, 1}, io->error);
    free(file.bytes);
    return root;
}

static const char *folder_of(Arena *arena, const char *path) {
    const char *slash = strrchr(path, '/');
    const char *given = slash ? text_format(arena, "%.*s/", (int)(slash - path), path) : "./";
    char *full = realpath(given, NULL);
    const char *folder = full ? text_format(arena, "%s/", full) : given;
    free(full);
    return folder;
}

static bool read_root(const SceneIo *io, const Node *root) {
    Scene *scene = io->scene;
    if (!fields_read(io, root, scene_fields, scene))
        return false;
    if (scene->time.end / scene->time.step > MOST_STEPS)
        return refuse(io->error, node_child(root, "time")->place,
                      "this is %g steps; lengthen time.step or shorten time.end",
                      scene->time.end / scene->time.step);
    scene->root = root;
    scene->domain_place = scene->domain.given ? node_child(root, "domain")->place : root->place;
    if (!scene_read_copies(io))
        return false;
    scene_derive_laws(scene);
    scene_complete(scene);
    if (!scene_resolve_names(io) || !scene_resolve_events(io))
        return false;
    scene_find_mechanisms(scene);
    return true;
}

bool scene_read(Scene *scene, Team *team, const char *path, Overrides overrides, Error *error) {
    *scene = scene_default(path);
    SceneIo io = {scene, &scene->arena, error, team};
    Node *root = read_document(&io, path);
    if (!root)
        return false;
    scene->folder = folder_of(io.arena, path);
    for (size_t i = 0; i < overrides.count; i++)
        if (!document_set(io.arena, root, overrides.at[i], error))
            return false;
    return read_root(&io, root);
}

/* A resolved scene has no lines of the user's, so the event takes the blame for all of it. */
static void place_at(Node *node, Place place) {
    node->place = node->key_place = place;
    for (Node *child = node->first; child; child = child->next)
        place_at(child, place);
}

bool scene_read_staged(Scene *staged, Team *team, const Scene *scene, const char *text, const int *events,
                       size_t count, Error *error) {
    *staged = scene_default(scene->path);
    staged->folder = scene->folder;
    SceneIo io = {staged, &staged->arena, error, team};
    Node *root = document_parse(io.arena, text, strlen(text), (Place){scene->path, 0}, error);
    if (!root)
        return false;
    place_at(root, scene->events.at[events[count - 1]].place);
    for (size_t i = 0; i < count; i++) {
        const Node *set = scene->events.at[events[i]].set;
        for (const Node *value = set ? set->first : NULL; value; value = value->next)
            if (!document_put(io.arena, root, value->key, node_copy(io.arena, value), value->key_place,
                              error))
                return false;
    }
    if (!read_root(&io, root))
        return false;
    staged->events = scene->events;
    staged->domain_place = scene->domain_place;
    scene_set_grain_radius(staged, scene->grain_radius);
    return true;
}

const char *scene_resolved_text(Scene *scene) {
    SceneIo io = {scene, &scene->arena, NULL, NULL};
    Scene written = *scene;
    written.bodies.count = scene->own_bodies;
    written.joints.count = scene->own_joints;
    return document_text(io.arena, fields_show(&io, scene_fields, &written));
}
