/* What a stored file says of the scene's entries, so that it can be read without the scene. */
#pragma once

#include "formats/store.h"
#include "model/scene.h"

typedef struct EntryNames {
    int64_t named; /* the first so many are entries of `bodies` */
    size_t count;
    const char **names, **materials;
    uint64_t hash;
} EntryNames;

/* Without the hash. */
EntryNames entry_names_of(const Scene *scene, Arena *arena);

/* Returns their hash. */
uint64_t entry_names_write(Store *store, const Scene *scene);
EntryNames entry_names_read(Store *store, Arena *arena);
