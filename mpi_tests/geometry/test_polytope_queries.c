/* The shortcuts for fine hulls, against trying every vertex and face. */
#include "base/angle.h"
#include "check.h"
#include "draw.h"
#include "geometry/fronts.h"

enum { POINTS = 1200, TRIALS = 4000 };

static Polytope pebble(Random *random, size_t count, Vec3 radii, Vec3 centre, Arena *arena) {
    Vec3 points[POINTS];
    for (size_t i = 0; i < count; i++)
        points[i] = vec3_add(centre, vec3_times(radii, vec3_direction(draw_vector(random, 1), vec3_axis(0))));
    return polytope_of_points(points, count, arena);
}

static Polytope drum(Arena *arena) {
    enum { SIDES = 256 };
    Vec3 points[2 * SIDES];
    for (int i = 0; i < SIDES; i++) {
        points[i] = angle_direction((double)i / SIDES);
        points[SIDES + i] = vec3_add(points[i], vec3_axis(2));
    }
    return polytope_of_points(points, COUNT_OF(points), arena);
}

/* Vertices tie along a face's normal, and cells meet at round slopes. */
static Vec3 draw_direction(Random *random, const Polytope *polytope, int trial) {
    Vec3 any = draw_vector(random, 4);
    if (trial % 3 == 0)
        return polytope->faces.at[(size_t)trial % polytope->faces.count].normal;
    return trial % 3 == 1 ? any : (Vec3){rint(any.x), rint(any.y), any.z < 0 ? floor(any.z) : 4};
}

static void check_tops(Random *random, const Polytope *polytope) {
    const SupportMap *map = &polytope->support;
    CHECK(map->side > 0);
    for (int trial = 0; trial < TRIALS; trial++) {
        Vec3 direction = draw_direction(random, polytope, trial);
        CHECK(polytope_top(polytope, direction) ==
              farthest_point(polytope->vertices.at, polytope->vertices.count, direction));
    }
    CHECK((size_t)polytope_top(polytope, vec3_all(0)) < polytope->vertices.count);
    CHECK((size_t)polytope_top(polytope, vec3_all(NAN)) < polytope->vertices.count);
}

/* Returns whether the view was found gentle. */
static bool check_view(const Polytope *polytope, const Viewpoint *view) {
    const double cosine = 0.1;
    int *listings = memory_zeroed(polytope->faces.count, sizeof *listings);
    Fronts fronts;
    for (size_t next = 0; next < polytope->faces.count;) {
        next = polytope_fronts(polytope, view, next, &fronts);
        for (int i = 0; i < fronts.count; i++)
            listings[fronts.faces[i]]++;
    }
    bool is_gentle = fronts_are_gentle(polytope, view, cosine);
    for (size_t i = 0; i < polytope->faces.count; i++) {
        const Face *face = &polytope->faces.at[i];
        bool is_front = vec3_dot(face->normal, view->point) - face->level >= -view->slack;
        CHECK(listings[i] == is_front);
        CHECK(!(is_gentle && is_front && vec3_dot(face->normal, view->outward) < cosine));
    }
    free(listings);
    return is_gentle;
}

static int check_fronts(Random *random, const Polytope *polytope) {
    int gentle = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        Vec3 outward = vec3_direction(draw_direction(random, polytope, trial), vec3_axis(2));
        double gap = ldexp(random_between(random, 0, 1), -(int)random_between(random, 0, 14)),
               slack = ldexp(1, -(int)random_between(random, 4, 14));
        Vec3 point = vec3_add_scaled(polytope->vertices.at[polytope_top(polytope, outward)], gap, outward);
        gentle += check_view(polytope, &(Viewpoint){point, outward, slack});
    }
    return gentle;
}

int main(void) {
    Arena arena = {0};
    Random random = {1, 0};
    const Polytope polytopes[] = {pebble(&random, POINTS, (Vec3){1, 0.9, 0.8}, vec3_all(0), &arena),
                                  pebble(&random, 300, (Vec3){1, 0.3, 0.02}, vec3_all(0), &arena),
                                  pebble(&random, 50, vec3_all(1), (Vec3){1e3, 0, -2e3}, &arena),
                                  drum(&arena)};
    int gentle = 0;
    for (size_t i = 0; i < COUNT_OF(polytopes); i++) {
        check_tops(&random, &polytopes[i]);
        gentle += check_fronts(&random, &polytopes[i]);
    }
    CHECK(gentle > TRIALS);
    arena_free(&arena);
    return check_status();
}
