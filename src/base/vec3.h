/* Vectors in space, and the axis-aligned boxes made of them. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

#include "base/portable.h"

#define PI 3.14159265358979323846

typedef struct Vec3 {
    double x, y, z;
} Vec3;

typedef struct Bounds {
    Vec3 low, high;
} Bounds;

static inline Vec3 vec3_all(double value) {
    return (Vec3){value, value, value};
}

static inline Vec3 vec3_axis(int axis) {
    return (Vec3){axis == 0, axis == 1, axis == 2};
}

static inline double vec3_component(Vec3 a, int axis) {
    return axis == 0 ? a.x : axis == 1 ? a.y : a.z;
}

static inline Vec3 vec3_add(Vec3 a, Vec3 b) {
    return (Vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline Vec3 vec3_sub(Vec3 a, Vec3 b) {
    return (Vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline Vec3 vec3_scale(double factor, Vec3 a) {
    return (Vec3){factor * a.x, factor * a.y, factor * a.z};
}

static inline Vec3 vec3_add_scaled(Vec3 a, double factor, Vec3 b) {
    return vec3_add(a, vec3_scale(factor, b));
}

static inline Vec3 vec3_times(Vec3 a, Vec3 b) {
    return (Vec3){a.x * b.x, a.y * b.y, a.z * b.z};
}

static inline Vec3 vec3_min(Vec3 a, Vec3 b) {
    return (Vec3){lesser(a.x, b.x), lesser(a.y, b.y), lesser(a.z, b.z)};
}

static inline Vec3 vec3_max(Vec3 a, Vec3 b) {
    return (Vec3){greater(a.x, b.x), greater(a.y, b.y), greater(a.z, b.z)};
}

static inline Vec3 vec3_abs(Vec3 a) {
    return (Vec3){fabs(a.x), fabs(a.y), fabs(a.z)};
}

static inline double vec3_largest(Vec3 a) {
    return greater(a.x, greater(a.y, a.z));
}

static inline double vec3_dot(Vec3 a, Vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline Vec3 vec3_cross(Vec3 a, Vec3 b) {
    return (Vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/* Twice the triangle's area, along its normal. */
static inline Vec3 vec3_area(Vec3 a, Vec3 b, Vec3 c) {
    return vec3_cross(vec3_sub(b, a), vec3_sub(c, a));
}

static inline Vec3 vec3_negated(Vec3 a) {
    return (Vec3){-a.x, -a.y, -a.z};
}

/* What is left of `a` across a unit `axis`. */
static inline Vec3 vec3_across(Vec3 a, Vec3 axis) {
    return vec3_add_scaled(a, -vec3_dot(a, axis), axis);
}

static inline double vec3_length(Vec3 a) {
    return sqrt(vec3_dot(a, a));
}

/* The direction of `a`, or `otherwise` if it has none. */
static inline Vec3 vec3_direction(Vec3 a, Vec3 otherwise) {
    double length = vec3_length(a);
    return length > 0 ? (Vec3){a.x / length, a.y / length, a.z / length} : otherwise;
}

static inline bool vec3_is_finite(Vec3 a) {
    return isfinite(a.x) && isfinite(a.y) && isfinite(a.z);
}

/* Completes a unit normal to a right-handed frame. For the normal z the tangents are x and y. */
static inline void vec3_tangents(Vec3 normal, Vec3 *first, Vec3 *second) {
    /* Without a branch, which could not be foreseen. The sum turns -0 into 0. */
    double sign = copysign(1, normal.z + 0.0);
    double scale = -1 / (sign + normal.z);
    double mixed = normal.x * normal.y * scale;
    *first = (Vec3){1 + sign * normal.x * normal.x * scale, sign * mixed, -sign * normal.x};
    *second = (Vec3){mixed, sign + normal.y * normal.y * scale, -normal.y};
}

static inline Bounds bounds_empty(void) {
    return (Bounds){vec3_all(INFINITY), vec3_all(-INFINITY)};
}

static inline Bounds bounds_everywhere(void) {
    return (Bounds){vec3_all(-INFINITY), vec3_all(INFINITY)};
}

static inline Bounds bounds_around(Vec3 centre, Vec3 half_size) {
    return (Bounds){vec3_sub(centre, half_size), vec3_add(centre, half_size)};
}

static inline Bounds bounds_union(Bounds a, Bounds b) {
    return (Bounds){vec3_min(a.low, b.low), vec3_max(a.high, b.high)};
}

static inline Bounds bounds_with(Bounds a, Vec3 point) {
    return bounds_union(a, (Bounds){point, point});
}

static inline Bounds bounds_of_points(const Vec3 *points, size_t count) {
    Bounds bounds = bounds_empty();
    for (size_t i = 0; i < count; i++)
        bounds = bounds_with(bounds, points[i]);
    return bounds;
}

/* The greatest value of direction . x in the box. */
static inline double bounds_extent(const Bounds *a, Vec3 direction) {
    Vec3 most = vec3_max(vec3_times(a->low, direction), vec3_times(a->high, direction));
    return most.x + most.y + most.z;
}

/* The way from the nearest point of the box to `point`. */
static inline Vec3 bounds_offset(const Bounds *a, Vec3 point) {
    return vec3_sub(point, vec3_min(vec3_max(point, a->low), a->high));
}

static inline Vec3 bounds_size(Bounds a) {
    return vec3_sub(a.high, a.low);
}

static inline Vec3 bounds_centre(Bounds a) {
    return vec3_scale(0.5, vec3_add(a.low, a.high));
}

/* Without branches, because in a search the answer is unpredictable. */
static inline bool bounds_overlap(const Bounds *a, const Bounds *b) {
    return (a->low.x <= b->high.x) & (b->low.x <= a->high.x) & (a->low.y <= b->high.y) &
           (b->low.y <= a->high.y) & (a->low.z <= b->high.z) & (b->low.z <= a->high.z);
}
