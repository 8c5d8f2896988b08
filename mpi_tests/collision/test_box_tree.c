/* The tree against a look at every box. */
#include "check.h"
#include "collision/box_tree.h"
#include "draw.h"

static Bounds draw_box(Random *random, double spread) {
    return bounds_around(draw_vector(random, spread), vec3_abs(draw_vector(random, 0.3)));
}

static void check_tree(size_t count, double spread) {
    Random random = {count, 0};
    BoxTree tree = {0};
    Bounds *boxes = memory_zeroed(count, sizeof(Bounds));
    for (size_t i = 0; i < count; i++)
        *array_push(&tree.items) = (BoxedItem){boxes[i] = draw_box(&random, spread), (int32_t)i};
    box_tree_build(&tree);
    Indices found = {0};
    for (int query = 0; query < 50; query++) {
        Bounds sought = draw_box(&random, spread);
        box_tree_find(&tree, &sought, &found);
        int64_t missing = 0;
        for (size_t i = 0; i < count; i++)
            missing += bounds_overlap(&boxes[i], &sought) ? (int64_t)hash_word(0, i) % 1000003 : 0;
        for (size_t i = 0; i < found.count; i++)
            missing -= (int64_t)hash_word(0, (size_t)found.at[i]) % 1000003;
        CHECK(missing == 0);
    }
    box_tree_free(&tree);
    free_all(boxes, found.at);
}

int main(void) {
    for (size_t count = 0; count < 3000; count += 1 + count / 3) {
        check_tree(count, 2);
        check_tree(count, 0);
    }
    return check_status();
}
