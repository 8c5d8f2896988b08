/* The triangles of a mesh that lie near a point. */
#pragma once

#include "geometry/pieces.h"

enum { MOST_NEARBY = 12 };

typedef struct Nearby {
    int32_t triangles[MOST_NEARBY];
    int count;
} Nearby;

/* Lists all under a node that come within `distance`, and maybe a few more. Returns false if there are too
   many. The pieces must all be triangles. */
bool triangles_nearby(const Pieces *pieces, int32_t from, Vec3 point, double distance, Nearby *nearby);

/* The first node from `node` down at which the tree forks, or ends, within `distance` of the point. It holds
   all of that node's pieces which are so near. Returns -1 if none is. */
int32_t fork_nearby(const Pieces *pieces, int32_t node, Vec3 point, double distance);

bool nearby_meets_ray(const Pieces *pieces, const Nearby *nearby, Ray ray);

/* Of several that are as near, the first that the tree has. */
int32_t triangle_nearest(const Pieces *pieces, Vec3 point);
