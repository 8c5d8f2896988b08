/* The keys of shapes. */
#include "geometry/pieces.h"
#include "scene/fields.h"

static bool read_tube_radius(const SceneIo *io, const Node *node, void *value) {
    double *radius = value;
    if (node->kind == NODE_SCALAR) {
        bool valid = positive_type.read(io, node, radius);
        radius[1] = radius[0];
        return valid;
    }
    return read_numbers(io, node, radius, 2) &&
           ((lesser(radius[0], radius[1]) >= 0 && greater(radius[0], radius[1]) > 0) ||
            refuse(io->error, node->place, "a tube's radii must not be negative, and one must be above 0"));
}

static Node *show_tube_radius(const SceneIo *io, const void *value) {
    return node_of_numbers(io->arena, value, 2);
}

static const ValueType tube_radius_type = {
    read_tube_radius, show_tube_radius, {EITHER(&positive_type, ONLY_FORM(TUPLE_OF(2, &non_negative_type)))}};

LIST_TYPE(static, points_type, Vec3, vector_type, "a list of points", HIDDEN_EMPTY);

static const Field part_fields[] = {FIELD(Part, shape, shape_type, REQUIRED, "Any shape but a plane."),
                                    POSE_FIELDS(Part), END_OF_FIELDS};

static bool read_part(const SceneIo *io, const Node *node, void *value) {
    Part *part = value;
    part->pose = POSE_IDENTITY;
    return fields_read(io, node, part_fields, part) &&
           (part->shape.type != SHAPE_PLANE ||
            refuse(io->error, node->place,
                   "a plane cannot be a part; use a box, or make it a body of its own"));
}

CHECKED_MAP_TYPE(part_type, "part", part_fields, read_part);
LIST_TYPE(static, parts_type, Part, part_type, "a list of parts, each with a shape", SHOWN_EMPTY);

static bool read_role(const SceneIo *io, const Node *node, void *value) {
    bool solid = false, valid = flag_type.read(io, node, &solid);
    *(MeshRole *)value = solid ? ROLE_SOLID : ROLE_CONTAINER;
    return valid;
}

static Node *show_role(const SceneIo *io, const void *value) {
    MeshRole role = *(const MeshRole *)value;
    return role == ROLE_UNSTATED ? NULL : flag_type.show(io, &(bool){role == ROLE_SOLID});
}

static const ValueType role_type = {read_role, show_role, {.kind = FORM_FLAG}};

#define FILE_FIELDS(preset)                                                                     \
    {"file", &shape_file_type, offsetof(Shape, file.path), preset,                              \
     "STL, OBJ, PLY or OFF. For a hull it may also hold a line of x, y and z for each point."}, \
        {"hash", &hash_type, offsetof(Shape, file.hash), OPTIONAL, INPUT_HASH}, {               \
        "scale", &shape_scale_type, offsetof(Shape, file.scale), PRESET(1),                     \
            "One factor or three, for the file's coordinates."                                  \
    }

/* A clump is a shorthand for a compound. */
enum { CLUMP = SHAPE_COMPOUND + 1 };
#define SHAPE_WORD(TYPE, name) #name,
const char *const shape_words[] = {
    CONVEX_SHAPES(SHAPE_WORD) "plane", "tube", "mesh", "compound", "clump", NULL};

