/* The distance algorithm of Gilbert, Johnson and Keerthi. */
#include "collision/ellipsoid_pair.h"
#include "collision/simplex.h"

/* In sizes. Nearer than this, the direction of the nearest point is lost in rounding. */
#define CORES_TOUCH 1e-7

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
    Difference nearest = simplex_nearest(&simplex);
    double distance = vec3_length(nearest.at);
    if (distance <= CORES_TOUCH * probe->size)
        return false;
    probe->best = (Separation){vec3_scale(1 / distance, nearest.at), distance, nearest.on_a};
    return true;
}

Separation convex_separation(const Convex *a, const Convex *b, Vec3 guess, double reach, double size) {
    double round = a->round + b->round;
    Probe probe = {a, b, reach + round, size, {guess, -INFINITY, a->centre}, INFINITY};
    if (!probe_simplex(&probe) && !probe_ellipsoids(&probe, guess))
        probe_distance(&probe, guess);
    Separation best = probe.best;
    return (Separation){best.normal,
                        best.gap >= probe.reach ? greater(best.gap - round, reach) : best.gap - round,
                        vec3_add_scaled(best.point, -a->round, best.normal)};
}
