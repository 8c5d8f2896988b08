#include "collision/simplex.h"

/* Some corners of a simplex, and the point between them that is nearest to the origin. Several are tried for
   each that is taken, so nothing is copied. */
typedef struct Span {
    int count;
    const Difference *corners[3];
    double weights[3];
    Vec3 at;
    double square; /* of its distance */
} Span;

static inline void try_segment(Span *best, const Difference *a, const Difference *b) {
    Vec3 edge = vec3_sub(b->at, a->at);
    double along = -vec3_dot(a->at, edge), square = vec3_dot(edge, edge), share = along / square;
    bool is_between = along > 0 && along < square;
    const Difference *first = along > 0 && !is_between ? b : a;
    Vec3 at = is_between ? vec3_add_scaled(a->at, share, edge) : first->at;
    if (vec3_dot(at, at) < best->square)
        *best = (Span){1 + is_between, {first, b}, {0, share}, at, vec3_dot(at, at)};
}

/* Only a side that has the origin beyond it can be nearest. */
static inline void try_triangle(Span *best, const Difference *a, const Difference *b, const Difference *c) {
    Vec3 facing = vec3_area(a->at, b->at, c->at);
    double of_a = vec3_dot(facing, vec3_cross(b->at, vec3_sub(c->at, b->at))),
           of_b = vec3_dot(facing, vec3_cross(c->at, vec3_sub(a->at, c->at))),
           of_c = vec3_dot(facing, vec3_cross(a->at, vec3_sub(b->at, a->at))), total = of_a + of_b + of_c;
    if (of_a <= 0)
        try_segment(best, c, b);
    if (of_b <= 0)
        try_segment(best, a, c);
    if (of_c <= 0)
        try_segment(best, a, b);
    if (of_a <= 0 || of_b <= 0 || of_c <= 0)
        return;
    /* Along the normal, the point keeps its direction however near the origin it is. */
    Vec3 at = vec3_scale(vec3_dot(facing, a->at) / vec3_dot(facing, facing), facing);
    if (vec3_dot(at, at) < best->square)
        *best = (Span){3, {a, b, c}, {of_a / total, of_b / total, of_c / total}, at, vec3_dot(at, at)};
}

/* False if it holds the origin. */
static bool try_tetrahedron(Span *best, const Difference c[4]) {
    bool is_outside = false;
    for (int i = 0; i < 4; i++) {
        Vec3 base = c[(i + 1) % 4].at, facing = vec3_area(base, c[(i + 2) % 4].at, c[(i + 3) % 4].at);
        /* The origin's weight for corner i. In a flat tetrahedron it is noise, or not a number. */
        double weight = -vec3_dot(facing, base) / vec3_dot(facing, vec3_sub(c[i].at, base));
        if (weight > 0 && weight <= 1)
            continue;
        try_triangle(best, &c[i == 0 ? 3 : 0], &c[i == 1 ? 3 : 1], &c[i == 2 ? 3 : 2]);
        is_outside = true;
    }
    return is_outside;
}

static inline Vec3 point_on_a(const Span *span) {
    const Difference *const *c = span->corners;
    if (span->count < 3)
        return span->count == 1
                   ? c[0]->on_a
                   : vec3_add_scaled(c[0]->on_a, span->weights[1], vec3_sub(c[1]->on_a, c[0]->on_a));
    return vec3_add_scaled(
        vec3_add_scaled(vec3_scale(span->weights[0], c[0]->on_a), span->weights[1], c[1]->on_a),
        span->weights[2], c[2]->on_a);
}

Difference simplex_nearest(Simplex *simplex) {
    Difference *c = simplex->corners;
    Span best = {1, {c}, .at = c->at, .square = INFINITY};
    if (simplex->count == 2)
        try_segment(&best, &c[0], &c[1]);
    else if (simplex->count == 3)
        try_triangle(&best, &c[0], &c[1], &c[2]);
    else if (simplex->count == 4 && !try_tetrahedron(&best, c))
        return (Difference){{0, 0, 0}, c[0].on_a};
    Difference nearest = {best.at, point_on_a(&best)};
    /* No corner is taken from a place before its own. */
    for (int i = 0; i < best.count; i++)
        if (best.corners[i] != &c[i])
            c[i] = *best.corners[i];
    simplex->count = best.count;
    return nearest;
}
