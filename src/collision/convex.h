/* A convex piece of a body, as it lies in space: all that GJK, EPA and the clipping of faces need to know. */
#pragma once

#include "geometry/pieces.h"

/* A core, and all that lies within `round` of it. The core is the hull of `count` points or, with none, a
   placed solid. Of six points, the first three are a triangle of the surface, and the rest lie behind it. */
typedef struct Convex {
    int count;
    Vec3 points[6];
    Placed solid;
    Vec3 centre;
    double round;
} Convex;

/* The one piece of a convex shape is number 0. */
void convex_of_piece(Convex *convex, const Placed *placed, int32_t piece);

static inline Vec3 convex_core_support(const Convex *convex, Vec3 direction) {
    if (convex->count > 0)
        return convex->points[farthest_point(convex->points, (size_t)convex->count, direction)];
    const Placed *solid = &convex->solid;
    return placed_point(solid,
                        shape_support(solid->shape, mat3_transposed_times(&solid->rotation, direction)));
}

static inline bool convex_is(const Convex *convex, ShapeType type) {
    return convex->count == 0 && convex->solid.shape->type == type;
}

static inline double polytope_extent(const Placed *solid, Vec3 direction) {
    return vec3_dot(direction, solid->position) +
           solid->scale *
               polytope_height(&solid->shape->polytope, mat3_transposed_times(&solid->rotation, direction));
}

/* Along a unit direction. */
static inline double convex_extent(const Convex *convex, Vec3 direction) {
    if (convex_is(convex, SHAPE_HULL))
        return polytope_extent(&convex->solid, direction);
    if (convex->count > 0)
        return vec3_dot(direction, convex_core_support(convex, direction)) + convex->round;
    const Placed *solid = &convex->solid;
    Vec3 local = mat3_transposed_times(&solid->rotation, direction);
    return vec3_dot(direction, solid->position) +
           solid->scale * vec3_dot(local, shape_support(solid->shape, local));
}

/* The gap between the two along a unit normal from b to a. The greatest for any normal is their distance. */
static inline double convex_gap_along(const Convex *a, const Convex *b, Vec3 normal) {
    return -convex_extent(a, vec3_negated(normal)) - convex_extent(b, normal);
}

/* Whether it touches anything in one point only. */
static inline bool convex_is_smooth(const Convex *convex) {
    return convex->count == 1 || (convex->count == 0 && !shape_kinds[convex->solid.shape->type]->feature);
}

/* Whether its core has a curved surface, whose normals a search only approaches. */
static inline bool convex_is_curved(const Convex *convex) {
    return convex->count == 0 && convex->solid.shape->polytope.faces.count == 0;
}

static inline bool convex_is_polytope(const Convex *convex) {
    return convex->count == 0 && !convex_is_curved(convex);
}

static inline bool convex_is_triangle(const Convex *convex) {
    return convex->count >= 3;
}

static inline Vec3 convex_triangle_normal(const Convex *triangle, Vec3 toward) {
    Vec3 facing = vec3_area(triangle->points[0], triangle->points[1], triangle->points[2]);
    return vec3_direction(vec3_dot(facing, toward) < 0 ? vec3_negated(facing) : facing, vec3_axis(2));
}

void convex_feature(const Convex *convex, Vec3 direction, Feature *feature);

/* The gap is always the one along the normal, so it never overstates the distance. */
typedef struct Separation {
    Vec3 normal; /* from b to a */
    double gap;
    Vec3 point; /* on a, where the two are nearest */
} Separation;

/* The signed distance: by GJK while the cores are apart, and by EPA when not. `guess` is a unit normal to
   start from. The search ends as soon as the gap is known to be `reach` or more, and the point is then not
   set. `size` is the length that its precision is relative to. */
Separation convex_separation(const Convex *a, const Convex *b, Vec3 guess, double reach, double size);
