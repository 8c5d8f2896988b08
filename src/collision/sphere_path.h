/* A sphere that travels in a straight line past a shape, seen in the shape's own frame. */
#pragma once

#include "geometry/shape.h"

typedef struct SpherePath {
    Vec3 start, travel;
    double radius;
} SpherePath;

/* The plane that the sphere should not cross. */
typedef struct Approach {
    Vec3 normal;
    double gap; /* from the sphere at its start */
    double clearance;
} Approach;

enum { TUBE_APPROACHES = 4 };

/* The plane at the first touch or, if there is none, at the closest pass. */
Approach approach_convex(const Shape *shape, SpherePath path);

Approach approach_sphere(double radius, SpherePath path);

/* Returns the count: one, or four where the tube surrounds the sphere closely enough to touch it in a ring.
 */
int approach_tube(const Shape *tube, SpherePath path, Approach approaches[TUBE_APPROACHES]);

/* The least gap along the path. */
double tube_clearance(const Shape *tube, SpherePath path);
