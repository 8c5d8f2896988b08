/* matter/fragments.c keeps it. */
#include "model/body_columns.h"
#include "model/scene.h"

/* An event that makes bonds where no material has any must bring its law with it. */
static bool is_used(const Scene *scene) {
    bool used = scene->initial.uses.welds;
    for (size_t i = 0; i < scene->events.count; i++)
        used |= scene->events.at[i].bond && !scene->initial.uses.bonds;
    return used;
}

const ColumnRule fragment_column = {
    "The least id among the bodies that bonds join it to, itself included; -1 in a scene without cement.",
    {.fragment = -1},
    .is_used = is_used};
