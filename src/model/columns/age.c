#include "model/body_columns.h"
#include "model/step.h"

static void grow_older(Body *body, const Step *step) {
    body->age += step->length;
}

/* It takes a pass over all bodies in each step, which a bed that sleeps is otherwise spared. */
static bool is_used(const Scene *scene) {
    bool used = false;
    for (size_t i = 0; i < scene->measures.count; i++)
        used |= scene->measures.at[i].needs_ages;
    return used;
}

const ColumnRule age_column = {
    "The time since it was added or put back; 0 in a scene that measures no residence.",
    {.age = 0},
    grow_older,
    is_used};
