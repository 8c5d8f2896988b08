/* Meshes from STL, as text or binary, and from OBJ. The contents decide which, not the name. */
#pragma once

#include "base/text.h"
#include "geometry/mesh.h"

typedef struct MeshFile {
    Soup triangles;
    Soup points; /* of an OBJ or a plain list of points, whether or not a face uses them */
} MeshFile;

/* `bytes` end with a zero after `length`, and are changed. Free the result whether or not this succeeds. */
bool mesh_file_parse(MeshFile *file, char *bytes, size_t length, const char *path, Error *error);
void mesh_file_free(MeshFile *file);
