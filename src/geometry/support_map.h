/* Which of many points lies farthest along a direction, without trying them all.
   Directions are sorted into the cells of a cube around the origin, and each cell lists the few points that
   can win there. The answer is exactly the same. */
#pragma once

#include "base/memory.h"
#include "base/vec3.h"

typedef struct SupportMap {
    int32_t side;        /* how many cells lie along an edge of the cube; 0 if the points need no map */
    int32_t *first;      /* of each cell's candidates, and one more */
    int32_t *candidates; /* indices of points, ascending within a cell */
} SupportMap;

SupportMap support_map_of(const Vec3 *points, size_t count, Arena *arena);

/* As `farthest_point`, for the points that the map was made of. */
int32_t support_map_farthest(const SupportMap *map, const Vec3 *points, Vec3 direction);

/* The index of the point that lies farthest along `direction`; the first, if several do. */
static inline int32_t farthest_point(const Vec3 *points, size_t count, Vec3 direction) {
    size_t best = 0;
    double most = vec3_dot(points[0], direction);
    for (size_t i = 1; i < count; i++) {
        double height = vec3_dot(points[i], direction);
        best = height > most ? i : best;
        most = greater(height, most);
    }
    return (int32_t)best;
}

static inline double farthest_distance(const Vec3 *points, size_t count, Vec3 from) {
    double distance = 0;
    for (size_t i = 0; i < count; i++)
        distance = greater(distance, vec3_length(vec3_sub(points[i], from)));
    return distance;
}
