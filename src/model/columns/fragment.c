/* matter/fragments.c keeps it. */
#include "model/body_columns.h"
#include "model/scene.h"

static bool is_used(const Scene *scene) {
    bool used = scene->initial.uses.bonds;
    for (size_t i = 0; i < scene->events.count; i++)
        used |= scene->events.at[i].bond;
    return used;
}

const ColumnRule fragment_column = {
    "The least id among the bodies that bonds join it to, itself included; -1 in a scene without bonds.",
    {.fragment = -1},
    .is_used = is_used};
