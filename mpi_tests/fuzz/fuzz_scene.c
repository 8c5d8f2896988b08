/* Scenes. A line that begins with "#set " is also the KEY=VALUE of a --set. */
#include "../support/read_scene.h"
#include "harness.h"
#include "scene/changes.h"

static Overrides overrides_in(Arena *arena, char *text) {
    Overrides overrides = {arena_zeroed(arena, strlen(text), sizeof(char *)), 0};
    char *rest = NULL;
    for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
        if (text_after(line, "#set "))
            overrides.at[overrides.count++] = text_after(line, "#set ");
    return overrides;
}

/* A run that could not read its own scene.yaml, or found other physics there, could not be resumed. */
static void check_resolved(Scene *scene) {
    scene_set_grain_radius(scene, 1);
    const char *text = scene_resolved_text(scene, &scene->arena);
    Error error = {0};
    REQUIRE(scene_check_same_physics(scene, text, &error));
    Changes changes = {0};
    changes_open(&changes, scene);
    for (size_t i = 0; i < scene->events.count; i++) {
        const Node *set = scene->events.at[i].set;
        Controls controls;
        Arena arena = {0};
        bool put = true;
        error = (Error){0};
        for (const Node *value = set ? set->first : NULL; value && put; value = value->next)
            put = changes_put(&changes, value->key, value, &error);
        require_outcome(
            put && changes_read(&changes, scene, scene->events.at[i].place, &controls, &arena, &error),
            &error);
        arena_free(&arena);
        document_undo(&changes.edits, NULL);
    }
    arena_free(&changes.arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena arena = {0};
    Error error = {0};
    Scene scene;
    bool read = scene_read(&scene, harness_comm(), harness_file(&arena, "scene.yaml", data, size),
                           overrides_in(&arena, harness_text(&arena, data, size)), &error);
    require_outcome(read, &error);
    if (read)
        check_resolved(&scene);
    scene_free(&scene);
    arena_free(&arena);
    return 0;
}
