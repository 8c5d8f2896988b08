/* Polytopes that tumble about each other, and come to rest on edges and faces. What is kept of a pair must
   change no bit of its separation, and that must be the one that GJK and EPA find. */
#include "check.h"
#include "collision/closest_memo.h"
#include "draw.h"
#include "samples.h"

enum { SHAPES = 10, STEPS = 40, FINE = 1500 };

/* The places of the shapes that have merged faces, or may. */
enum { FINE_STONE = 7, DENTED = 8 };

static Shape hull_of(const Vec3 *points, size_t count, Arena *arena) {
    Shape hull = {.type = SHAPE_HULL, .polytope = polytope_of_points(points, count, arena)};
    shape_prepare(&hull, arena);
    return hull;
}

static Shape stone(Random *random, size_t count, Vec3 radii, Arena *arena) {
    Vec3 points[FINE];
    for (size_t i = 0; i < count; i++)
        points[i] = vec3_times(radii, vec3_direction(draw_vector(random, 1), vec3_axis(0)));
    return hull_of(points, count, arena);
}

/* Some of its faces are merged with a sliver that is not quite in their plane. */
static Shape dented(Random *random, Arena *arena) {
    enum { CORNERS = 60, WARPED = 4 };
    Polytope plain = stone(random, CORNERS, vec3_all(1), arena).polytope;
    Vec3 points[CORNERS + WARPED];
    memcpy(points, plain.vertices.at, CORNERS * sizeof *points);
    for (size_t i = 0; i < WARPED; i++) {
        const Spoke *edge = &plain.spokes.at[80 * i];
        Vec3 middle = vec3_scale(0.5, vec3_add(points[edge->from], points[edge->to]));
        points[CORNERS + i] = vec3_add_scaled(vec3_add_scaled(middle, -0.01, edge->inward), 1e-8,
                                              plain.faces.at[edge->face].normal);
    }
    Shape hull = hull_of(points, COUNT_OF(points), arena);
    CHECK(hull.polytope.exact_vertices < hull.polytope.vertices.count);
    return hull;
}

static Shape prism(Arena *arena) {
    Vec3 points[] = {{1, 0, 0}, {0.5, 0.75, 0}, {-0.5, 0.75, 0}, {-1, 0, 0}, {0, -0.75, 0}, [9] = {0, 0, 0}};
    for (int i = 0; i < 5; i++)
        points[5 + i] = vec3_add(points[i], vec3_axis(2));
    return hull_of(points, COUNT_OF(points), arena);
}

static Shape slab(Arena *arena) {
    Shape box = {.type = SHAPE_BOX, .size = {10000, 30, 0.1}};
    shape_prepare(&box, arena);
    return box;
}

typedef struct Couple {
    const Shape *shapes[2];
    Pose poses[2];
    double scales[2];
    Closest kept;
} Couple;

static bool have_same_bits(Separation one, Separation other) {
    return hash_words(0, &one, sizeof one / sizeof(double)) ==
           hash_words(0, &other, sizeof other / sizeof(double));
}

static Closest any_features(Random *random) {
    Closest any;
    for (int side = 0; side < 2; side++) {
        any.index[side] = (uint16_t)random_between(random, 0, 30);
        any.kind[side] = (uint8_t)random_between(random, 0.8, 4.2);
    }
    return any;
}

static Convex piece_of(const Couple *couple, int side) {
    Convex piece;
    convex_of_piece(&piece,
                    &(Placed){.shape = couple->shapes[side],
                              .rotation = mat3_of_quat(couple->poses[side].orientation),
                              .position = couple->poses[side].position,
                              .scale = couple->scales[side]},
                    0);
    return piece;
}

/* Of all the poses, and of those at which features gave the answer, so that it is not the search's to the
 * bit. */
static long poses_checked, poses_with_features;

static Separation check_pose(Couple *couple, Random *random) {
    Convex a = piece_of(couple, 0), b = piece_of(couple, 1);
    Vec3 guess = vec3_direction(vec3_sub(a.centre, b.centre), vec3_axis(2));
    Closest any = any_features(random);
    Separation fresh = closest_separation(&a, &b, guess, 1, &(Closest){0}),
               searched = convex_separation(&a, &b, guess, INFINITY, 1);
    CHECK(have_same_bits(fresh, closest_separation(&a, &b, guess, 1, &couple->kept)));
    CHECK(have_same_bits(fresh, closest_separation(&a, &b, guess, 1, &any)));
    /* No normal has a gap above the distance, so only a search that has stalled can fall short. */
    CHECK(fresh.gap > searched.gap - 2e-10);
    CHECK(fabs(fresh.gap - convex_gap_along(&a, &b, fresh.normal)) < 2e-10);
    poses_checked++;
    poses_with_features += !have_same_bits(fresh, searched);
    return fresh;
}

