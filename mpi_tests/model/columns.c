#include "columns.h"

#include "model/body_columns.h"
#include "model/step.h"

static void tick(Body *body, const Step *step) {
    body->test_clock += step->length;
}

static void travel(Body *body, const Step *step) {
    body->test_path = vec3_add_scaled(body->test_path, step->length, body->velocity.linear);
}

const ColumnRule test_clock_column = {"A clock that starts at 5.", {.test_clock = 5}, .update = tick};
const ColumnRule test_label_column = {"A number that never changes.", {.test_label = -7}, .update = NULL};
const ColumnRule test_path_column = {
    "The integral of the velocity.", {.test_path = {0, 0, 0}}, .update = travel};
