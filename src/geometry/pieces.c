/* Gathers a shape's pieces, and builds the tree over them. */
#include "geometry/pieces.h"

/* Halving space makes the best tree, but a deep one for very uneven meshes. */
enum { LEAF_ITEMS = 4, DEEPEST_BY_SPACE = DEEPEST_NODE - 32 };

typedef struct Gathering {
    ARRAY(SolidPiece) solids;
    Soup vertices, inward;
    ARRAY(Triangle) triangles;
    bool open;
} Gathering;

static void gather_part(void *context, const Shape *shape, Pose pose) {
    Gathering *all = context;
    const Mesh *mesh = &shape->mesh;
    int32_t first = (int32_t)all->vertices.count;
    if (shape_is_convex(shape))
        *array_push(&all->solids) = (SolidPiece){shape, pose};
    else
        all->open |= !mesh->inward;
    for (size_t i = 0; i < mesh->vertices.count; i++) {
        *array_push(&all->vertices) = pose_place(pose, mesh->vertices.at[i]);
        *array_push(&all->inward) =
            mesh->inward ? quat_rotate(pose.orientation, mesh->inward[i]) : vec3_all(0);
    }
    for (size_t i = 0; i < mesh->triangles.count; i++) {
        const int32_t *vertex = mesh->triangles.at[i].vertex;
        *array_push(&all->triangles) = (Triangle){{first + vertex[0], first + vertex[1], first + vertex[2]}};
    }
}

static void gather_compound(Pieces *pieces, const Shape *compound, Arena *arena) {
    Gathering all = {0};
    Mesh *surface = &pieces->surface;
    shape_visit_parts(compound, POSE_IDENTITY, gather_part, &all);
    pieces->solids.at =
        arena_copy(arena, all.solids.at, pieces->solids.count = all.solids.count, sizeof(SolidPiece));
    surface->vertices.at =
        arena_copy(arena, all.vertices.at, surface->vertices.count = all.vertices.count, sizeof(Vec3));
    surface->triangles.at =
        arena_copy(arena, all.triangles.at, surface->triangles.count = all.triangles.count, sizeof(Triangle));
    surface->inward = all.open ? NULL : arena_copy(arena, all.inward.at, all.inward.count, sizeof(Vec3));
    free_all(all.solids.at, all.vertices.at, all.inward.at, all.triangles.at);
}

/* Widens the range to the piece's, along `direction`. */
static void cover_piece(const Pieces *pieces, int32_t piece, Vec3 direction, double *low, double *high) {
    Vec3 points[3];
    if ((size_t)piece < pieces->solids.count) {
        const SolidPiece *solid = &pieces->solids.at[piece];
        Vec3 local = quat_unrotate(solid->pose.orientation, direction);
        points[0] = points[1] = pose_place(solid->pose, shape_support(solid->shape, local));
        points[2] = pose_place(solid->pose, shape_support(solid->shape, vec3_scale(-1, local)));
    } else {
        mesh_corners(&pieces->surface, (size_t)piece - pieces->solids.count, points);
    }
    for (int i = 0; i < 3; i++) {
        *low = lesser(*low, vec3_dot(points[i], direction));
        *high = greater(*high, vec3_dot(points[i], direction));
    }
}

static Bounds piece_bounds(const Pieces *pieces, int32_t piece) {
    Bounds box = bounds_empty();
    cover_piece(pieces, piece, vec3_axis(0), &box.low.x, &box.high.x);
    cover_piece(pieces, piece, vec3_axis(1), &box.low.y, &box.high.y);
    cover_piece(pieces, piece, vec3_axis(2), &box.low.z, &box.high.z);
    return box;
}

typedef struct Builder {
    Pieces *pieces;
    Vec3 *centres; /* by piece */
    ARRAY(TreeNode) nodes;
} Builder;

