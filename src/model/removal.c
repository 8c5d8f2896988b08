#include "model/removal.h"

static void remove_entry(const Scene *scene, Controls *controls, int32_t entry) {
    controls->types[entry].removed = controls->has_filters = true;
    if (!scene_entry_is_named(scene, entry)) {
        controls->loses_particles = true;
        return;
    }
    BodyControls *body = &controls->bodies[entry];
    *body = (BodyControls){.surface = body->surface, .signal_frame = body->signal_frame};
    controls->types[entry].locked = ALL_AXES;
    controls->types[entry].round = scene->bodies.at[entry].fixed;
}

static void remove_with_joints(const Scene *scene, Controls *controls, int32_t entry) {
    remove_entry(scene, controls, entry);
    for (size_t i = 0; i < scene->joints.count; i++)
        controls->joints[i].removed |=
            scene->joints.at[i].body[0] == entry || scene->joints.at[i].body[1] == entry;
}

static bool is_called(Word word, const char *name, bool *found) {
    bool same = strcmp(word.text, name) == 0;
    *found |= same;
    return same;
}

bool remove_by_name(const Scene *scene, Controls *controls, const char *name) {
    EntryRange library = scene_particles_called(scene, name);
    bool found = library.end > 0;
    for (int32_t entry = 0; (size_t)entry < scene->bodies.count + scene->particles.count; entry++)
        if ((is_called(scene_entry_name(scene, entry), name, &found) || range_has(library, entry)) &&
            controls)
            remove_with_joints(scene, controls, entry);
    for (size_t i = 0; i < scene->joints.count; i++)
        if (is_called(scene->joints.at[i].name, name, &found) && controls)
            controls->joints[i].removed = true;
    for (size_t i = 0; i < scene->sinks.count; i++)
        if (is_called(scene->sinks.at[i].name, name, &found) && controls)
            controls->sink_removed[i] = true;
    return found;
}

void remove_like(const Scene *scene, Controls *controls, const Controls *earlier) {
    for (int32_t entry = 0; (size_t)entry < scene->bodies.count + scene->particles.count; entry++)
        if (earlier->types[entry].removed)
            remove_entry(scene, controls, entry);
    for (size_t i = 0; i < scene->joints.count; i++)
        controls->joints[i].removed = earlier->joints[i].removed;
    for (size_t i = 0; i < scene->sinks.count; i++)
        controls->sink_removed[i] = earlier->sink_removed[i];
}
