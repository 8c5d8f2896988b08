/* Shapes in their own frame: their size, their mass properties, and the surface nearest to a point. */
#pragma once

#include "base/quat.h"

/* The narrow phase relies on spheres coming first, and then boxes. */
typedef enum ShapeType { SHAPE_SPHERE, SHAPE_BOX, SHAPE_PLANE, SHAPE_TUBE } ShapeType;

extern const char *const shape_names[];

typedef struct Shape {
    ShapeType type;
    double radius;         /* sphere */
    Vec3 size;             /* box: whole edge lengths */
    Vec3 normal;           /* plane: points out of the solid half-space */
    double tube_radius[2]; /* tube: at the bottom and at the top */
    double height;         /* tube */
} Shape;

enum { BOX_CORNERS = 8 };

/* Zero for the walls that enclose nothing: planes and tubes. */
double shape_volume(const Shape *shape);
double sphere_volume(double radius);

/* The radius of the enclosing sphere about the origin; infinite for a plane. */
double shape_radius(const Shape *shape);

/* The principal moments of a solid shape, over its mass and the square of its enclosing radius. */
Vec3 shape_unit_inertia(const Shape *shape);

/* Half the size of the world-aligned box around the turned shape, whose enclosing radius is `radius`. */
Vec3 shape_half_extent(const Shape *shape, double radius, Quat orientation);

/* Bit k of `corner` chooses the upper end of axis k. */
Vec3 box_corner(const Shape *box, int corner);

/* The surface nearest to a point: `normal` points from it to the point, and `distance` is negative inside. */
typedef struct Nearest {
    Vec3 normal;
    double distance;
} Nearest;

Nearest shape_nearest(const Shape *shape, Vec3 point);

/* The same for the flat strip that touches a tube along its generator in the direction `outward`. */
Nearest tube_strip_nearest(const Shape *tube, Vec3 outward, Vec3 point);

/* The unit vector from the z axis towards a point. */
Vec3 outward_from_axis(Vec3 point);
