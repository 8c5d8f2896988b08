/* Newton's method for ellipsoids, against GJK and EPA: needles, flakes and spheres, apart and deep in each
   other. */
#include "check.h"
#include "collision/ellipsoid_pair.h"
#include "draw.h"

enum { POSES = 400 };

static Convex piece_of(const Shape *shape, Vec3 position, Quat orientation, double scale) {
    Convex piece;
    convex_of_piece(&piece, &(Placed){shape, mat3_of_quat(orientation), position, .scale = scale}, 0);
    return piece;
}

static Probe probe_of(const Convex *a, const Convex *b, Vec3 guess) {
    return (Probe){a, b, INFINITY, 1, {guess, -INFINITY, a->centre}, INFINITY};
}

/* Returns whether Newton's method gave an answer. `slow` gets that of the search. */
static bool check_pose(const Convex *a, const Convex *b, Separation *slow) {
    Vec3 guess = vec3_direction(vec3_sub(a->centre, b->centre), vec3_axis(2));
    Probe newton = probe_of(a, b, guess), searched = newton;
    probe_distance(&searched, guess);
    *slow = searched.best;
    if (!probe_ellipsoids(&newton, guess))
        return false;
    Separation found = newton.best;
    /* No normal has a gap above the distance, so only the search can fall short. */
    CHECK(found.gap > slow->gap - 1e-12);
    CHECK_NEAR(found.gap, convex_gap_along(a, b, found.normal) + a->round + b->round, 1e-12);
    Vec3 on_b = vec3_add_scaled(found.point, -found.gap, found.normal);
    CHECK_NEAR(vec3_length(vec3_sub(found.point, convex_core_support(a, vec3_negated(found.normal)))), 0,
               1e-9);
    CHECK_NEAR(vec3_length(vec3_sub(on_b, convex_core_support(b, found.normal))), 0, 1e-9);
    return true;
}

/* Returns at how many of the poses in touch it did. */
static int check_pair(Random *random, const Shape *first, const Shape *second) {
    int answered = 0;
    for (int pose = 0; pose < POSES; pose++) {
        bool aligned = pose % 4 == 0;
        Quat turn = aligned ? QUAT_IDENTITY : draw_orientation(random);
        Vec3 position = aligned ? vec3_scale(random_between(random, 0, 2), vec3_axis(pose % 3))
                                : draw_vector(random, 1.5);
        Convex a = piece_of(first, position, turn, 0.7),
               b = piece_of(second, vec3_all(0), aligned ? QUAT_IDENTITY : draw_orientation(random), 1.2);
        Separation slow;
        check_pose(&a, &b, &slow);
        a = piece_of(first, vec3_add_scaled(position, a.round + b.round - slow.gap - 1e-4, slow.normal), turn,
                     0.7);
        answered += check_pose(&a, &b, &slow);
    }
    return answered;
}

int main(void) {
    Random random = {1, 0};
    const Shape shapes[] = {{.type = SHAPE_ELLIPSOID, .size = {1, 0.7, 0.5}},
                            {.type = SHAPE_ELLIPSOID, .size = {1, 1, 1}},
                            {.type = SHAPE_ELLIPSOID, .size = {1, 0.1, 0.1}},
                            {.type = SHAPE_ELLIPSOID, .size = {1, 0.8, 0.05}},
                            {.type = SHAPE_SPHERE, .radius = 0.3}};
    enum { SHAPES = COUNT_OF(shapes), PAIRS = SHAPES * SHAPES - 1 };
    int answered = 0;
    for (int i = 0; i < PAIRS; i++)
        answered += check_pair(&random, &shapes[i / SHAPES], &shapes[i % SHAPES]);
    CHECK(answered > 0.95 * PAIRS * POSES);
    CHECK(check_pair(&random, shapes, shapes) == POSES);
    return check_status();
}
