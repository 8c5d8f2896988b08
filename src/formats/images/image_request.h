/* A VTK image that is to be read. */
#pragma once

#include "base/error.h"
#include "base/memory.h"

typedef struct ImageRequest {
    const char *bytes; /* followed by a zero */
    size_t length;
    const char *path;
    const char *array; /* its name; null for the file's only vectors, or its active ones */
    Arena *arena;
    Error *error;
} ImageRequest;