static const Field shape_fields[][6] = {
    [SHAPE_SPHERE] = {TYPE_FIELD, FIELD(Shape, radius, positive_type, REQUIRED, "Half the diameter.")},
    [SHAPE_BOX] = {TYPE_FIELD, FIELD(Shape, size, extent_type, REQUIRED, "The three edges.")},
    [SHAPE_CYLINDER] = {TYPE_FIELD, FIELD(Shape, radius, positive_type, REQUIRED, "About its own z."),
                        FIELD(Shape, height, positive_type, REQUIRED, "Along its own z.")},
    [SHAPE_CAPSULE] = {TYPE_FIELD, FIELD(Shape, radius, positive_type, REQUIRED, "About its own z."),
                       FIELD(Shape, height, non_negative_type, REQUIRED, "Of the straight part.")},
    [SHAPE_ELLIPSOID] = {TYPE_FIELD,
                         {"radii", &extent_type, offsetof(Shape, size), REQUIRED, "The three semi-axes."}},
    [SHAPE_HULL] = {TYPE_FIELD,
                    FIELD(Shape, points, points_type, OPTIONAL,
                          "Its corners, unless a `file` gives them. Points inside do no harm."),
                    FILE_FIELDS(OPTIONAL)},
    [SHAPE_PLANE] = {TYPE_FIELD,
                     FIELD(Shape, normal, direction_type, REQUIRED, "Points out of a solid half-space.")},
    [SHAPE_TUBE] = {TYPE_FIELD,
                    {"radius", &tube_radius_type, offsetof(Shape, tube_radius), REQUIRED,
                     "One radius, or [bottom, top] for a funnel."},
                    FIELD(Shape, height, non_negative_type, REQUIRED,
                          "Along its own z; 0 makes a floor with a hole.")},
    [SHAPE_MESH] = {TYPE_FIELD,
                    FILE_FIELDS(REQUIRED),
                    {"solid", &role_type, offsetof(Shape, role), "false if it holds most of their region",
                     "Whether a closed mesh is kept free of new particles. If not, it is their container."}},
    [SHAPE_COMPOUND] = {TYPE_FIELD, FIELD(Shape, parts, parts_type, REQUIRED,
                                          "The shapes that it is made of. They may overlap.")},
    [CLUMP] = {
        TYPE_FIELD,
        {"file", &shorthand_text_type, 0, REQUIRED, "A particle file of spheres, which may overlap."},
        {"scale", ONLY_FORM(NUMBER_ABOVE(0, INFINITY)), 0, PRESET(1), "One factor for the file's lengths."}}};

const Field *const clump_fields = shape_fields[CLUMP];

static bool complete_hull(const SceneIo *io, const Node *node, Shape *hull) {
    if (!hull->file.path && !node_child(node, "points"))
        return refuse(io->error, node->place, "a hull needs 'points' or a 'file'; add one");
    if (hull->file.path ? !check_absent(io, node, KEYS("points"), "beside 'file'")
                        : !check_absent(io, node, KEYS("hash", "scale"), "without 'file'"))
        return false;
    if (!hull->file.path)
        hull->polytope = polytope_of_points(hull->points.at, hull->points.count, io->arena);
    return hull->polytope.faces.count > 0 ||
           refuse(io->error, node->place,
                  "this hull is flat; it needs four or more points that do not lie in one plane");
}

static void prepare_box(RecentBoxes *recent, Shape *box, Arena *arena) {
    for (size_t i = 0; i < recent->count && i < COUNT_OF(recent->shapes); i++) {
        if (vec3_largest(vec3_abs(vec3_sub(recent->shapes[i].size, box->size))) == 0) {
            *box = recent->shapes[i];
            return;
        }
    }
    shape_prepare(box, arena);
    recent->shapes[recent->count++ % COUNT_OF(recent->shapes)] = *box;
}

static bool read_shape(const SceneIo *io, const Node *node, void *value) {
    Shape *shape = value;
    if (io->shape) {
        *shape = *io->shape;
        return true;
    }
    int type = 0;
    if (!read_type(io, node, shape_words, &type) || !fields_read(io, node, shape_fields[type], shape))
        return false;
    shape->type = (ShapeType)type;
    if (type == SHAPE_TUBE && shape->height == 0 && shape->tube_radius[0] == shape->tube_radius[1])
        return refuse(io->error, node->place,
                      "this tube is only a circle; give it a height, or two different radii");
    if (type == SHAPE_COMPOUND && shape->parts.count == 0)
        return refuse(io->error, node->place, "this compound is empty; give it a part");
    if ((shape->file.path && !shape_load_file(io, node_child(node, "file")->place, shape)) ||
        (type == SHAPE_HULL && !complete_hull(io, node, shape)))
        return false;
    if (type == SHAPE_BOX && io->boxes)
        prepare_box(io->boxes, shape, io->arena);
    else
        shape_prepare(shape, io->arena);
    return shape->role != ROLE_SOLID || shape->pieces->shells ||
           refuse(io->error, node_child(node, "solid")->place,
                  "%s is open, so it has no inside to keep free; close its holes, or remove 'solid'",
                  shape->file.path);
}

static Node *show_shape(const SceneIo *io, const void *value) {
    const Shape *shape = value;
    return show_typed(io, shape_names[shape->type], shape_fields[shape->type], shape);
}

const ValueType shape_type = {read_shape, show_shape, {TYPED_MAP_OF("shape", shape_words, shape_fields)}};
