/* Newton's method and the closed form for capsules, against GJK and EPA: needles, flakes, coins and rods, on
   each other and on flat pieces, apart and deep in each other, at random poses and at nearly aligned ones. */
#include "check.h"
#include "collision/curved_pair.h"
#include "collision/patch.h"
#include "draw.h"
#include "samples.h"

enum { POSES = 300 };

/* A mesh stands for its first triangle. */
static Convex piece_of(const Shape *shape, Vec3 position, Quat orientation, double scale) {
    Convex piece;
    convex_of_piece(&piece, &(Placed){shape, mat3_of_quat(orientation), position, .scale = scale}, 0);
    return piece;
}

static Probe probe_of(const Convex *a, const Convex *b, Vec3 guess) {
    return (Probe){a, b, INFINITY, 1, {guess, -INFINITY, a->centre}, INFINITY};
}

static double distance_to_core(Vec3 point, const Convex *piece) {
    Convex dot = {.count = 1, .points = {point}, .centre = point};
    Probe probe = probe_of(&dot, piece, vec3_axis(2));
    probe_distance(&probe, vec3_axis(2));
    return probe.best.gap;
}

static void check_found(const Convex *a, const Convex *b, Separation found, Separation searched) {
    /* No normal has a gap above the distance, so only the search can fall short. */
    CHECK(found.gap > searched.gap - 1e-9);
    CHECK_NEAR(found.gap, convex_gap_along(a, b, found.normal) + a->round + b->round, 1e-11);
    CHECK(distance_to_core(found.point, a) < 1e-6);
    CHECK(distance_to_core(vec3_add_scaled(found.point, -found.gap, found.normal), b) < 1e-6);
}

/* Returns whether Newton's method gave an answer. `slow` gets that of the search. */
static bool check_pose(const Convex *a, const Convex *b, Separation *slow) {
    Vec3 guess = vec3_direction(vec3_sub(a->centre, b->centre), vec3_axis(2));
    Probe newton = probe_of(a, b, guess), searched = newton;
    probe_distance(&searched, guess);
    *slow = searched.best;
    bool is_answered = probe_curved(&newton, guess);
    if (is_answered)
        check_found(a, b, newton.best, *slow);
    if (a->count == 2 && b->count == 2) {
        Separation closed = convex_separation(a, b, guess, INFINITY, 1);
        check_found(a, b,
                    (Separation){closed.normal, closed.gap + a->round + b->round,
                                 vec3_add_scaled(closed.point, a->round, closed.normal)},
                    *slow);
    }
    return is_answered;
}

/* Half are at random. The others are quarter turns, exactly or off by anything from 1e-12 to 0.1. */
static Quat draw_turn(Random *random, int pose) {
    if (pose % 2)
        return draw_orientation(random);
    Vec3 quarters = vec3_scale(PI / 2 * floor(random_between(random, 0, 3)),
                               vec3_axis((int)random_between(random, 0, 3))),
         off = draw_vector(random, pose % 8 ? pow(10, random_between(random, -12, -1)) : 0);
    return quat_multiply(quat_from_turn(off), quat_from_turn(quarters));
}

/* Returns the share of the random poses in touch at which it did. */
static double check_pair(Random *random, const Shape *first, const Shape *second, int poses) {
    const double overlaps[] = {1e-4, 0, -0.01, 0.003, 0.03};
    int answered = 0, asked = 0;
    for (int pose = 0; pose < poses; pose++) {
        Quat turn = draw_turn(random, pose);
        Vec3 position = pose % 6 ? draw_vector(random, 1.5)
                                 : vec3_scale(random_between(random, 0, 2), vec3_axis(pose / 6 % 3));
        Convex a = piece_of(first, position, turn, 0.7),
               b = piece_of(second, vec3_all(0), draw_turn(random, pose), 1.2);
        Separation slow;
        check_pose(&a, &b, &slow);
        double overlap = overlaps[(size_t)pose % COUNT_OF(overlaps)];
        a = piece_of(first, vec3_add_scaled(position, a.round + b.round - slow.gap - overlap, slow.normal),
                     turn, 0.7);
        bool is_answered = check_pose(&a, &b, &slow), counts = pose % 2 && overlap <= 1e-4;
        asked += counts;
        answered += counts && is_answered;
    }
    return (double)answered / asked;
}

/* A rod lies on a longer one, askew. Its ends can fall until they are as far from the other's axis as its
 * middle is. */
static void check_ends_of_rods(ShapeType type) {
    const double skew = 0.1, aside = sin(skew);
    Shape rod = {.type = type, .radius = 0.25, .height = 2};
    Convex a = piece_of(&rod, (Vec3){0.75, 0, 0}, quat_from_turn((Vec3){skew, 0, 0}), 1),
           b = piece_of(&rod, vec3_all(0), QUAT_IDENTITY, 2);
    Touches touches = {0};
    patch_add(&(Harvest){&touches, 0.1, 1}, &a, &b, convex_separation(&a, &b, vec3_axis(0), 0.1, 1));
    CHECK(touches.count == 3);
    for (size_t i = 0; i < touches.count; i++) {
        const Touch *touch = &touches.at[i];
        CHECK_NEAR(touch->gap, fabs(touch->point.z) > 0.9 ? 0.75 - sqrt(0.75 * 0.75 - aside * aside) : 0,
                   5e-5);
        CHECK_NEAR(touch->normal.x, 1, 1e-12);
    }
    array_free(&touches);
}

/* More poses can be asked for on the command line. */
int main(int count, char **words) {
    int poses = count > 1 ? (int)strtol(words[1], NULL, 10) : POSES;
    Random random = {1, 0};
    Arena arena = {0};
    const Shape shapes[] = {{.type = SHAPE_ELLIPSOID, .size = {1, 0.7, 0.5}},
                            {.type = SHAPE_ELLIPSOID, .size = {1, 1, 1}},
                            {.type = SHAPE_ELLIPSOID, .size = {1, 0.1, 0.1}},
                            {.type = SHAPE_ELLIPSOID, .size = {1, 0.8, 0.05}},
                            {.type = SHAPE_CYLINDER, .radius = 0.5, .height = 1},
                            {.type = SHAPE_CYLINDER, .radius = 1, .height = 0.05},
                            {.type = SHAPE_CYLINDER, .radius = 0.05, .height = 2},
                            sample_shape(SHAPE_SPHERE, &arena),
                            sample_shape(SHAPE_CAPSULE, &arena),
                            sample_shape(SHAPE_BOX, &arena),
                            sample_shape(SHAPE_HULL, &arena),
                            sample_shape(SHAPE_MESH, &arena)};
    enum { STOUT = 4, CURVED = 7, SHAPES = COUNT_OF(shapes) };
    for (int i = 0; i < SHAPES * SHAPES; i++) {
        int first = i / SHAPES, second = i % SHAPES;
        double answered = check_pair(&random, &shapes[first], &shapes[second], poses);
        /* A corner that is pushed into a rim has several ways out. */
        CHECK(first < CURVED || second < CURVED ? answered > 0.7 : answered == 0);
    }
    CHECK(check_pair(&random, shapes, shapes, poses) == 1);
    CHECK(check_pair(&random, &shapes[STOUT], &shapes[STOUT], poses) > 0.97);
    check_ends_of_rods(SHAPE_CYLINDER);
    check_ends_of_rods(SHAPE_CAPSULE);
    arena_free(&arena);
    return check_status();
}
