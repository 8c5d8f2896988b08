/* Reads a scene from YAML, and writes it back as resolved. */
#pragma once

#include "formats/document.h"
#include "model/scene.h"
#include "parallel/communicator.h"
#include "scene/input_copies.h"

/* The KEY=VALUE of each --set, in order. */
typedef struct Overrides {
    const char **at;
    size_t count;
} Overrides;

/* Collective. The document is null on error. Its words must outlive the scene, and its nodes any use of the
   scene's `root`. The second reads the files of shapes too, but not those of particles. `copies` may be
   null. */
Node *scene_document_read(Arena *nodes, Arena *words, Communicator *comm, const char *path, Error *error);
bool scene_from_document(Scene *scene, Communicator *comm, const char *path, const Node *document,
                         InputCopies *copies, Error *error);

/* YAML that gives the same run, with every default filled in. */
const char *scene_resolved_text(const Scene *scene, Arena *arena);

/* A run that stopped its solves on the residual goes on so, unless its scene now asks for the other rule.
   Likewise one from before bodies could sleep. */
void scene_keep_stopping_rule(Scene *scene, const char *earlier);

/* Refuses a scene whose physics differs from the resolved `earlier` one. An input file that has no hash,
   because it is gone, takes the earlier one. */
bool scene_check_same_physics(Scene *scene, const char *earlier, Error *error);

/* Reads the keys of `solver` alone, without that prefix, over the values that `settings` has. */
bool solver_settings_read(SolverSettings *settings, Overrides overrides, Arena *arena, Error *error);

/* Whether a dotted key is one that may change during a run. */
bool check_may_be_set(const char *key, Place place, Error *error);

/* Of the scene file at `path`: absolute, with its last slash. */
const char *scene_folder_of(Arena *arena, const char *path);
