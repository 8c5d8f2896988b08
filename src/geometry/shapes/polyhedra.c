/* A hull, and a box, which is one with closed forms for its support and its moments. */
#include "geometry/outline.h"

static Vec3 box_support(const Shape *shape, Vec3 direction) {
    return (Vec3){copysign(shape->size.x / 2, direction.x), copysign(shape->size.y / 2, direction.y),
                  copysign(shape->size.z / 2, direction.z)};
}

static Vec3 hull_support(const Shape *shape, Vec3 direction) {
    return shape->polytope.vertices.at[polytope_top(&shape->polytope, direction)];
}

static Moments box_moments(const Shape *shape) {
    Vec3 size = shape->size;
    return moments_centred(size.x * size.y * size.z, vec3_scale(1.0 / 12, vec3_times(size, size)));
}

static Moments hull_moments(const Shape *shape) {
    const Polytope *polytope = &shape->polytope;
    Moments moments = {0};
    for (const Face *face = polytope->faces.at; face < polytope->faces.at + polytope->faces.count; face++)
        for (int32_t i = 2; i < face->count; i++)
            moments = moments_add(moments, 1,
                                  moments_of_cone(polytope->vertices.at[0], face_corner(polytope, face, 0),
                                                  face_corner(polytope, face, i - 1),
                                                  face_corner(polytope, face, i)));
    return moments;
}

static double enclosing(const Shape *shape, Vec3 centre) {
    return farthest_distance(shape->polytope.vertices.at, shape->polytope.vertices.count, centre);
}

static Chord chord(const Shape *shape, Vec3 start, Vec3 direction) {
    const Polytope *polytope = &shape->polytope;
    Chord cut = WHOLE_LINE;
    for (const Face *face = polytope->faces.at; face < polytope->faces.at + polytope->faces.count; face++)
        cut = chord_below(cut, vec3_dot(face->normal, vec3_sub(start, face_corner(polytope, face, 0))),
                          vec3_dot(face->normal, direction));
    return cut;
}

static void resting(const Placed *solid, Vec3 direction, Feature *feature) {
    const Polytope *polytope = &solid->shape->polytope;
    Lean lean = polytope_lean(polytope, direction);
    const Face *face = &polytope->faces.at[lean.side->face];
    feature->normal = mat3_times(&solid->rotation, face->normal);
    if (vec3_dot(face->normal, direction) < STEEP_FACE) {
        feature->count = 2;
        feature->points[0] = placed_point(solid, polytope->vertices.at[lean.edge->from]);
        feature->points[1] = placed_point(solid, polytope->vertices.at[lean.edge->to]);
        return;
    }
    int32_t top = lean.side->corner + (lean.side != lean.edge);
    feature->count = face->count < FEATURE_POINTS ? face->count : FEATURE_POINTS;
    for (int i = 0; i < feature->count; i++) {
        int32_t corner = top + (face->count > FEATURE_POINTS ? i * face->count / FEATURE_POINTS : i);
        feature->points[i] = placed_point(
            solid, face_corner(polytope, face, corner < face->count ? corner : corner - face->count));
    }
}

const ShapeKind box_kind = {box_support, box_moments, enclosing, chord, draw_polytope, resting, false};
const ShapeKind hull_kind = {hull_support, hull_moments, enclosing, chord, draw_polytope, resting, false};
