/* Where a line passes through a solid. */
#include "geometry/pieces.h"

typedef struct Passage {
    double in, out;
} Passage;

#define NO_PASSAGE ((Passage){INFINITY, -INFINITY})

/* Where |start + t direction| < 1. */
static Passage through_unit_ball(Vec3 start, Vec3 direction) {
    double square = vec3_dot(direction, direction), along = vec3_dot(start, direction),
           outside = vec3_dot(start, start) - 1;
    if (square == 0)
        return outside < 0 ? (Passage){-INFINITY, INFINITY} : NO_PASSAGE;
    double discriminant = along * along - square * outside;
    return discriminant > 0
               ? (Passage){(-along - sqrt(discriminant)) / square, (sqrt(discriminant) - along) / square}
               : NO_PASSAGE;
}

static Passage through_ellipsoid(Vec3 radii, Vec3 start, Vec3 direction) {
    Vec3 inverse = {1 / radii.x, 1 / radii.y, 1 / radii.z};
    return through_unit_ball(vec3_times(inverse, start), vec3_times(inverse, direction));
}

/* Keeps the part where height + t rise <= 0. */
static Passage below(Passage passage, double height, double rise) {
    if (rise == 0)
        return height > 0 ? NO_PASSAGE : passage;
    return rise > 0 ? (Passage){passage.in, lesser(passage.out, -height / rise)}
                    : (Passage){greater(passage.in, -height / rise), passage.out};
}

static Passage through_axial(const Shape *shape, Vec3 start, Vec3 direction) {
    Passage passage = through_ellipsoid((Vec3){shape->radius, shape->radius, INFINITY}, start, direction);
    passage = below(below(passage, start.z - shape->height / 2, direction.z), -start.z - shape->height / 2,
                    -direction.z);
    if (passage.in >= passage.out)
        passage = NO_PASSAGE;
    for (int end = -1; end <= 1 && shape->type != SHAPE_CYLINDER; end += 2) {
        Passage cap = through_ellipsoid(vec3_all(shape->radius),
                                        vec3_sub(start, (Vec3){0, 0, end * shape->height / 2}), direction);
        passage = (Passage){lesser(passage.in, cap.in), greater(passage.out, cap.out)};
    }
    return passage;
}

static Passage through_polytope(const Polytope *polytope, Vec3 start, Vec3 direction) {
    Passage passage = {-INFINITY, INFINITY};
    for (const Face *face = polytope->faces.at; face < polytope->faces.at + polytope->faces.count; face++)
        passage = below(passage, vec3_dot(face->normal, vec3_sub(start, face_corner(polytope, face, 0))),
                        vec3_dot(face->normal, direction));
    return passage;
}

void shape_crossings(const Shape *shape, Vec3 start, Vec3 direction, Crossings *crossings) {
    crossings->count = 0;
    if (shape->pieces) {
        pieces_cast(shape->pieces, (Ray){start, direction, -INFINITY, INFINITY}, crossings);
        return;
    }
    Passage passage = shape->polytope.faces.count      ? through_polytope(&shape->polytope, start, direction)
                      : shape->type == SHAPE_ELLIPSOID ? through_ellipsoid(shape->size, start, direction)
                                                       : through_axial(shape, start, direction);
    if (passage.in < passage.out) {
        *array_push(crossings) = passage.in;
        *array_push(crossings) = passage.out;
    }
}
