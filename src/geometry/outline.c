#include "geometry/outline.h"

enum { TUBE_STRIPS = 48 };

typedef ARRAY(Vec3) Polygon;

static void add_quad(Outline *outline, const Vec3 local[4], Vec3 position, Quat orientation) {
    for (int i = 0; i < 4; i++)
        *array_push(&outline->corners) = vec3_add(position, quat_rotate(orientation, local[i]));
    *array_push(&outline->ends) = outline->corners.count;
}

static Vec3 rim_point(const Shape *tube, int strip, int top) {
    Vec3 outward = quat_rotate(quat_from_turn((Vec3){0, 0, 2 * PI * strip / TUBE_STRIPS}), vec3_axis(0));
    return vec3_add_scaled((Vec3){0, 0, (top - 0.5) * tube->height}, tube->tube_radius[top], outward);
}

void outline_add_shape(Outline *outline, const Shape *shape, Vec3 position, Quat orientation) {
    static const int faces[6][4] = {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4},
                                    {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}};
    for (int face = 0; shape->type == SHAPE_BOX && face < 6; face++) {
        Vec3 quad[4];
        for (int i = 0; i < 4; i++)
            quad[i] = box_corner(shape, faces[face][i]);
        add_quad(outline, quad, position, orientation);
    }
    for (int strip = 0; shape->type == SHAPE_TUBE && strip < TUBE_STRIPS; strip++) {
        Vec3 quad[] = {rim_point(shape, strip, 0), rim_point(shape, strip + 1, 0),
                       rim_point(shape, strip + 1, 1), rim_point(shape, strip, 1)};
        add_quad(outline, quad, position, orientation);
    }
}

/* `slack` keeps a plane from being cut away by its own half-space. */
static void clip(Polygon *polygon, HalfSpace limit, double slack) {
    Polygon kept = {0};
    for (size_t i = 0; i < polygon->count; i++) {
        Vec3 from = polygon->at[i], to = polygon->at[(i + 1) % polygon->count];
        double height = vec3_dot(limit.normal, vec3_sub(from, limit.point)) + slack;
        double next_height = vec3_dot(limit.normal, vec3_sub(to, limit.point)) + slack;
        if (height >= 0)
            *array_push(&kept) = from;
        if ((height >= 0) != (next_height >= 0))
            *array_push(&kept) = vec3_add_scaled(from, height / (height - next_height), vec3_sub(to, from));
    }
    array_free(polygon);
    *polygon = kept;
}

void outline_add_plane(Outline *outline, HalfSpace plane, Bounds view, const HalfSpace *limits,
                       size_t limit_count) {
    double reach = vec3_length(bounds_size(view)), slack = 1e-9 * reach;
    Vec3 centre = bounds_centre(view), first, second;
    centre = vec3_add_scaled(centre, vec3_dot(plane.normal, vec3_sub(plane.point, centre)), plane.normal);
    vec3_tangents(plane.normal, &first, &second);
    Polygon polygon = {0};
    for (int i = 0; i < 4; i++)
        *array_push(&polygon) = vec3_add_scaled(centre, i < 2 ? reach : -reach, i % 2 ? second : first);
    for (int axis = 0; axis < 3; axis++) {
        clip(&polygon, (HalfSpace){view.low, vec3_axis(axis)}, slack);
        clip(&polygon, (HalfSpace){view.high, vec3_scale(-1, vec3_axis(axis))}, slack);
    }
    for (size_t i = 0; i < limit_count; i++)
        clip(&polygon, limits[i], slack);
    for (size_t i = 0; i < polygon.count; i++)
        *array_push(&outline->corners) = polygon.at[i];
    if (polygon.count > 0)
        *array_push(&outline->ends) = outline->corners.count;
    array_free(&polygon);
}

void outline_free(Outline *outline) {
    array_free(&outline->corners);
    array_free(&outline->ends);
}
