/* Rotations as unit quaternions. */
#pragma once

#include "base/vec3.h"

typedef struct Quat {
    double w, x, y, z;
} Quat;

#define QUAT_IDENTITY ((Quat){1, 0, 0, 0})

static inline Quat quat_multiply(Quat a, Quat b) {
    return (Quat){
        a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z, a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
        a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x, a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w};
}

static inline Vec3 quat_rotate(Quat q, Vec3 v) {
    Vec3 axis = {q.x, q.y, q.z};
    Vec3 twice = vec3_scale(2, vec3_cross(axis, v));
    return vec3_add(vec3_add_scaled(v, q.w, twice), vec3_cross(axis, twice));
}

static inline Quat quat_inverse(Quat q) {
    return (Quat){q.w, -q.x, -q.y, -q.z};
}

static inline Vec3 quat_unrotate(Quat q, Vec3 v) {
    return quat_rotate(quat_inverse(q), v);
}

static inline double quat_length(Quat q) {
    return sqrt(q.w * q.w + q.x * q.x + q.y * q.y + q.z * q.z);
}

/* Leaves alone what is of unit length but for rounding, so that writing and reading back changes no bit. */
Quat quat_normalised(Quat q);

/* The rotation by |turn| radians about `turn`. */
Quat quat_from_turn(Vec3 turn);

/* A rotation as three numbers, the modified Rodrigues parameters, which lose no digits at any angle. */
static inline Vec3 quat_packed(Quat q) {
    return vec3_scale(copysign(1, q.w) / (1 + fabs(q.w)), (Vec3){q.x, q.y, q.z});
}

static inline Quat quat_unpacked(Vec3 packed) {
    double scale = 2 / (1 + vec3_dot(packed, packed));
    return (Quat){scale - 1, scale * packed.x, scale * packed.y, scale * packed.z};
}
