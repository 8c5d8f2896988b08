#include "collision/convex.h"

static inline void take_solid(Convex *convex, const Placed *solid) {
    const Shape *shape = solid->shape;
    convex->count = shape->type == SHAPE_SPHERE ? 1 : shape->type == SHAPE_CAPSULE ? 2 : 0;
    convex->round = convex->count > 0 ? solid->scale * shape->radius : 0;
    convex->solid = *solid;
    convex->centre = shape->type == SHAPE_HULL ? placed_point(solid, shape->centroid) : solid->position;
    for (int end = 0; end < convex->count; end++)
        convex->points[end] = vec3_add_scaled(solid->position, (end - 0.5) * solid->scale * shape->height,
                                              solid->rotation.column[2]);
}

static void take_triangle(Convex *convex, const Placed *placed, const Mesh *mesh, const Triangle *triangle) {
    convex->count = placed->thick ? 6 : 3;
    convex->round = placed->skin;
    for (int i = 0; i < convex->count; i++) {
        int32_t vertex = triangle->vertex[i % 3];
        convex->points[i] =
            placed_point(placed, i < 3 ? mesh->vertices.at[vertex]
                                       : vec3_add(mesh->vertices.at[vertex], mesh->inward[vertex]));
    }
    convex->centre =
        vec3_scale(1.0 / 3, vec3_add(convex->points[0], vec3_add(convex->points[1], convex->points[2])));
}

void convex_of_piece(Convex *convex, const Placed *placed, int32_t piece) {
    const Pieces *pieces = placed->shape->pieces;
    if (!pieces) {
        take_solid(convex, placed);
    } else if (pieces->beads) {
        convex->count = 1;
        convex->round = placed->scale * pieces->beads[piece].radius;
        convex->centre = convex->points[0] = placed_point(placed, pieces->beads[piece].centre);
    } else if ((size_t)piece < pieces->solids.count) {
        const SolidPiece *solid = &pieces->solids.at[piece];
        take_solid(convex, &(Placed){.shape = solid->shape,
                                     .rotation = mat3_product(placed->rotation,
                                                              mat3_of_quat(solid->pose.orientation)),
                                     .position = placed_point(placed, solid->pose.position),
                                     .scale = placed->scale});
    } else {
        take_triangle(convex, placed, &pieces->surface,
                      &pieces->surface.triangles.at[(size_t)piece - pieces->solids.count]);
    }
}

static void points_feature(const Convex *convex, Vec3 direction, Feature *feature) {
    Vec3 *points = feature->points;
    feature->count = convex->count < 3 ? convex->count : 3;
    for (int i = 0; i < feature->count; i++)
        points[i] = vec3_add_scaled(convex->points[i], convex->round, direction);
    if (feature->count < 3)
        return;
    feature->normal = convex_triangle_normal(convex, direction);
    if (vec3_dot(feature->normal, direction) >= STEEP_FACE)
        return;
    int32_t top = farthest_point(points, 3, direction);
    Vec3 ends[] = {points[top], points[(top + 1) % 3], points[(top + 2) % 3]};
    points[0] = ends[0];
    points[1] =
        ends[edge_steepness(ends[0], ends[1], direction) <= edge_steepness(ends[0], ends[2], direction) ? 1
                                                                                                        : 2];
    feature->count = 2;
}

void convex_feature(const Convex *convex, Vec3 direction, Feature *feature) {
    if (convex->count > 0) {
        points_feature(convex, direction, feature);
    } else if (convex_is_smooth(convex)) {
        feature->count = 1;
        feature->points[0] = convex_core_support(convex, direction);
    } else {
        const Placed *solid = &convex->solid;
        shape_kinds[solid->shape->type]->feature(solid, mat3_transposed_times(&solid->rotation, direction),
                                                 feature);
    }
}
