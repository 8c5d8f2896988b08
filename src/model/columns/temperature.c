/* matter/heat.c changes it. */
#include "model/body_columns.h"
#include "model/scene.h"

static bool is_used(const Scene *scene) {
    bool used = scene->initial.uses.heat;
    for (size_t i = 0; i < scene->particles.count; i++)
        used |= scene->particles.at[i].temperature != NULL;
    return used;
}

const ColumnRule temperature_column = {
    "Its temperature, which is the same throughout.", {.temperature = 0}, .is_used = is_used};
