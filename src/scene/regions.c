/* The keys of regions. */
#include "scene/fields.h"

POINTER_TYPE(static, turn_type, Quat, orientation_type);

static bool read_edges(const SceneIo *io, const Node *node, void *value) {
    const double *edges = value;
    return read_numbers(io, node, value, 2) &&
           (lesser(edges[0], edges[1]) > 0 || refuse_value(io, node, "two edges above 0"));
}

static Node *show_edges(const SceneIo *io, const void *value) {
    return *(const double *)value > 0 ? node_of_numbers(io->arena, value, 2) : NULL;
}

static const ValueType edges_type = {read_edges, show_edges, {TUPLE_OF(2, &positive_type)}};

#define CENTRE_FIELD FIELD(Region, position, vector_type, PRESET([ 0, 0, 0 ]), "Its centre.")
#define TURN_FIELD FIELD(Region, orientation, turn_type, "unturned", "How it is turned about its centre.")

static const Field region_fields[][6] = {
    [REGION_BOX] = {TYPE_FIELD, FIELD(Region, min, vector_type, REQUIRED, "The lowest corner."),
                    FIELD(Region, max, vector_type, REQUIRED, "The highest corner."), TURN_FIELD},
    [REGION_CYLINDER] = {TYPE_FIELD, FIELD(Region, radius, positive_type, REQUIRED, "About its own z."),
                         FIELD(Region, height, positive_type, REQUIRED, "Along its own z."), CENTRE_FIELD,
                         TURN_FIELD},
    [REGION_SPHERE] = {TYPE_FIELD, FIELD(Region, radius, positive_type, REQUIRED, "Half the diameter."),
                       CENTRE_FIELD},
    [REGION_FACE] = {TYPE_FIELD,
                     {"size", &edges_type, offsetof(Region, edges), OPTIONAL,
                      "Its edges along its own x and y. A face is only for a pour."},
                     FIELD(Region, radius, optional_positive_type, OPTIONAL, "Makes it a disc instead."),
                     CENTRE_FIELD,
                     TURN_FIELD}};

static bool read_region_or_face(const SceneIo *io, const Node *node, void *value) {
    Region *region = value;
    int type = 0;
    if (!read_type(io, node, region_names, &type) || !fields_read(io, node, region_fields[type], region))
        return false;
    region->type = (RegionType)type;
    if (type == REGION_FACE)
        return (region->radius > 0) != (region->edges[0] > 0) ||
               refuse(io->error, node->place, "give a face exactly one of 'size' and 'radius'");
    return region_inner_radius(region) > 0 ||
           refuse(io->error, node->place,
                  "this region is empty; each coordinate of max must be above that of min");
}

static bool read_region(const SceneIo *io, const Node *node, void *value) {
    return read_region_or_face(io, node, value) &&
           (((const Region *)value)->type != REGION_FACE ||
            refuse(io->error, node->place, "only a pour can use a face; give a box, a cylinder or a sphere"));
}

static Node *show_region(const SceneIo *io, const void *value) {
    const Region *region = value;
    return show_typed(io, region_names[region->type], region_fields[region->type], region);
}

const ValueType region_type = {read_region,
                               show_region,
                               {TYPED_MAP_OF("region", region_names, region_fields)}},
                region_or_face_type = {
                    read_region_or_face, show_region, {TYPED_MAP_OF("region", region_names, region_fields)}};
