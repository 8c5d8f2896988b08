/* Reads a field of vectors from a VTK image: an XML file (.vti), or a legacy one of structured points. */
#pragma once

#include "base/error.h"
#include "base/memory.h"
#include "geometry/vector_field.h"

typedef struct ImageRequest {
    const char *bytes; /* followed by a zero */
    size_t length;
    const char *path;
    const char *array; /* its name; null for the file's only vectors, or its active ones */
    Arena *arena;
    Error *error;
} ImageRequest;

bool image_file_parse(const ImageRequest *request, VectorField *field);
