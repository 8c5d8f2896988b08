#include "check.h"
#include "collision/sieve.h"
#include "collision/sphere_pair.h"
#include "draw.h"

enum { BOXES = 600 };

static void count_pairs(void *context, int32_t index, const int32_t *others, size_t count) {
    unsigned char *seen = context;
    for (size_t i = 0; i < count; i++) {
        seen[index * BOXES + others[i]]++;
        seen[others[i] * BOXES + index]++;
    }
}

/* It may list boxes that only come near, but few of them, where the bins are finer than the boxes. */
static void the_sieve_lists_all_overlaps_in_order(const BoxedItem *items, bool bins_are_fine) {
    Couples found = {0};
    Sieve sieve = {0};
    sieve_fill(&sieve, items, BOXES, BOXES / 2);
    for (size_t i = 0; i < BOXES / 2; i++)
        sieve_sift(&sieve, i, i % 2 * i);
    sieve_take(&sieve, &found);
    size_t next = 0, overlapping = 0;
    for (int32_t i = 0; i < BOXES / 2; i++) {
        for (int32_t other = i % 2 * i; other < BOXES; other++) {
            bool is_listed = next < found.count && found.at[next].item == i && found.at[next].other == other,
                 overlaps = bounds_overlap(&items[i].bounds, &items[other].bounds);
            CHECK(is_listed || !overlaps);
            next += is_listed;
            overlapping += overlaps;
        }
    }
    CHECK(next == found.count);
    CHECK(!bins_are_fine || found.count < 2 * overlapping);
    array_free(&found);
    sieve_free(&sieve);
}

static void broad_phase_finds_each_overlap_once(uint64_t seed, double size_ratio, double spread) {
    Random random = {seed, 0};
    Bounds boxes[BOXES];
    BroadPhase phase = {0};
    for (int32_t i = 0; i < BOXES; i++) {
        double size = pow(size_ratio, pow(random_uniform(&random), 4));
        Vec3 centre = draw_vector(&random, spread);
        boxes[i] = bounds_around(
            centre, vec3_scale(size, vec3_add(vec3_all(0.5), vec3_abs(draw_vector(&random, 0.5)))));
        *array_push(&phase.items) = (BoxedItem){boxes[i], i};
    }
    the_sieve_lists_all_overlaps_in_order(phase.items.at, size_ratio == 1);
    unsigned char *seen = memory_zeroed(BOXES, BOXES);
    broad_phase_run(&phase, count_pairs, seen);
    for (int i = 0; i < BOXES; i++)
        for (int j = 0; j < BOXES; j++)
            CHECK(seen[i * BOXES + j] == (i != j && bounds_overlap(&boxes[i], &boxes[j])));
    free(seen);
    broad_phase_free(&phase);
}

static const Shape sphere = {.type = SHAPE_SPHERE};

static Body resting(Vec3 position, double radius) {
    return (Body){.position = position, .orientation = QUAT_IDENTITY, .radius = radius, .mass = 1};
}

static ContactPoint first_point(const Body *a, const Body *b, const Shape *shape) {
    ContactPoint points[MOST_SPHERE_POINTS];
    CHECK(sphere_pair_contacts((Collider){a, &sphere, &a->velocity}, (Collider){b, shape, &b->velocity}, 1,
                               points) == 1);
    return points[0];
}

static void a_sphere_finds_the_edge_of_a_box_and_both_sides_of_a_tube(void) {
    Shape box = {.type = SHAPE_BOX, .size = {2, 2, 2}, .enclosing = 9},
          tube = {.type = SHAPE_TUBE, .tube_radius = {5, 5}, .height = 2, .enclosing = 9};
    Body other = resting(vec3_all(0), 9), ball = resting((Vec3){4, 5, 0.5}, 1);
    ContactPoint point = first_point(&ball, &other, &box);
    CHECK_NEAR(point.gap, 4, 1e-14);
    CHECK_NEAR(point.normal.x, 0.6, 1e-14);
    CHECK_NEAR(vec3_length(vec3_sub(point.arm_b, (Vec3){1, 1, 0.5})), 0, 1e-14);
    for (int side = -1; side <= 1; side += 2) {
        ball.position = (Vec3){0, 5 + 1.5 * side, 0};
        point = first_point(&ball, &other, &tube);
        CHECK_NEAR(point.gap, 0.5, 1e-14);
        CHECK_NEAR(point.normal.y, side, 1e-14);
    }
}

static void a_fast_sphere_gets_the_normal_of_its_impact(void) {
    Body target = resting(vec3_all(0), 1), ball = resting((Vec3){-10, 1.2, 0}, 1);
    ball.velocity.linear.x = 20;
    ContactPoint point = first_point(&ball, &target, &sphere);
    CHECK_NEAR(point.normal.x, -0.8, 1e-3);
    CHECK_NEAR(point.normal.y, 0.6, 1e-3);
    CHECK_NEAR(point.clearance, -0.8, 1e-12);
}

int main(void) {
    for (uint64_t seed = 0; seed < 3; seed++) {
        broad_phase_finds_each_overlap_once(seed, 1, 8);
        broad_phase_finds_each_overlap_once(seed, 10, 20);
        broad_phase_finds_each_overlap_once(seed, 100, 300);
        broad_phase_finds_each_overlap_once(seed, 2, 0);
    }
    a_sphere_finds_the_edge_of_a_box_and_both_sides_of_a_tube();
    a_fast_sphere_gets_the_normal_of_its_impact();

    return check_status();
}