/* Returns how many items go to the first child. */
static int32_t split_items(const Builder *builder, int32_t *items, int32_t count, int depth) {
    Bounds spread = bounds_empty();
    for (int32_t i = 0; i < count; i++)
        spread = bounds_with(spread, builder->centres[items[i]]);
    Vec3 size = bounds_size(spread);
    int axis = size.x == vec3_largest(size) ? 0 : size.y == vec3_largest(size) ? 1 : 2;
    int32_t lower = 0;
    for (int32_t i = 0; i < count; i++) {
        int32_t item = items[i];
        if (vec3_component(builder->centres[item], axis) < vec3_component(bounds_centre(spread), axis)) {
            items[i] = items[lower];
            items[lower++] = item;
        }
    }
    return lower == 0 || lower == count || depth > DEEPEST_BY_SPACE ? count / 2 : lower;
}

/* Triangles may face either way. */
static Vec3 add_facing(Vec3 sum, Vec3 facing) {
    return vec3_add_scaled(sum, vec3_dot(sum, facing) < 0 ? -1 : 1, facing);
}

/* Returns the sum of the triangles' facings. */
static Vec3 build_node(Builder *builder, size_t index, int32_t first, int32_t count, int depth) {
    const Pieces *pieces = builder->pieces;
    int32_t *items = pieces->items + first;
    TreeNode node = {
        .box = bounds_empty(), .low = INFINITY, .high = -INFINITY, .first = first, .count = count};
    Vec3 facing = {0};
    if (count > LEAF_ITEMS) {
        int32_t lower = split_items(builder, items, count, depth);
        size_t child = builder->nodes.count;
        array_resize(&builder->nodes, child + 2);
        facing = build_node(builder, child, first, lower, depth + 1);
        facing = add_facing(facing, build_node(builder, child + 1, first + lower, count - lower, depth + 1));
        node.box = bounds_union(builder->nodes.at[child].box, builder->nodes.at[child + 1].box);
        node.first = (int32_t)child;
        node.count = 0;
    }
    for (int32_t i = 0; i < node.count; i++) {
        node.box = bounds_union(node.box, piece_bounds(pieces, items[i]));
        if ((size_t)items[i] >= pieces->solids.count)
            facing =
                add_facing(facing, mesh_facing(&pieces->surface, (size_t)items[i] - pieces->solids.count));
    }
    node.normal = vec3_direction(facing, vec3_axis(2));
    for (int32_t i = 0; i < count; i++)
        cover_piece(pieces, items[i], node.normal, &node.low, &node.high);
    builder->nodes.at[index] = node;
    return facing;
}

static const Bead *beads_of(const Pieces *pieces, Arena *arena) {
    const SolidPiece *solids = pieces->solids.at;
    bool are_spheres = pieces->surface.triangles.count == 0;
    for (size_t i = 0; i < pieces->solids.count; i++)
        are_spheres &= solids[i].shape->type == SHAPE_SPHERE;
    if (!are_spheres)
        return NULL;
    Bead *beads = arena_zeroed(arena, pieces->solids.count, sizeof(Bead));
    for (size_t i = 0; i < pieces->solids.count; i++)
        beads[i] = (Bead){solids[i].pose.position, solids[i].shape->radius};
    return beads;
}

Pieces *pieces_build(const Shape *shape, Arena *arena) {
    Pieces *pieces = arena_zeroed(arena, 1, sizeof(Pieces));
    pieces->surface = shape->mesh;
    if (shape->type == SHAPE_COMPOUND)
        gather_compound(pieces, shape, arena);
    size_t count = pieces->solids.count + pieces->surface.triangles.count;
    pieces->beads = beads_of(pieces, arena);
    pieces->items = arena_zeroed(arena, count, sizeof(int32_t));
    Builder builder = {.pieces = pieces, .centres = memory_zeroed(count, sizeof(Vec3))};
    for (int32_t i = 0; (size_t)i < count; i++) {
        pieces->items[i] = i;
        builder.centres[i] = bounds_centre(piece_bounds(pieces, i));
    }
    array_resize(&builder.nodes, 1);
    build_node(&builder, 0, 0, (int32_t)count, 0);
    pieces->nodes = arena_copy(arena, builder.nodes.at, builder.nodes.count, sizeof(TreeNode));
    free_all(builder.nodes.at, builder.centres);
    return pieces;
}
