/* The volumes in which particles are placed. */
#pragma once

#include "base/hash.h"
#include "base/mat3.h"

typedef enum RegionType { REGION_BOX, REGION_CYLINDER, REGION_SPHERE, REGION_FACE } RegionType;

extern const char *const region_names[];

typedef struct Region {
    RegionType type;
    Vec3 min, max;         /* box */
    Vec3 position;         /* the centre of a cylinder, which stands along z, or of a sphere */
    double radius, height; /* cylinder, sphere */
    double edges[2]; /* a face that has no radius. It is a box or a cylinder, once its pour has given it a
                        height */
    const Quat *orientation; /* about its centre; null if it is not turned */
    unsigned flat;           /* the bit of an axis along which all centres lie at 0 */
    unsigned open;           /* those of the axes along which spheres may stick out, into a periodic image */
} Region;

/* Before it is turned; and a point, as that sees it. */
Bounds region_own_bounds(const Region *region);
Vec3 region_localise(const Region *region, Vec3 point);

/* Across its flat axis. */
double region_area(const Region *region);

Bounds region_bounds(const Region *region);

/* A little wider, so that they hold all that the region does, however a turned one is rounded. */
Bounds region_loose_bounds(const Region *region);

double region_volume(const Region *region);
bool region_equals(const Region *a, const Region *b);

/* From the axis of a cylinder, or from the middle of a sphere. */
double region_radius_at(const Region *region, Vec3 point);
bool region_holds(const Region *region, Vec3 point);

/* The radius of the largest sphere that fits. */
double region_inner_radius(const Region *region);

/* Both give the centre of a sphere of `radius` that lies wholly inside: the one nearest to `centre`, or one
   drawn uniformly from among those `within` a box. */
Vec3 region_confine(const Region *region, Vec3 centre, double radius);
Vec3 region_draw(const Region *region, Bounds within, Random *random, double radius);
