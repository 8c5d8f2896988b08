/* Convex solids with flat faces. */
#pragma once

#include <stdint.h>

#include "base/memory.h"
#include "geometry/moments.h"
#include "geometry/support_map.h"

/* Its corners run anticlockwise about the outward normal. */
typedef struct Face {
    Vec3 normal;
    int32_t first, count;
    double level; /* of its first corner, along the normal */
    double fall;  /* the least sine at which an edge leads down from it */
} Face;

/* An edge that leaves a vertex, as a side of the face on its left. */
typedef struct Spoke {
    Vec3 along, inward; /* unit vectors; the second leads into that face */
    double length;
    int32_t from, to, face;
    int32_t corner; /* of the face, at which it starts */
    int32_t twin;   /* the same edge, the other way */
} Spoke;

typedef struct Polytope {
    LIST(Vec3) vertices;
    LIST(Face) faces;
    int32_t *corners;     /* indices of vertices */
    int32_t *sides;       /* for each of those, the spoke that leads to the next */
    LIST(Spoke) spokes;   /* in order of their vertices, and then of their faces */
    int32_t *first_spoke; /* of each vertex, and one more */
    SupportMap support;
    Vec3 middle;         /* the mean of the vertices, */
    double inner_radius; /* and the largest ball about that */
    bool *is_exact; /* by vertex: whether the faces around it are flat and bound the solid, but for rounding.
                       Merged ones may not. */
    size_t exact_vertices;
    int32_t most_spokes; /* at one vertex, or around one face */
} Polytope;

static inline Vec3 face_corner(const Polytope *polytope, const Face *face, int32_t corner) {
    return polytope->vertices.at[polytope->corners[face->first + corner]];
}

/* Bit k of a vertex's index chooses the upper end of axis k. */
Polytope polytope_of_box(Vec3 size, Arena *arena);

/* The convex hull. It has no faces if the points do not enclose a volume. */
Polytope polytope_of_points(const Vec3 *points, size_t count, Arena *arena);

/* Derives the rest from its vertices, faces and corners. */
void polytope_link(Polytope *polytope, Arena *arena);

/* Across its faces. */
double polytope_least_width(const Polytope *polytope);

/* The index of the vertex that lies farthest along `direction`. */
static inline int32_t polytope_top(const Polytope *polytope, Vec3 direction) {
    return polytope->support.side > 0
               ? support_map_farthest(&polytope->support, polytope->vertices.at, direction)
               : farthest_point(polytope->vertices.at, polytope->vertices.count, direction);
}

/* How far along it that vertex lies. */
static inline double polytope_height(const Polytope *polytope, Vec3 direction) {
    const Vec3 *vertices = polytope->vertices.at;
    if (polytope->support.side > 0)
        return vec3_dot(vertices[polytope_top(polytope, direction)], direction);
    double most = vec3_dot(vertices[0], direction);
    for (size_t i = 1; i < polytope->vertices.count; i++)
        most = greater(most, vec3_dot(vertices[i], direction));
    return most;
}

/* How a polytope comes to lie on a plane across a direction. */
typedef struct Lean {
    const Spoke *edge; /* the flattest that leaves the top vertex */
    const Spoke *side; /* that or its twin, whichever has the flatter face */
} Lean;

/* The flattest face at the top vertex need not hold the edge that the polytope rests on. */
Lean polytope_lean(const Polytope *polytope, Vec3 direction);

/* A face whose normal has less than this cosine with a direction meets a plane across it with one edge only.
 */
#define STEEP_FACE 0.2

/* The square of the sine at which an edge falls away from its top. */
static inline double edge_steepness(Vec3 top, Vec3 other, Vec3 direction) {
    Vec3 edge = vec3_sub(other, top);
    return vec3_dot(edge, direction) * vec3_dot(edge, direction) / vec3_dot(edge, edge);
}
