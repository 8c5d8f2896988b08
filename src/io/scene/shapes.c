/* The keys of shapes and regions. */
#include "io/scene/fields.h"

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

static const ValueType tube_radius_type = {read_tube_radius, show_tube_radius};

static const Field shape_fields[][4] = {
    [SHAPE_SPHERE] = {TYPE_FIELD, FIELD(Shape, radius, positive_type, REQUIRED)},
    [SHAPE_BOX] = {TYPE_FIELD, FIELD(Shape, size, extent_type, REQUIRED)},
    [SHAPE_PLANE] = {TYPE_FIELD, FIELD(Shape, normal, direction_type, REQUIRED)},
    [SHAPE_TUBE] = {TYPE_FIELD,
                    {"radius", &tube_radius_type, offsetof(Shape, tube_radius), REQUIRED},
                    FIELD(Shape, height, non_negative_type, REQUIRED)}};

/* The first is built for bodies, but not for particles. */
static const char *const shapes_to_come[] = {"box",  "cylinder", "capsule",  "ellipsoid",
                                             "hull", "mesh",     "compound", NULL};

static bool read_shape(const SceneIo *io, const Node *node, void *value) {
    Shape *shape = value;
    int type = 0;
    if (!read_type(io, node, shape_names, shapes_to_come, &type) ||
        !fields_read(io, node, shape_fields[type], shape))
        return false;
    shape->type = (ShapeType)type;
    if (type == SHAPE_TUBE && shape->height == 0 && shape->tube_radius[0] == shape->tube_radius[1])
        return refuse(io->error, node->place,
                      "this tube is only a circle; give it a height, or two different radii");
    return true;
}

static Node *show_shape(const SceneIo *io, const void *value) {
    const Shape *shape = value;
    return show_typed(io, shape_names[shape->type], shape_fields[shape->type], shape);
}

const ValueType shape_type = {read_shape, show_shape};

static const Field particle_shape_fields[] = {TYPE_FIELD, FIELD(ParticleShape, radius, sizes_type, REQUIRED),
                                              END_OF_FIELDS};

static bool read_particle_shape(const SceneIo *io, const Node *node, void *value) {
    int type = 0;
    return read_type(io, node, (const char *const[]){"sphere", NULL}, shapes_to_come, &type) &&
           fields_read(io, node, particle_shape_fields, value);
}

static Node *show_particle_shape(const SceneIo *io, const void *value) {
    return show_typed(io, "sphere", particle_shape_fields, value);
}

const ValueType particle_shape_type = {read_particle_shape, show_particle_shape};

static const Field region_fields[][5] = {
    [REGION_BOX] = {TYPE_FIELD, FIELD(Region, min, vector_type, REQUIRED),
                    FIELD(Region, max, vector_type, REQUIRED)},
    [REGION_CYLINDER] = {TYPE_FIELD, FIELD(Region, radius, positive_type, REQUIRED),
                         FIELD(Region, height, positive_type, REQUIRED),
                         FIELD(Region, position, vector_type, OPTIONAL)},
    [REGION_SPHERE] = {TYPE_FIELD, FIELD(Region, radius, positive_type, REQUIRED),
                       FIELD(Region, position, vector_type, OPTIONAL)}};

static bool read_region(const SceneIo *io, const Node *node, void *value) {
    Region *region = value;
    int type = 0;
    if (!read_type(io, node, region_names, NULL, &type) ||
        !fields_read(io, node, region_fields[type], region))
        return false;
    region->type = (RegionType)type;
    return region_inner_radius(region) > 0 ||
           refuse(io->error, node->place,
                  "this region is empty; each coordinate of max must be above that of min");
}

static Node *show_region(const SceneIo *io, const void *value) {
    const Region *region = value;
    return show_typed(io, region_names[region->type], region_fields[region->type], region);
}

const ValueType region_type = {read_region, show_region};
