/* What follows from a shape's keys: its bounds, its pieces and its mass properties. */
#include "base/angle.h"
#include "geometry/outline.h"
#include "geometry/pieces.h"

/* Where a tube has no closed form, it is this many flat strips, which stray from it by 6e-7 of its radius. */
enum { TUBE_FACETS = 2048 };

static Mesh tube_facets(const Shape *tube, Arena *arena) {
    Soup soup = {0};
    double half_angle = PI / TUBE_FACETS, widening = 1 + half_angle * half_angle / 4;
    for (int facet = 0; facet < TUBE_FACETS; facet++) {
        static const int corners[6][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 0}, {1, 1}, {0, 1}};
        for (int i = 0; i < 6; i++) {
            int top = corners[i][1];
            *array_push(&soup) =
                vec3_add_scaled((Vec3){0, 0, (top - 0.5) * tube->height}, widening * tube->tube_radius[top],
                                angle_direction((double)(facet + corners[i][0]) / TUBE_FACETS));
        }
    }
    Mesh mesh = mesh_weld(&soup, arena);
    array_free(&soup);
    return mesh;
}

static Moments solid_moments(const Shape *shape) {
    if (shape_is_convex(shape))
        return shape_kinds[shape->type]->moments(shape);
    if (shape->type == SHAPE_COMPOUND)
        return compound_moments(shape);
    return shape->mesh.inward ? mesh_moments(&shape->mesh) : (Moments){0};
}

static Bounds convex_bounds(const Shape *shape) {
    Bounds bounds = bounds_empty();
    for (int i = 0; i < 6; i++)
        bounds = bounds_with(bounds, shape_support(shape, vec3_scale(i < 3 ? 1 : -1, vec3_axis(i % 3))));
    return bounds;
}

static double thickness_of(const Shape *shape) {
    double least = INFINITY;
    for (size_t i = 0; i < shape->parts.count; i++)
        least = lesser(least, shape->parts.at[i].shape.thickness);
    if (shape->type == SHAPE_COMPOUND || shape->type == SHAPE_PLANE)
        return least;
    if (shape->pieces)
        return shape->solid.volume / mesh_area(&shape->mesh);
    return shape->type == SHAPE_HULL ? polytope_least_width(&shape->polytope) / 2
                                     : -vec3_largest(shape->bounds.low);
}

static double enclosing_radius(const Shape *shape, Vec3 centre) {
    if (shape_is_convex(shape))
        return shape_kinds[shape->type]->enclosing(shape, centre);
    if (shape->type == SHAPE_MESH)
        return farthest_distance(shape->mesh.vertices.at, shape->mesh.vertices.count, centre);
    Shape barrel = {.radius = greater(shape->tube_radius[0], shape->tube_radius[1]), .height = shape->height};
    return shape->type == SHAPE_PLANE ? INFINITY : cylinder_kind.enclosing(&barrel, centre);
}

static void enclose_part(void *context, const Shape *shape, Pose pose) {
    Shape *whole = context;
    whole->enclosing = greater(whole->enclosing, enclosing_radius(shape, pose_localise(pose, whole->origin)));
}

static void set_origin(Shape *shape, Vec3 origin) {
    shape->origin = origin;
    shape->enclosing = 0;
    shape_visit_parts(shape, POSE_IDENTITY, enclose_part, shape);
}

void shape_prepare(Shape *shape, Arena *arena) {
    if (shape->type == SHAPE_BOX)
        shape->polytope = polytope_of_box(shape->size, arena);
    if (shape->type == SHAPE_TUBE)
        shape->mesh = tube_facets(shape, arena);
    if (shape_is_convex(shape)) {
        shape->bounds = convex_bounds(shape);
    } else if (shape->type != SHAPE_PLANE) {
        Pieces *pieces = pieces_build(shape, arena);
        if (shape->type == SHAPE_MESH) {
            pieces_find_inside(pieces, arena);
            pieces->shells = mesh_shells(&pieces->surface, arena);
            shape->mesh = pieces->surface;
        }
        shape->pieces = pieces;
        shape->bounds = pieces->nodes[0].box;
    }
    shape->solid = solid_moments(shape);
    shape->centroid =
        shape->solid.volume > 0 ? vec3_scale(1 / shape->solid.volume, shape->solid.first) : vec3_all(0);
    shape->thickness = thickness_of(shape);
    set_origin(shape, vec3_all(0));
}

static Moments shell_moments(const Shape *shape) {
    Outline outline = outline_of_shape(shape, OUTLINE_FOR_MASS);
    Moments moments = {0};
    for (size_t polygon = 0, first = 0; polygon < outline.ends.count; first = outline.ends.at[polygon++])
        for (size_t i = first + 2; i < outline.ends.at[polygon]; i++)
            moments = moments_add(moments, 1,
                                  moments_of_sheet(outline.points.at[outline.corners.at[first]].position,
                                                   outline.points.at[outline.corners.at[i - 1]].position,
                                                   outline.points.at[outline.corners.at[i]].position));
    outline_free(&outline);
    return moments;
}

Mat3 shape_centre_on_mass(Shape *shape) {
    Moments moments = shape->solid.volume > 0 ? shape->solid : shell_moments(shape);
    Vec3 centre = vec3_scale(1 / moments.volume, moments.first);
    /* A tube must stay on its own axis, or turning about that would move it. */
    set_origin(shape, shape->type == SHAPE_TUBE ? (Vec3){0, 0, centre.z} : centre);
    Mat3 spread =
        mat3_add_scaled(mat3_scale(1 / moments.volume, moments.second), -1, mat3_outer(centre, centre));
    double trace = spread.column[0].x + spread.column[1].y + spread.column[2].z;
    return mat3_add_scaled(mat3_diagonal(vec3_all(trace)), -1, spread);
}
