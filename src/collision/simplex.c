#include "collision/simplex.h"

static Difference toward(Difference from, double share, Difference to) {
    return (Difference){vec3_add_scaled(from.at, share, vec3_sub(to.at, from.at)),
                        vec3_add_scaled(from.on_a, share, vec3_sub(to.on_a, from.on_a))};
}

static Difference segment_nearest(Simplex *simplex) {
    Difference a = simplex->corners[0], b = simplex->corners[1];
    Vec3 edge = vec3_sub(b.at, a.at);
    double along = -vec3_dot(a.at, edge), square = vec3_dot(edge, edge);
    if (along > 0 && along < square)
        return toward(a, along / square, b);
    simplex->count = 1;
    return simplex->corners[0] = along > 0 ? b : a;
}

/* The nearest point of any side that has the origin beyond it. Side i lacks corner i. */
static Difference nearest_of_sides(Simplex *simplex, const bool *beyond) {
    const Simplex whole = *simplex;
    Difference best = whole.corners[0];
    double least = INFINITY;
    for (int i = 0; i < whole.count; i++) {
        if (!beyond[i])
            continue;
        Simplex side = whole;
        side.corners[i] = side.corners[--side.count];
        Difference nearest = simplex_nearest(&side);
        if (vec3_dot(nearest.at, nearest.at) < least) {
            least = vec3_dot(nearest.at, nearest.at);
            best = nearest;
            *simplex = side;
        }
    }
    return best;
}

static Difference triangle_nearest(Simplex *simplex) {
    const Difference *c = simplex->corners;
    Vec3 facing = vec3_area(c[0].at, c[1].at, c[2].at);
    double weights[3];
    for (int i = 0; i < 3; i++)
        weights[i] =
            vec3_dot(facing, vec3_cross(c[(i + 1) % 3].at, vec3_sub(c[(i + 2) % 3].at, c[(i + 1) % 3].at)));
    bool beyond[] = {weights[0] <= 0, weights[1] <= 0, weights[2] <= 0, false};
    if (beyond[0] || beyond[1] || beyond[2])
        return nearest_of_sides(simplex, beyond);
    /* Along the normal, the point keeps its direction however near the origin it is. */
    Difference nearest = {vec3_scale(vec3_dot(facing, c[0].at) / vec3_dot(facing, facing), facing),
                          {0, 0, 0}};
    for (int i = 0; i < 3; i++)
        nearest.on_a =
            vec3_add_scaled(nearest.on_a, weights[i] / (weights[0] + weights[1] + weights[2]), c[i].on_a);
    return nearest;
}

static Difference tetrahedron_nearest(Simplex *simplex) {
    const Difference *c = simplex->corners;
    bool beyond[4], outside = false;
    for (int i = 0; i < 4; i++) {
        Vec3 base = c[(i + 1) % 4].at, facing = vec3_area(base, c[(i + 2) % 4].at, c[(i + 3) % 4].at);
        double height = vec3_dot(facing, vec3_sub(c[i].at, base)), origin = -vec3_dot(facing, base);
        /* The origin's weight for corner i. In a flat tetrahedron it is noise, or not a number. */
        beyond[i] = !(origin / height > 0 && origin / height <= 1);
        outside |= beyond[i];
    }
    return outside ? nearest_of_sides(simplex, beyond) : (Difference){{0, 0, 0}, c[0].on_a};
}

Difference simplex_nearest(Simplex *simplex) {
    switch (simplex->count) {
    case 2:
        return segment_nearest(simplex);
    case 3:
        return triangle_nearest(simplex);
    case 4:
        return tetrahedron_nearest(simplex);
    default:
        return simplex->corners[0];
    }
}
