/* Cuts a face into triangles. */
#pragma once

#include "geometry/mesh.h"

/* The polygon may be concave. Its corners are used up. */
void polygon_triangulate(Vec3 *corners, size_t count, Soup *triangles);
