/* A shape that is not convex, as convex pieces under a tree of bounding volumes. */
#pragma once

#include "geometry/shape.h"

/* A box, cut by a slab. The slab lies along the surface, so a node of a flat region has no thickness, however
   the region is tilted. */
typedef struct TreeNode {
    Bounds box;
    Vec3 normal;
    double low, high;     /* along the normal */
    int32_t first, count; /* a leaf's items; or with no count, two children */
} TreeNode;

typedef struct SolidPiece {
    const Shape *shape;
    Pose pose;
} SolidPiece;

typedef struct Bead {
    Vec3 centre;
    double radius;
} Bead;

/* No node lies deeper. */
enum { DEEPEST_NODE = 80 };

/* Pieces are numbered through the solids, and then through the triangles. Node 0 is the root. */
typedef struct Pieces {
    LIST(SolidPiece) solids;
    Mesh surface;
    TreeNode *nodes;
    int32_t *items;
    const int32_t *shells; /* of a mesh, as mesh_shells gives them */
    const Bead *beads;     /* the pieces once more, if all are spheres; else null */
} Pieces;

static inline bool shape_has_triangles(const Shape *shape) {
    return shape->pieces && shape->pieces->surface.triangles.count > 0;
}

/* Whether it is made of spheres alone, or is one. */
static inline bool shape_is_clump(const Shape *shape) {
    return shape->pieces ? shape->pieces->beads != NULL : shape->type == SHAPE_SPHERE;
}

static inline size_t clump_bead_count(const Shape *clump) {
    return clump->pieces ? clump->pieces->solids.count : 1;
}

Pieces *pieces_build(const Shape *shape, Arena *arena);

/* For a mesh. If it encloses a volume, this turns its triangles outward and gives it `inward`. */
void pieces_find_inside(Pieces *pieces, Arena *arena);

/* Nothing in the node lies farther along `direction`. */
static inline double node_extent(const TreeNode *node, Vec3 direction) {
    double along = vec3_dot(direction, node->normal);
    double by_slab = along * (along > 0 ? node->high : node->low) +
                     bounds_extent(&node->box, vec3_add_scaled(direction, -along, node->normal));
    return lesser(by_slab, bounds_extent(&node->box, direction));
}

/* The points start + t direction, for t between `from` and `to`. */
typedef struct Ray {
    Vec3 start, direction;
    double from, to;
} Ray;

bool ray_meets_triangle(const Mesh *mesh, size_t triangle, const Ray *ray);

/* One of the triangles that the ray meets, or -1. */
int32_t pieces_any_hit(const Pieces *pieces, Ray ray);

/* Lists the t at which the ray meets a triangle, in order. Several that it meets at once count once. */
void pieces_cast(const Pieces *pieces, Ray ray, Doubles *hits);

/* How many of a mesh's closed shells lie around a point: 0 outside, 1 in the solid, and 2 in a cavity or
   where two shells pass through each other. */
int pieces_depth(const Pieces *pieces, Vec3 point);

/* Whether a point lies within a closed shell of any mesh in the shape. */
bool shape_has_shell_around(const Shape *shape, Vec3 point);
