#include "base/cube_root.h"
#include "base/splice.h"
#include "base/tally.h"
#include "base/text.h"
#include "check.h"
#include "draw.h"

static void tallies_ignore_order_and_grouping(void) {
    enum { TERMS = 500 };
    for (uint64_t seed = 0; seed < 50; seed++) {
        Random random = {seed, 0};
        double terms[TERMS];
        for (int i = 0; i < TERMS; i++) {
            double fraction = random_between(&random, -1, 1);
            terms[i] = ldexp(fraction, (int)random_between(&random, -80, 80));
        }
        Tally forward = {0}, groups[7] = {0};
        for (int i = 0; i < TERMS; i++) {
            tally_add(&forward, terms[i]);
            tally_add(&groups[i % 7], terms[TERMS - 1 - i]);
        }
        for (int i = 1; i < 7; i++)
            tally_merge(&groups[0], &groups[i]);
        CHECK(tally_sum(&forward) == tally_sum(&groups[0]));
        CHECK(forward.largest == groups[0].largest);
    }
}

static void tallies_keep_what_doubles_lose(void) {
    Tally tally = {0};
    tally_add(&tally, 1e17);
    tally_add(&tally, 3);
    tally_add(&tally, -1e17);
    CHECK(tally_sum(&tally) == 3);
    tally_add(&tally, INFINITY);
    CHECK(isnan(tally_sum(&tally)));
}

static void turns_follow_rodrigues(void) {
    Random random = {1, 0};
    for (int i = 0; i < 1000; i++) {
        Vec3 turn = draw_vector(&random, i % 2 ? 10 : 1e-3), v = draw_vector(&random, 1);
        double angle = vec3_length(turn);
        Vec3 axis = vec3_scale(1 / angle, turn);
        Vec3 expected = vec3_add_scaled(vec3_scale(cos(angle), v), sin(angle), vec3_cross(axis, v));
        expected = vec3_add_scaled(expected, (1 - cos(angle)) * vec3_dot(axis, v), axis);
        CHECK_NEAR(vec3_length(vec3_sub(quat_rotate(quat_from_turn(turn), v), expected)), 0, 1e-13);
    }
}

static void tangents_make_a_right_handed_frame(void) {
    Random random = {2, 0};
    for (int i = 0; i < 1000; i++) {
        Vec3 normal = i == 0 ? (Vec3){0, 0, -1} : vec3_direction(draw_vector(&random, 1), vec3_axis(0)),
             first, second;
        vec3_tangents(normal, &first, &second);
        CHECK_NEAR(vec3_length(first), 1, 1e-14);
        CHECK_NEAR(vec3_length(vec3_sub(vec3_cross(normal, first), second)), 0, 1e-14);
    }
}

static void numbers_survive_text(void) {
    Random random = {3, 0};
    double number = 0;
    for (int i = 0; i < 1000; i++) {
        double original = ldexp(random_uniform(&random), i - 500);
        CHECK(text_to_number(text_of_number(original).text, &number) && number == original);
    }
    const char *wrong[] = {"", "1.5mm", "1,5", "nan", "inf", "0x10", "1e999", "--1"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        CHECK(!text_to_number(wrong[i], &number));
}

/* Each item is its own first place, and a replacement may be longer or shorter than its part. */
static void splices_keep_every_part_whole(void) {
    enum { PARTS = 9, LONGEST = 6 };
    for (uint64_t seed = 0; seed < 200; seed++) {
        Random random = {seed, 0};
        size_t starts[2 * PARTS + 1] = {seed % 2}, source[PARTS], items[2 * PARTS * LONGEST + 1];
        Splicing plan = {PARTS, 0, source};
        for (size_t part = 0; part < PARTS; part++)
            source[part] = random_uniform(&random) < 0.4 ? PARTS + plan.appended++ : part;
        for (size_t part = 0; part < PARTS + plan.appended; part++)
            starts[part + 1] = starts[part] + (size_t)random_between(&random, 0, LONGEST);
        for (size_t i = 0; i < COUNT_OF(items); i++)
            items[i] = i;
        size_t count = splice_parts(items, sizeof *items, starts, plan), place = starts[0];
        for (size_t part = 0; part < PARTS; part++)
            for (size_t i = starts[source[part]]; i < starts[source[part] + 1]; i++)
                CHECK(items[place++] == i);
        CHECK(count == place && items[0] * starts[0] == 0);
    }
}

static void large_arrays_keep_their_items_as_they_grow(void) {
    ARRAY(size_t) array = {0};
    for (size_t i = 0; i < 5000000; i++)
        *array_push(&array) = i;
    size_t wrong = 0;
    for (size_t i = 0; i < array.count; i++)
        wrong += array.at[i] != i;
    CHECK(wrong == 0);
    array_free(&array);
}

static void the_forms_for_vectors_give_the_same_bits(void) {
    Random random = {11, 0};
    for (int i = 0; i < 10000; i++) {
        uint64_t whole = hash_word(0, (uint64_t)i) >> i % 64;
        CHECK(third_of(whole) == whole / 3);
        Vec3 turn = draw_vector(&random, 0.28);
        Quat moderate = quat_from_moderate_turn(vec3_scale(0.5, turn)), any = quat_from_turn(turn);
        CHECK(moderate.w == any.w && moderate.x == any.x && moderate.y == any.y && moderate.z == any.z);
    }
    CHECK(third_of(UINT64_MAX) == UINT64_MAX / 3);
}

int main(void) {
    the_forms_for_vectors_give_the_same_bits();
    splices_keep_every_part_whole();
    large_arrays_keep_their_items_as_they_grow();
    tallies_ignore_order_and_grouping();
    tallies_keep_what_doubles_lose();
    turns_follow_rodrigues();
    tangents_make_a_right_handed_frame();
    numbers_survive_text();
    return check_status();
}
