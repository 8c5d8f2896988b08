/* The cross-section of a joint: the ellipse or the rectangle that has its area and its second moments. */
#pragma once

#include "base/mat3.h"

typedef struct CrossSection {
    double area;
    double half[2]; /* widths, along its own x and y */
    bool has_corners;
} CrossSection;

/* Its frame has z along the normal. */
typedef struct PlacedSection {
    CrossSection section;
    Pose pose;
} PlacedSection;

PlacedSection section_of_disc(Vec3 centre, Vec3 normal, double radius);

/* Of the convex hull of the points, seen along the normal. It reorders them. Without an area, all is 0. */
PlacedSection section_of_points(Vec3 *points, size_t count, Vec3 normal);

/* The integral of the square of its x, or of its y. */
static inline double section_moment(const CrossSection *section, int axis) {
    return section->area * section->half[axis] * section->half[axis] / (section->has_corners ? 3 : 4);
}

/* The greatest stresses under a force and a moment, both in its own frame. A force along z presses. */
double section_tension(const CrossSection *section, Vec3 force, Vec3 moment);
double section_shear(const CrossSection *section, Vec3 force, Vec3 moment);
