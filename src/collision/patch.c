/* Clips one piece's feature by the other's. Lengths are in sizes. */
#include "collision/patch.h"

#include <assert.h>

#define SIDE_SLACK 1e-7 /* so that faces that match exactly keep their corners */
#define SAME_GAP 1e-5   /* more than a hull's merged face is warped by */
#define AS_GOOD 1e-9
#define ALONGSIDE 0.02  /* how far two edges may part, sideways, and still touch along their length */
#define OVER_CREST 0.25 /* the same for rounded sides, as a share of their radii together */

static void try_normal(const Convex *a, const Convex *b, Vec3 direction, double least_gap, Separation *best) {
    Vec3 normal = vec3_direction(vec3_dot(direction, best->normal) < 0 ? vec3_negated(direction) : direction,
                                 best->normal);
    double gap = convex_gap_along(a, b, normal);
    if (gap >= least_gap)
        *best = (Separation){normal, gap, best->point};
}

static Vec3 line_of(const Feature *edge) {
    return vec3_direction(vec3_sub(edge->points[1], edge->points[0]), vec3_all(0));
}

Separation patch_sharpen(const Convex *a, const Convex *b, Separation found, double size) {
    const Convex *both[] = {a, b};
    if (!convex_is_curved(a) && !convex_is_curved(b))
        return found;
    Feature features[2];
    double least_gap = found.gap - AS_GOOD * size;
    for (int side = 0; side < 2; side++) {
        convex_feature(both[side], side ? found.normal : vec3_negated(found.normal), &features[side]);
        if (features[side].count == 2)
            try_normal(a, b, vec3_across(found.normal, line_of(&features[side])), least_gap, &found);
    }
    if (features[0].count == 2 && features[1].count == 2)
        try_normal(a, b, vec3_cross(line_of(&features[0]), line_of(&features[1])), least_gap, &found);
    for (int side = 0; side < 2; side++)
        if (features[side].count > 2)
            try_normal(a, b, features[side].normal, least_gap, &found);
    return found;
}

typedef struct Clipped {
    int count;
    Vec3 points[2 * FEATURE_POINTS + 2];
} Clipped;

/* Keeps the part where inward . x >= level. Two points are a segment, and more are a polygon. */
static void clip(const Clipped *in, Vec3 inward, double level, Clipped *out) {
    out->count = 0;
    assert((size_t)in->count <= COUNT_OF(in->points));
    for (int i = 0; i < in->count && out->count <= 2 * FEATURE_POINTS; i++) {
        Vec3 from = in->points[i], to = in->points[i + 1 < in->count ? i + 1 : 0];
        double height = vec3_dot(inward, from) - level, next_height = vec3_dot(inward, to) - level;
        if (height >= 0)
            out->points[out->count++] = from;
        if ((height >= 0) != (next_height >= 0) && (in->count > 2 || i == 0))
            out->points[out->count++] =
                vec3_add_scaled(from, height / (height - next_height), vec3_sub(to, from));
    }
}

/* `toward` leads from the base feature to the other, which is a's if `sign` is 1. */
typedef struct Facing {
    const Feature *base, *other;
    Vec3 toward;
    double sign;
} Facing;

static void add_point(const Harvest *harvest, Facing facing, Vec3 on_other, double gap) {
    harvest_add(harvest, vec3_scale(facing.sign, facing.toward),
                facing.sign > 0 ? on_other : vec3_add_scaled(on_other, -gap, facing.toward), gap);
}

static double add_over_face(const Harvest *harvest, Facing facing) {
    const Feature *base = facing.base;
    Clipped turns[2];
    assert(base->count <= FEATURE_POINTS && facing.other->count <= FEATURE_POINTS);
    turns[0].count = facing.other->count;
    memcpy(turns[0].points, facing.other->points, (size_t)facing.other->count * sizeof(Vec3));
    double winding = vec3_dot(facing.toward, vec3_area(base->points[0], base->points[base->count / 3],
                                                       base->points[2 * base->count / 3]));
    for (int i = 0; i < base->count; i++) {
        Vec3 inward = vec3_cross(facing.toward,
                                 vec3_sub(base->points[i + 1 < base->count ? i + 1 : 0], base->points[i]));
        inward = winding < 0 ? vec3_negated(inward) : inward;
        clip(&turns[i % 2], inward,
             vec3_dot(inward, base->points[i]) - SIDE_SLACK * harvest->size * vec3_length(inward),
             &turns[1 - i % 2]);
    }
    const Clipped *kept = &turns[base->count % 2];
    double least = INFINITY;
    for (int i = 0; i < kept->count; i++) {
        double gap = vec3_dot(base->normal, vec3_sub(kept->points[i], base->points[0])) /
                     vec3_dot(base->normal, facing.toward);
        add_point(harvest, facing, kept->points[i], gap);
        least = lesser(least, gap);
    }
    return least;
}

