/* The distance algorithm of Gilbert, Johnson and Keerthi. */
#include "collision/curved_pair.h"
#include "collision/simplex.h"

/* In sizes. Nearer than this, the direction of the nearest point is lost in rounding. */
#define CORES_TOUCH 1e-7
/* The square of a sine, below which rounding hides where two lines are nearest. */
#define PARALLEL 1e-6

enum { MOST_STEPS = 64 };

void probe_distance(Probe *probe, Vec3 guess) {
    Simplex simplex = {1, {probe_along(probe, guess)}};
    double distance = INFINITY;
    for (int step = 0; step < MOST_STEPS && probe->best.gap < probe->reach; step++) {
        Difference nearest = simplex_nearest(&simplex);
        double length = vec3_length(nearest.at);
        probe->at_most = lesser(length, probe->at_most);
        if (length <= CORES_TOUCH * probe->size || simplex.count == 4) {
            probe_depth(probe, simplex);
            return;
        }
        if (length >= distance)
            return;
        distance = length;
        probe->best.point = nearest.on_a;
        simplex.corners[simplex.count++] = probe_along(probe, vec3_scale(1 / length, nearest.at));
        if (distance - probe->best.gap <= PRECISION * probe->size)
            return;
    }
}

/* False if the cores touch. */
static bool probe_take(Probe *probe, Difference nearest) {
    double distance = vec3_length(nearest.at);
    if (distance <= CORES_TOUCH * probe->size)
        return false;
    probe->best = (Separation){vec3_scale(1 / distance, nearest.at), distance, nearest.on_a};
    return true;
}

/* A sphere against a sphere, a capsule or a triangle needs no search, because a - b is itself a simplex. */
static bool probe_simplex(Probe *probe) {
    const Convex *a = probe->a, *b = probe->b;
    Simplex simplex;
    simplex.count = a->count * b->count;
    if (simplex.count < 1 || simplex.count > 3)
        return false;
    for (int i = 0; i < simplex.count; i++)
        simplex.corners[i] =
            (Difference){vec3_sub(a->points[i % a->count], b->points[i % b->count]), a->points[i % a->count]};
    return probe_take(probe, simplex_nearest(&simplex));
}

/* Nor do two capsules. From where their lines are nearest, each in turn takes its point nearest to the
 * other's. */
static bool probe_segments(Probe *probe) {
    if (probe->a->count != 2 || probe->b->count != 2)
        return false;
    const Vec3 *a = probe->a->points, *b = probe->b->points;
    Vec3 along_a = vec3_sub(a[1], a[0]), along_b = vec3_sub(b[1], b[0]), apart = vec3_sub(a[0], b[0]);
    double square_a = vec3_dot(along_a, along_a), square_b = vec3_dot(along_b, along_b),
           mixed = vec3_dot(along_a, along_b), apart_a = vec3_dot(apart, along_a),
           apart_b = vec3_dot(apart, along_b), skew = square_a * square_b - mixed * mixed;
    if (!(skew > PARALLEL * square_a * square_b))
        return false;
    double on_line = clamp((mixed * apart_b - square_b * apart_a) / skew, 0, 1),
           on_b = clamp((apart_b + on_line * mixed) / square_b, 0, 1),
           on_a = clamp((on_b * mixed - apart_a) / square_a, 0, 1);
    Difference nearest = {vec3_add_scaled(vec3_add_scaled(apart, on_a, along_a), -on_b, along_b),
                          vec3_add_scaled(a[0], on_a, along_a)};
    /* Between cores that all but cross, its direction is too rough. */
    return vec3_dot(nearest.at, nearest.at) > PARALLEL * (square_a + square_b) && probe_take(probe, nearest);
}

Separation convex_separation(const Convex *a, const Convex *b, Vec3 guess, double reach, double size) {
    double round = a->round + b->round;
    Probe probe = {a, b, reach + round, size, {guess, -INFINITY, a->centre}, INFINITY};
    if (!probe_simplex(&probe) && !probe_segments(&probe) && !probe_curved(&probe, guess))
        probe_distance(&probe, guess);
    Separation best = probe.best;
    return (Separation){best.normal,
                        best.gap >= probe.reach ? greater(best.gap - round, reach) : best.gap - round,
                        vec3_add_scaled(best.point, -a->round, best.normal)};
}
