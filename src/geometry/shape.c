#include "geometry/shape.h"

#define SHAPE_NAME(TYPE, name) #name,
const char *const shape_names[] = {CONVEX_SHAPES(SHAPE_NAME) "plane", "tube", "mesh", "compound", NULL};

#define SHAPE_KIND(TYPE, name) &name##_kind,
const ShapeKind *const shape_kinds[] = {CONVEX_SHAPES(SHAPE_KIND)};

double sphere_volume(double radius) {
    return 4 * PI / 3 * radius * radius * radius;
}

void shape_visit_parts(const Shape *shape, Pose pose, PartVisitor *visit, void *context) {
    if (shape->type != SHAPE_COMPOUND)
        visit(context, shape, pose);
    for (size_t i = 0; i < shape->parts.count; i++)
        shape_visit_parts(&shape->parts.at[i].shape, pose_within(pose, shape->parts.at[i].pose), visit,
                          context);
}

static Nearest box_nearest(Vec3 size, Vec3 point) {
    Vec3 beyond = vec3_add_scaled(vec3_abs(point), -0.5, size);
    Vec3 side = {copysign(1, point.x), copysign(1, point.y), copysign(1, point.z)};
    double most = vec3_largest(beyond);
    Vec3 face = vec3_axis(most == beyond.x ? 0 : most == beyond.y ? 1 : 2);
    Vec3 outside = vec3_max(beyond, vec3_all(0));
    return (Nearest){vec3_times(side, vec3_direction(outside, face)), most > 0 ? vec3_length(outside) : most};
}

Nearest tube_strip_nearest(const Shape *tube, Vec3 outward, Vec3 point) {
    /* In the meridian plane, with x the distance from the axis. */
    Vec3 wall = {tube->tube_radius[1] - tube->tube_radius[0], 0, tube->height};
    Vec3 from_bottom = {vec3_dot(point, outward) - tube->tube_radius[0], 0, point.z + tube->height / 2};
    Vec3 across = vec3_direction((Vec3){-wall.z, 0, wall.x}, vec3_axis(2));
    double along = vec3_dot(from_bottom, wall) / vec3_dot(wall, wall);
    Vec3 offset = along <= 0   ? from_bottom
                  : along >= 1 ? vec3_sub(from_bottom, wall)
                               : vec3_scale(vec3_dot(from_bottom, across), across);
    Vec3 normal = vec3_direction(offset, across);
    return (Nearest){{normal.x * outward.x, normal.x * outward.y, normal.z}, vec3_length(offset)};
}

/* In the meridian plane a cylinder is a box. */
static Nearest cylinder_nearest(const Shape *cylinder, Vec3 point) {
    Vec3 outward = outward_from_axis(point);
    Nearest flat = box_nearest((Vec3){2 * cylinder->radius, INFINITY, cylinder->height},
                               (Vec3){vec3_dot(point, outward), 0, point.z});
    return (Nearest){{flat.normal.x * outward.x, flat.normal.x * outward.y, flat.normal.z}, flat.distance};
}

Nearest shape_nearest(const Shape *shape, Vec3 point) {
    switch (shape->type) {
    case SHAPE_SPHERE:
        return (Nearest){vec3_direction(point, vec3_axis(2)), vec3_length(point) - shape->radius};
    case SHAPE_BOX:
        return box_nearest(shape->size, point);
    case SHAPE_CYLINDER:
        return cylinder_nearest(shape, point);
    case SHAPE_CAPSULE:
        point.z -= clamp(point.z, -shape->height / 2, shape->height / 2);
        return (Nearest){vec3_direction(point, vec3_axis(0)), vec3_length(point) - shape->radius};
    case SHAPE_PLANE: {
        Vec3 normal = vec3_direction(shape->normal, vec3_axis(2));
        return (Nearest){normal, vec3_dot(normal, point)};
    }
    case SHAPE_TUBE:
        return tube_strip_nearest(shape, outward_from_axis(point), point);
    default:
        return box_nearest(bounds_size(shape->bounds), vec3_sub(point, bounds_centre(shape->bounds)));
    }
}
