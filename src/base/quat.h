/* Rotations as unit quaternions. */
#pragma once

#include <float.h>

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

static inline double quat_square(Quat q) {
    return q.w * q.w + q.x * q.x + q.y * q.y + q.z * q.z;
}

static inline double quat_length(Quat q) {
    return sqrt(quat_square(q));
}

/* Leaves alone what is of unit length but for rounding, so that writing and reading back changes no bit. */
static inline Quat quat_normalised(Quat q) {
    if (fabs(quat_square(q) - 1) <= 8 * DBL_EPSILON)
        return q;
    double length = quat_length(q);
    return fabs(length - 1) <= 4 * DBL_EPSILON
               ? q
               : (Quat){q.w / length, q.x / length, q.y / length, q.z / length};
}

/* The most that the square of half a turn may be, for the series below. */
#define SMALL_HALF_TURN (1.0 / 256)

/* These three take half the turn. The C library picks its sine by the processor, which could change the last
   bit from node to node. */
static inline Quat quat_from_small_turn(Vec3 half) {
    double square = vec3_dot(half, half);
    double cosine = 1 + square * (-1.0 / 2 + square * (1.0 / 24 + square * (-1.0 / 720 + square / 40320)));
    double sinc = 1 + square * (-1.0 / 6 + square * (1.0 / 120 + square * (-1.0 / 5040 + square / 362880)));
    return (Quat){cosine, sinc * half.x, sinc * half.y, sinc * half.z};
}

/* Squares a small rotation back up to the whole. */
Quat quat_from_wide_turn(Vec3 half);

/* The same without a loop, up to this square, which is a turn of half a radian. */
#define MODERATE_HALF_TURN (16 * SMALL_HALF_TURN)

static inline Quat quat_from_moderate_turn(Vec3 half) {
    double square = vec3_dot(half, half);
    Quat rotation = quat_from_small_turn(vec3_scale(square > 4 * SMALL_HALF_TURN ? 0.25
                                                    : square > SMALL_HALF_TURN   ? 0.5
                                                                                 : 1,
                                                    half));
    if (square > SMALL_HALF_TURN)
        rotation = quat_normalised(quat_multiply(rotation, rotation));
    if (square > 4 * SMALL_HALF_TURN)
        rotation = quat_normalised(quat_multiply(rotation, rotation));
    return rotation;
}

/* The rotation by |turn| radians about `turn`. */
static inline Quat quat_from_turn(Vec3 turn) {
    Vec3 half = vec3_scale(0.5, turn);
    return vec3_dot(half, half) > SMALL_HALF_TURN ? quat_from_wide_turn(half) : quat_from_small_turn(half);
}

/* A rotation as three numbers, the modified Rodrigues parameters, which lose no digits at any angle. */
static inline Vec3 quat_packed(Quat q) {
    return vec3_scale(copysign(1, q.w) / (1 + fabs(q.w)), (Vec3){q.x, q.y, q.z});
}

static inline Quat quat_unpacked(Vec3 packed) {
    double scale = 2 / (1 + vec3_dot(packed, packed));
    return (Quat){scale - 1, scale * packed.x, scale * packed.y, scale * packed.z};
}
