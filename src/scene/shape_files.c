/* The keys of the shapes that come from files. */
#include "formats/meshes/mesh_file.h"
#include "scene/fields.h"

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
    WholeFile whole;
    MeshFile file = {0};
    Error found = {0};
    bool parsed = input_read(io, (Word){shape->file.path, place}, &shape->file.hash, &whole) &&
                  (mesh_file_parse(&file, whole.bytes, whole.length, shape->file.path, &found) ||
                   refuse(io->error, place, "%s", found.message));
    free(whole.bytes);
    bool taken = parsed && take_geometry(io, place, shape, &file);
    mesh_file_free(&file);
    return taken;
}
