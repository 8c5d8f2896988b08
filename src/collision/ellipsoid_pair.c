#include "collision/ellipsoid_pair.h"

/* A step that is tried again at half its length counts again. */
enum { MOST_STEPS = 24 };

/* An ellipsoid reaches the root of n . form n along a unit normal n. A sphere's core has a form of zero. */
typedef struct Oval {
    Mat3 form;
    double sharpest; /* its least radius of curvature */
} Oval;

static void oval_load(Oval *oval, const Convex *convex) {
    if (convex->count == 1) {
        *oval = (Oval){0};
        return;
    }
    Vec3 radii = vec3_scale(convex->solid.scale, convex->solid.shape->size);
    double shortest = -vec3_largest(vec3_negated(radii));
    oval->form = mat3_turned(convex->solid.rotation, mat3_diagonal(vec3_times(radii, radii)));
    oval->sharpest = shortest * shortest / vec3_largest(radii);
}

/* The two, seen along one normal. */
typedef struct Aspect {
    Vec3 normal;
    Vec3 arm[2];       /* from each centre to its farthest point along the normal */
    double inverse[2]; /* of how far that is, or 0 */
    Vec3 apart;        /* a's nearest point, from b's */
    double gap;
} Aspect;

static inline void aspect_along(Aspect *aspect, const Oval ovals[2], Vec3 centres_apart, Vec3 normal) {
    aspect->normal = normal;
    for (int side = 0; side < 2; side++) {
        Vec3 image = mat3_times(&ovals[side].form, normal);
        double square = vec3_dot(normal, image);
        aspect->inverse[side] = square > 0 ? 1 / sqrt(square) : 0;
        aspect->arm[side] = vec3_scale(aspect->inverse[side], image);
    }
    aspect->apart = vec3_sub(centres_apart, vec3_add(aspect->arm[0], aspect->arm[1]));
    aspect->gap = vec3_dot(aspect->apart, normal);
}

/* How far the nearest points slide along `first`, as the normal tilts along `second`. */
static inline double slide(const Aspect *aspect, const Oval ovals[2], Vec3 first, Vec3 second) {
    double sum = 0;
    for (int side = 0; side < 2; side++)
        sum += aspect->inverse[side] *
               (vec3_dot(first, mat3_times(&ovals[side].form, second)) -
                vec3_dot(first, aspect->arm[side]) * vec3_dot(second, aspect->arm[side]));
    return sum;
}

/* The tilt of the normal that would line the points up. A poor normal shows an overlap that is not there, so
   no more of one counts than leaves the step uphill. */
static Vec3 newton_tilt(const Aspect *aspect, const Oval ovals[2], double deepest) {
    Vec3 first, second;
    vec3_tangents(aspect->normal, &first, &second);
    double gap = greater(aspect->gap, -deepest), along_first = slide(aspect, ovals, first, first) + gap,
           along_second = slide(aspect, ovals, second, second) + gap,
           mixed = slide(aspect, ovals, first, second);
    double x = vec3_dot(first, aspect->apart), y = vec3_dot(second, aspect->apart);
    return vec3_scale(1 / (along_first * along_second - mixed * mixed),
                      vec3_add_scaled(vec3_scale(along_second * x - mixed * y, first),
                                      along_first * y - mixed * x, second));
}

static bool are_ovals(const Convex *a, const Convex *b) {
    int ellipsoids = convex_is(a, SHAPE_ELLIPSOID) + convex_is(b, SHAPE_ELLIPSOID);
    return ellipsoids == 2 || (ellipsoids == 1 && (a->count == 1 || b->count == 1));
}

static bool is_lined_up(const Aspect *aspect, double precision) {
    Vec3 aside = vec3_across(aspect->apart, aspect->normal);
    return vec3_dot(aside, aside) <= precision * precision;
}

/* A ball of the two sharpest radii together rolls freely inside a - b (Blaschke's theorem). So an overlap
   that is lined up, and shallower than that, is the shallowest. */
bool probe_ellipsoids(Probe *probe, Vec3 guess) {
    if (!are_ovals(probe->a, probe->b))
        return false;
    Oval ovals[2];
    oval_load(&ovals[0], probe->a);
    oval_load(&ovals[1], probe->b);
    double deepest = (ovals[0].sharpest + ovals[1].sharpest) / 2, precision = PRECISION * probe->size;
    Vec3 centres_apart = vec3_sub(probe->a->centre, probe->b->centre), tilt = {0};
    Aspect best, trial;
    aspect_along(&best, ovals, centres_apart, guess);
    bool has_gained = true;
    for (int step = 0; best.gap < probe->reach && !is_lined_up(&best, precision); step++) {
        if (step == MOST_STEPS)
            return false;
        tilt = has_gained ? newton_tilt(&best, ovals, deepest) : vec3_scale(0.5, tilt);
        aspect_along(&trial, ovals, centres_apart, vec3_direction(vec3_add(best.normal, tilt), best.normal));
        has_gained = trial.gap > best.gap - precision;
        if (has_gained)
            best = trial;
    }
    if (!(best.gap > -deepest || best.gap >= probe->reach))
        return false;
    probe->best = (Separation){best.normal, best.gap, vec3_sub(probe->a->centre, best.arm[0])};
    return true;
}