/* Of either sign, and spread evenly over the orders of magnitude from `largest` down to rounding. */
static double draw_small(Random *random, double largest) {
    return ldexp(random_between(random, -largest, largest), -(int)random_between(random, 0, 40));
}

/* Turns a until the face or the edge with which it leans on b is parallel to the plane between them. */
static void lay_flat(Couple *couple, Vec3 normal, bool on_face) {
    const Polytope *polytope = &couple->shapes[0]->polytope;
    Quat *orientation = &couple->poses[0].orientation;
    Vec3 down = quat_unrotate(*orientation, vec3_negated(normal));
    Lean lean = polytope_lean(polytope, down);
    Vec3 own = on_face ? polytope->faces.at[lean.side->face].normal
                       : vec3_direction(vec3_across(down, lean.edge->along), down),
         axis = vec3_cross(own, down);
    *orientation =
        quat_multiply(*orientation, quat_normalised((Quat){1 + vec3_dot(own, down), axis.x, axis.y, axis.z}));
}

static void check_path(Couple *couple, Random *random, bool aligned) {
    for (int side = 0; side < 2; side++) {
        couple->poses[side] =
            (Pose){draw_vector(random, 1.5), aligned ? QUAT_IDENTITY : draw_orientation(random)};
        if (aligned && random_uniform(random) < 0.5)
            couple->poses[side].position = vec3_scale(side, vec3_axis((int)random_between(random, 0, 3)));
        couple->scales[side] = aligned ? 1 : random_between(random, 0.7, 1.4);
    }
    Pose *moved = &couple->poses[0];
    for (int step = 0; step < STEPS; step++) {
        Separation now = check_pose(couple, random);
        moved->position = vec3_add_scaled(moved->position, draw_small(random, 0.5) - now.gap, now.normal);
        now = check_pose(couple, random);
        if (step % 4 > 1)
            lay_flat(couple, now.normal, step % 2);
        moved->position = vec3_add(moved->position, draw_vector(random, draw_small(random, 1)));
        moved->orientation = quat_normalised(
            quat_multiply(quat_from_turn(draw_vector(random, draw_small(random, 1))), moved->orientation));
    }
}

static void check_memo_keeps_pairs(void) {
    enum { PAIRS = 5000 };
    ClosestMemo memo = {.pairs_expected = PAIRS};
    int found = 0;
    for (int i = 0; i < PAIRS; i++)
        closest_memo_entry(closest_memo_place(&memo, i / 6, i / 6 + i % 6))->index[0] = (uint16_t)(i + 1);
    for (int i = PAIRS; i-- > 0;)
        found += closest_memo_entry(closest_memo_place(&memo, i / 6, i / 6 + i % 6))->index[0] == i + 1;
    CHECK(found > 0.95 * PAIRS);
    free(memo.at);
}

static void check_warped_face_has_no_features(Arena *arena) {
    Polytope cube = polytope_of_box(vec3_all(1), arena);
    CHECK(cube.exact_vertices == 8 && polytope_of_points(cube.vertices.at, 8, arena).exact_vertices == 8);
    cube.vertices.at[0].z += 1e-7;
    Polytope warped = polytope_of_points(cube.vertices.at, 8, arena);
    CHECK(warped.faces.count == 6 && warped.exact_vertices == 4);
}

/* More paths can be asked for on the command line. */
int main(int count, char **words) {
    int paths = count > 1 ? (int)strtol(words[1], NULL, 10) : 20;
    Arena arena = {0};
    Random random = {1, 0};
    Shape shapes[SHAPES] = {sample_shape(SHAPE_BOX, &arena),
                            sample_shape(SHAPE_HULL, &arena),
                            prism(&arena),
                            stone(&random, 4, vec3_all(1), &arena),
                            stone(&random, 12, vec3_all(1), &arena),
                            stone(&random, 20, (Vec3){1, 0.5, 0.02}, &arena),
                            stone(&random, 128, vec3_all(1), &arena),
                            [FINE_STONE] = stone(&random, FINE, (Vec3){1, 0.9, 0.7}, &arena),
                            [DENTED] = dented(&random, &arena),
                            slab(&arena)};
    Couple couple = {0};
    for (int i = 0; i < (SHAPES - 1) * SHAPES; i++) {
        couple.shapes[0] = &shapes[i / SHAPES];
        couple.shapes[1] = &shapes[i % SHAPES];
        const Polytope *second = &couple.shapes[1]->polytope;
        CHECK(shape_has_features(couple.shapes[1]));
        CHECK(second->exact_vertices == second->vertices.count || i % SHAPES == FINE_STONE ||
              i % SHAPES == DENTED);
        for (int path = 0; path < paths; path++)
            check_path(&couple, &random, path % 4 == 0);
    }
    CHECK(2 * poses_with_features > poses_checked);
    check_memo_keeps_pairs();
    check_warped_face_has_no_features(&arena);
    arena_free(&arena);
    return check_status();
}
