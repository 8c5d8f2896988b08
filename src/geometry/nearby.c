#include "geometry/nearby.h"

/* Covers the rounding of the tests below, which must never leave out a triangle. */
#define SLACK (1 + 1e-6)

typedef struct Query {
    const Pieces *pieces;
    Vec3 point;
    double distance;
} Query;

static inline bool node_is_near(const Query *query, const TreeNode *node) {
    Vec3 outside = bounds_offset(&node->box, query->point);
    double along = vec3_dot(node->normal, query->point);
    return (vec3_dot(outside, outside) <= query->distance * query->distance) &
           (along <= node->high + query->distance) & (along >= node->low - query->distance);
}

/* By its plane and the lines of its edges, which tell even long and thin ones apart. */
static bool triangle_is_near(const Query *query, int32_t triangle) {
    Vec3 corners[3];
    mesh_corners(&query->pieces->surface, (size_t)triangle, corners);
    Vec3 facing = vec3_cross(vec3_sub(corners[1], corners[0]), vec3_sub(corners[2], corners[0]));
    double height = vec3_dot(facing, vec3_sub(query->point, corners[0])),
           room = query->distance * query->distance * vec3_dot(facing, facing) - height * height;
    bool is_near = room >= 0;
    for (int i = 0; i < 3 && is_near; i++) {
        Vec3 edge = vec3_sub(corners[(i + 1) % 3], corners[i]);
        double beyond = vec3_dot(vec3_cross(edge, facing), vec3_sub(query->point, corners[i]));
        is_near = beyond <= 0 || beyond * beyond <= room * vec3_dot(edge, edge);
    }
    return is_near;
}

static bool add_leaf(const Query *query, const TreeNode *leaf, Nearby *found) {
    for (const int32_t *item = query->pieces->items + leaf->first, *end = item + leaf->count; item < end;
         item++) {
        if (!triangle_is_near(query, *item))
            continue;
        if (found->count == MOST_NEARBY)
            return false;
        found->triangles[found->count++] = *item;
    }
    return true;
}

/* Which children are near cannot be foreseen, so they go on the stack without a branch. */
bool triangles_nearby(const Pieces *pieces, int32_t from, Vec3 point, double distance, Nearby *nearby) {
    const Query query = {pieces, point, SLACK * distance};
    const TreeNode *waiting[DEEPEST_NODE + 2];
    size_t count = 0;
    nearby->count = 0;
    if (distance > 0 && node_is_near(&query, &pieces->nodes[from]))
        waiting[count++] = &pieces->nodes[from];
    while (count > 0) {
        const TreeNode *node = waiting[--count];
        if (node->count > 0 && !add_leaf(&query, node, nearby))
            return false;
        for (int child = 1; child >= 0 && node->count == 0; child--) {
            waiting[count] = &pieces->nodes[node->first + child];
            count += node_is_near(&query, &pieces->nodes[node->first + child]);
        }
    }
    return true;
}

int32_t fork_nearby(const Pieces *pieces, int32_t node, Vec3 point, double distance) {
    const Query query = {pieces, point, SLACK * distance};
    if (!node_is_near(&query, &pieces->nodes[node]))
        return -1;
    while (pieces->nodes[node].count == 0) {
        int32_t child = pieces->nodes[node].first;
        bool first = node_is_near(&query, &pieces->nodes[child]),
             second = node_is_near(&query, &pieces->nodes[child + 1]);
        if (first == second)
            return first ? node : -1;
        node = child + second;
    }
    return node;
}

bool nearby_meets_ray(const Pieces *pieces, const Nearby *nearby, Ray ray) {
    for (int i = 0; i < nearby->count; i++)
        if (ray_meets_triangle(&pieces->surface, (size_t)nearby->triangles[i], &ray))
            return true;
    return false;
}

static double square_distance_to(const Mesh *mesh, int32_t triangle, Vec3 point) {
    Vec3 corners[3];
    mesh_corners(mesh, (size_t)triangle, corners);
    Vec3 facing = vec3_area(corners[0], corners[1], corners[2]);
    double height = vec3_dot(facing, vec3_sub(point, corners[0])), least = INFINITY;
    for (int i = 0; i < 3; i++) {
        Vec3 edge = vec3_sub(corners[(i + 1) % 3], corners[i]), offset = vec3_sub(point, corners[i]),
             beside =
                 vec3_add_scaled(offset, -clamp(vec3_dot(offset, edge) / vec3_dot(edge, edge), 0, 1), edge);
        if (vec3_dot(vec3_cross(edge, facing), offset) > 0)
            least = lesser(vec3_dot(beside, beside), least);
    }
    return isfinite(least) ? least : height * height / vec3_dot(facing, facing);
}

static double square_distance_to_box(const TreeNode *node, Vec3 point) {
    Vec3 outside = bounds_offset(&node->box, point);
    return vec3_dot(outside, outside);
}

/* It shrinks the query's distance as it goes. */
static void approach(Query *query, const TreeNode *node, int32_t *nearest) {
    const Pieces *pieces = query->pieces;
    if (!node_is_near(query, node))
        return;
    if (node->count == 0) {
        const TreeNode *children = &pieces->nodes[node->first];
        int nearer = square_distance_to_box(&children[1], query->point) <
                     square_distance_to_box(&children[0], query->point);
        approach(query, &children[nearer], nearest);
        approach(query, &children[1 - nearer], nearest);
    }
    for (int32_t i = node->first; i < node->first + node->count; i++) {
        double distance = sqrt(square_distance_to(&pieces->surface, pieces->items[i], query->point));
        *nearest = distance < query->distance ? pieces->items[i] : *nearest;
        query->distance = lesser(distance, query->distance);
    }
}

int32_t triangle_nearest(const Pieces *pieces, Vec3 point) {
    int32_t nearest = 0;
    approach(&(Query){pieces, point, INFINITY}, pieces->nodes, &nearest);
    return nearest;
}
