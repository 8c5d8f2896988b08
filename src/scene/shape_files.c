/* The keys of the shapes that come from files. */
#include "formats/meshes/mesh_file.h"
#include "scene/fields.h"
#include "scene/scene_file.h"

static bool read_scale(const SceneIo *io, const Node *node, void *value) {
    Vec3 *scale = value;
    if (node->kind != NODE_SCALAR)
        return extent_type.read(io, node, value);
    bool valid = positive_type.read(io, node, &scale->x);
    *scale = vec3_all(scale->x);
    return valid;
}

static Node *show_scale(const SceneIo *io, const void *value) {
    return ((const Vec3 *)value)->x > 0 ? vector_type.show(io, value) : NULL;
}

static bool read_file_name(const SceneIo *io, const Node *node, void *value) {
    Word path = {0};
    bool valid = path_type.read(io, node, &path);
    *(const char **)value = path.text;
    return valid;
}

const ValueType shape_scale_type = {read_scale, show_scale, {EITHER(&positive_type, &extent_type)}},
                shape_file_type = {read_file_name, show_text, {.kind = FORM_TEXT}};

/* How many folders, and the name, two paths have in common at their ends. */
static size_t common_end(const char *path, const char *other) {
    size_t parts = 0;
    for (size_t i = strlen(path), k = strlen(other); i > 0 && k > 0 && path[--i] == other[--k];)
        parts += path[i] == '/';
    return parts;
}

typedef struct Match {
    const char *hash;
    size_t parts;
} Match;

static void match_file(const Node *node, const char *path, Match *best) {
    const Node *file = node_child(node, "file"), *hash = node_child(node, "hash");
    if (file && hash && file->text && hash->text && common_end(file->text, path) > best->parts)
        *best = (Match){hash->text, common_end(file->text, path)};
    for (const Node *child = node->first; child; child = child->next)
        match_file(child, path, best);
}

/* The hash that the last job found for this file, which may have moved with the scene since; or null. */
static const char *earlier_hash(const SceneIo *io, const char *folder, const char *path) {
    Arena arena = {0};
    Match best = {0};
    const Node *earlier =
        scene_document_read(&arena, io->comm, text_format(&arena, "%s/" RESOLVED_SCENE, folder), &(Error){0});
    if (earlier)
        match_file(earlier, path, &best);
    const char *hash = best.hash ? text_format(io->arena, "%s", best.hash) : NULL;
    arena_free(&arena);
    return hash;
}

static bool take_copy(const SceneIo *io, const char *folder, const char *path, const char *hash,
                      WholeFile *whole) {
    WholeFile copy = input_copy_read(io->comm, folder, path, hash);
    free(copy.problem ? copy.bytes : whole->bytes);
    if (!copy.problem)
        *whole = copy;
    return !copy.problem;
}

/* A run's copy stands in for a file that is gone and, on resume, for one that has another hash now. */
static WholeFile read_file_or_copy(const SceneIo *io, const ShapeFile *keys) {
    const char *resumed = io->copies ? io->copies->resumed_folder : NULL, *hash = keys->hash;
    WholeFile whole = whole_file_read(io->comm, keys->path);
    if (whole.problem && resumed && !hash)
        hash = earlier_hash(io, resumed, keys->path);
    if (hash && !(resumed && take_copy(io, resumed, keys->path, hash, &whole)) && whole.problem)
        take_copy(io, io->scene->folder, keys->path, hash, &whole);
    if (hash && whole.problem && io->scene->from.path.text)
        take_copy(io, io->scene->from.path.text, keys->path, hash, &whole);
    return whole;
}

static bool parse(const SceneIo *io, Place place, ShapeFile *keys, WholeFile whole, MeshFile *file) {
    if (whole.problem)
        return refuse(io->error, place, "cannot read %s: %s; paths are relative to the scene file",
                      keys->path, whole_file_problem(&whole));
    const char *hash = input_hash(io->arena, &whole);
    if (keys->hash && strcmp(keys->hash, hash) != 0)
        return refuse(io->error, place,
                      "%s has changed: its hash is %s, not %s; restore it, or remove 'hash'", keys->path,
                      hash, keys->hash);
    keys->hash = hash;
    Error found = {0};
    return mesh_file_parse(file, whole.bytes, whole.length, keys->path, &found) ||
           refuse(io->error, place, "%s", found.message);
}

static bool take_geometry(const SceneIo *io, Place place, Shape *shape, MeshFile *file) {
    Soup *points = shape->type == SHAPE_HULL && file->points.count > 0 ? &file->points : &file->triangles;
    for (size_t i = 0; i < points->count && shape->file.scale.x > 0; i++)
        points->at[i] = vec3_times(shape->file.scale, points->at[i]);
    double size = vec3_length(bounds_size(bounds_of_points(points->at, points->count)));
    if (points->count > 0 && !isfinite(size * size * size * size * size))
        return refuse(io->error, place, "%s is too large to compute with; give a smaller 'scale'",
                      shape->file.path);
    if (shape->type == SHAPE_HULL) {
        shape->polytope = polytope_of_points(points->at, points->count, io->arena);
        return points->count > 0 ||
               refuse(io->error, place, "%s is empty; give a mesh, or a line of x, y and z for each point",
                      shape->file.path);
    }
    shape->mesh = mesh_weld(points, io->arena);
    return shape->mesh.triangles.count > 0 ||
           refuse(io->error, place,
                  "%s is empty: it has no triangle with an area; give STL, OBJ, PLY or OFF with faces",
                  shape->file.path);
}

bool shape_load_file(const SceneIo *io, Place place, Shape *shape) {
    WholeFile whole = read_file_or_copy(io, &shape->file);
    /* The parser may write in the bytes that it is given. */
    if (!whole.problem && io->copies && io->comm->rank == 0)
        input_copies_add(io->copies, shape->file.path, &whole);
    MeshFile file = {0};
    bool parsed = parse(io, place, &shape->file, whole, &file);
    free(whole.bytes);
    bool taken = parsed && take_geometry(io, place, shape, &file);
    mesh_file_free(&file);
    return taken;
}
