#include "geometry/shape.h"

#include <stddef.h>

const char *const shape_names[] = {"sphere", "box", "plane", "tube", NULL};

double sphere_volume(double radius) {
    return 4 * PI / 3 * radius * radius * radius;
}

double shape_volume(const Shape *shape) {
    if (shape->type == SHAPE_BOX)
        return shape->size.x * shape->size.y * shape->size.z;
    return shape->type == SHAPE_SPHERE ? sphere_volume(shape->radius) : 0;
}

double shape_radius(const Shape *shape) {
    switch (shape->type) {
    case SHAPE_SPHERE:
        return shape->radius;
    case SHAPE_BOX:
        return vec3_length(shape->size) / 2;
    case SHAPE_TUBE:
        return vec3_length(
            (Vec3){greater(shape->tube_radius[0], shape->tube_radius[1]), 0, shape->height / 2});
    default:
        return INFINITY;
    }
}

Vec3 shape_unit_inertia(const Shape *shape) {
    if (shape->type != SHAPE_BOX)
        return vec3_all(0.4);
    Vec3 square = vec3_times(shape->size, shape->size);
    return vec3_scale(1 / (3 * (square.x + square.y + square.z)),
                      (Vec3){square.y + square.z, square.x + square.z, square.x + square.y});
}

Vec3 shape_half_extent(const Shape *shape, double radius, Quat orientation) {
    if (shape->type != SHAPE_BOX)
        return vec3_all(radius);
    Vec3 extent = {0};
    for (int axis = 0; axis < 3; axis++)
        extent = vec3_add_scaled(extent, vec3_component(shape->size, axis) / 2,
                                 vec3_abs(quat_rotate(orientation, vec3_axis(axis))));
    return extent;
}

Vec3 box_corner(const Shape *box, int corner) {
    return vec3_times(box->size,
                      (Vec3){corner & 1 ? 0.5 : -0.5, corner & 2 ? 0.5 : -0.5, corner & 4 ? 0.5 : -0.5});
}

static Nearest box_nearest(const Shape *box, Vec3 point) {
    Vec3 beyond = vec3_add_scaled(vec3_abs(point), -0.5, box->size);
    Vec3 side = {copysign(1, point.x), copysign(1, point.y), copysign(1, point.z)};
    double most = vec3_largest(beyond);
    Vec3 face = vec3_axis(most == beyond.x ? 0 : most == beyond.y ? 1 : 2);
    Vec3 outside = vec3_max(beyond, vec3_all(0));
    return (Nearest){vec3_times(side, vec3_direction(outside, face)), most > 0 ? vec3_length(outside) : most};
}

Vec3 outward_from_axis(Vec3 point) {
    return vec3_direction((Vec3){point.x, point.y, 0}, vec3_axis(0));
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

Nearest shape_nearest(const Shape *shape, Vec3 point) {
    switch (shape->type) {
    case SHAPE_SPHERE:
        return (Nearest){vec3_direction(point, vec3_axis(2)), vec3_length(point) - shape->radius};
    case SHAPE_BOX:
        return box_nearest(shape, point);
    case SHAPE_PLANE: {
        Vec3 normal = vec3_direction(shape->normal, vec3_axis(2));
        return (Nearest){normal, vec3_dot(normal, point)};
    }
    default:
        return tube_strip_nearest(shape, outward_from_axis(point), point);
    }
}
