/* Reads a scene as the API does, for tests that need what lies behind its handles. */
#pragma once

#include "scene/scene_file.h"

static inline bool scene_read(Scene *scene, Communicator *comm, const char *path, Overrides overrides,
                              Error *error) {
    *scene = scene_default(path);
    Arena arena = {0};
    Node *root = scene_document_read(&arena, &arena, comm, path, error);
    bool read = root;
    for (size_t i = 0; read && i < overrides.count; i++)
        read = document_set(&arena, root, overrides.at[i], error);
    read = read && scene_from_document(scene, comm, path, root, NULL, error);
    for (size_t i = 0; i < arena.count; i++)
        *array_push(&scene->arena) = arena.at[i];
    array_free(&arena);
    return read;
}
