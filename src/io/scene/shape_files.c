/* The keys of the shapes that come from files. */
#include <zlib.h>

#include "io/mesh_file.h"
#include "io/scene/fields.h"
#include "io/whole_file.h"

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

static Node *show_file_name(const SceneIo *io, const void *value) {
    return path_type.show(io, value);
}

const ValueType shape_scale_type = {read_scale, show_scale, {EITHER(&positive_type, &extent_type)}},
                shape_file_type = {read_file_name, show_file_name, {.kind = FORM_TEXT}};

static bool parse(const SceneIo *io, Place place, ShapeFile *keys, WholeFile whole, MeshFile *file) {
    if (whole.problem)
        return refuse(io->error, place, "cannot read %s: %s; paths are relative to the scene file",
                      keys->path, whole_file_problem(&whole));
    const char *hash =
        text_format(io->arena, "crc32:%08lx", crc32_z(0, (const Bytef *)whole.bytes, whole.length));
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
               refuse(io->error, place, "%s is empty; give STL, OBJ, or a line of x, y and z for each point",
                      shape->file.path);
    }
    shape->mesh = mesh_weld(points, io->arena);
    return shape->mesh.triangles.count > 0 ||
           refuse(io->error, place, "%s is empty: it has no triangle with an area; give an STL or OBJ file",
                  shape->file.path);
}

bool shape_load_file(const SceneIo *io, Place place, Shape *shape) {
    WholeFile whole = whole_file_read(io->team, shape->file.path);
    MeshFile file = {0};
    bool parsed = parse(io, place, &shape->file, whole, &file);
    free(whole.bytes);
    bool taken = parsed && take_geometry(io, place, shape, &file);
    mesh_file_free(&file);
    return taken;
}