/* Of the side that a piece's line lies on. */
static double side_radius(const Convex *piece) {
    return convex_is(piece, SHAPE_CYLINDER) ? piece->solid.scale * piece->solid.shape->radius : piece->round;
}

/* Rods that lie a little askew are nearest in one point, but would rock on it, end over end, and sink in. So
   their ends count too, by how far they can fall beside the crest. `bend` is the sum of their sides' radii.
 */
static double add_beside_line(const Harvest *harvest, Facing facing, double bend) {
    const Vec3 *base = facing.base->points;
    Vec3 line = vec3_sub(base[1], base[0]), along = vec3_across(line, facing.toward);
    Clipped whole = {2, {facing.other->points[0], facing.other->points[1]}}, half;
    /* A line that stands nearly upright has no length to share. */
    if (!(vec3_dot(along, along) > 0.5 * vec3_dot(line, line)))
        return INFINITY;
    clip(&whole, along, vec3_dot(along, base[0]), &half);
    clip(&half, vec3_negated(along), -vec3_dot(along, base[1]), &whole);
    double least = INFINITY;
    for (int i = 0; i < whole.count; i++) {
        Vec3 offset = vec3_sub(whole.points[i], base[0]);
        offset = vec3_add_scaled(offset, -vec3_dot(offset, along) / vec3_dot(along, along), line);
        double aside = vec3_length(vec3_across(offset, facing.toward)), gap = vec3_dot(offset, facing.toward);
        if (aside <= OVER_CREST * bend && bend > 0)
            gap += aside * aside / (2 * bend);
        else if (aside > ALONGSIDE * harvest->size)
            continue;
        add_point(harvest, facing, whole.points[i], gap);
        least = lesser(least, gap);
    }
    return least;
}

double patch_add_along(const Harvest *harvest, const Convex *a, const Convex *b, Vec3 normal) {
    Feature of_a, of_b;
    convex_feature(a, vec3_negated(normal), &of_a);
    convex_feature(b, normal, &of_b);
    bool b_is_base = of_a.count < 3 ||
                     (of_b.count >= 3 && vec3_dot(vec3_add(of_a.normal, of_b.normal), normal) >= -AS_GOOD);
    Facing facing =
        b_is_base ? (Facing){&of_b, &of_a, normal, 1} : (Facing){&of_a, &of_b, vec3_negated(normal), -1};
    return facing.base->count >= 3 ? add_over_face(harvest, facing)
                                   : add_beside_line(harvest, facing, side_radius(a) + side_radius(b));
}

void patch_add(const Harvest *harvest, const Convex *a, const Convex *b, Separation separation) {
    Vec3 normal = separation.normal, point = separation.point;
    if (convex_is_smooth(a))
        point = vec3_add_scaled(convex_core_support(a, vec3_negated(normal)), -a->round, normal);
    else if (convex_is_smooth(b))
        point = vec3_add_scaled(convex_core_support(b, normal), b->round + separation.gap, normal);
    else if (patch_add_along(harvest, a, b, normal) <= separation.gap + SAME_GAP * harvest->size)
        return;
    harvest_add(harvest, normal, point, separation.gap);
}

/* Most are far out of reach, which shows without placing them. */
static void add_vertices(const Harvest *harvest, const Placed *solid, Vec3 normal, double level) {
    const Polytope *polytope = &solid->shape->polytope;
    Vec3 up = vec3_scale(solid->scale, mat3_transposed_times(&solid->rotation, normal));
    double far = level + harvest->reach + SAME_GAP * harvest->size - vec3_dot(normal, solid->position);
    for (size_t i = 0; i < polytope->vertices.count; i++) {
        if (vec3_dot(up, polytope->vertices.at[i]) > far)
            continue;
        Vec3 point = placed_point(solid, polytope->vertices.at[i]);
        if (vec3_dot(normal, point) - level < harvest->reach)
            *array_push(harvest->touches) =
                (Touch){normal, point, vec3_dot(normal, point) - level, (int32_t)i};
    }
}

void patch_add_plane(const Harvest *harvest, const Convex *a, Vec3 normal, double level) {
    if (convex_is_polytope(a)) {
        add_vertices(harvest, &a->solid, normal, level);
        return;
    }
    Feature feature;
    convex_feature(a, vec3_negated(normal), &feature);
    for (int i = 0; i < feature.count; i++)
        harvest_add(harvest, normal, feature.points[i], vec3_dot(normal, feature.points[i]) - level);
}
