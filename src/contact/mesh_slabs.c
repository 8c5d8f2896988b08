#include "contact/mesh_slabs.h"

#include "geometry/pieces.h"

/* With more, testing them costs a particle as much as a descent of the mesh's own tree. */
enum { MOST_SLABS = 96 };

/* Covers the rounding of the tests, which must never leave out a triangle. */
#define SLACK (1 + 1e-6)

/* In the frame and the units of the shape. */
typedef struct Covering {
    const Pieces *pieces;
    Vec3 centre;
    double radius, thin;
    Slab slabs[MOST_SLABS];
    size_t count;
} Covering;

/* The range of a slab's part within the ball, along another normal. */
static Slab seen_along(const Covering *self, Slab slab, Vec3 normal) {
    double cosine = vec3_dot(slab.normal, normal), middle = vec3_dot(slab.normal, self->centre),
           tilt = self->radius * vec3_length(vec3_cross(slab.normal, normal)),
           base = vec3_dot(normal, self->centre), first = cosine * (slab.low - middle),
           second = cosine * (slab.high - middle);
    return (Slab){normal, base + lesser(first, second) - tilt, base + greater(first, second) + tilt};
}

/* It widens an earlier one where that stays thin. */
static bool add_slab(Covering *self, Slab slab) {
    double middle = vec3_dot(slab.normal, self->centre);
    if (middle > slab.high + self->radius || middle < slab.low - self->radius)
        return true;
    for (Slab *earlier = self->slabs + self->count; earlier-- > self->slabs;) {
        Slab seen = seen_along(self, slab, earlier->normal),
             both = {earlier->normal, lesser(seen.low, earlier->low), greater(seen.high, earlier->high)};
        if (both.high - both.low <= self->thin) {
            *earlier = both;
            return true;
        }
    }
    if (self->count == MOST_SLABS)
        return false;
    self->slabs[self->count++] = slab;
    return true;
}

static bool add_triangle(Covering *self, int32_t triangle) {
    Vec3 corners[3];
    mesh_corners(&self->pieces->surface, (size_t)triangle, corners);
    Slab slab = {vec3_direction(vec3_area(corners[0], corners[1], corners[2]), vec3_axis(2)), INFINITY,
                 -INFINITY};
    for (int i = 0; i < 3; i++) {
        slab.low = lesser(vec3_dot(slab.normal, corners[i]), slab.low);
        slab.high = greater(vec3_dot(slab.normal, corners[i]), slab.high);
    }
    return add_slab(self, slab);
}

static bool cover_node(Covering *self, const TreeNode *node) {
    Vec3 outside = bounds_offset(&node->box, self->centre);
    if (vec3_dot(outside, outside) > self->radius * self->radius)
        return true;
    if (node->high - node->low <= self->thin)
        return add_slab(self, (Slab){node->normal, node->low, node->high});
    bool fits = true;
    for (int32_t i = node->first; fits && i < node->first + (node->count ? node->count : 2); i++)
        fits = node->count ? add_triangle(self, self->pieces->items[i])
                           : cover_node(self, &self->pieces->nodes[i]);
    return fits;
}

bool slabs_cover(Slabs *slabs, Collider mesh, Bounds bounds, double thin) {
    const Pieces *pieces = mesh.shape->pieces;
    if (!pieces || pieces->solids.count > 0 || mesh.shape->type == SHAPE_TUBE)
        return false;
    double scale = collider_scale(mesh);
    Quat turn = mesh.body->orientation;
    Covering self;
    self.pieces = pieces;
    self.centre = vec3_add_scaled(mesh.shape->origin, 1 / scale,
                                  quat_unrotate(turn, vec3_sub(bounds_centre(bounds), mesh.body->position)));
    self.radius = SLACK * vec3_length(bounds_size(bounds)) / 2 / scale;
    self.thin = thin / scale;
    self.count = 0;
    if (!cover_node(&self, pieces->nodes))
        return false;
    for (const Slab *slab = self.slabs; slab < self.slabs + self.count; slab++) {
        Vec3 normal = quat_rotate(turn, slab->normal);
        double base =
                   vec3_dot(normal, mesh.body->position) - scale * vec3_dot(slab->normal, mesh.shape->origin),
               slack = (SLACK - 1) * thin;
        *array_push(slabs) =
            (Slab){normal, base + scale * slab->low - slack, base + scale * slab->high + slack};
    }
    return true;
}
