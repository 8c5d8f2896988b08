/* 3 x 3 matrices, and poses. */
#pragma once

#include "base/quat.h"

typedef struct Mat3 {
    Vec3 column[3];
} Mat3;

typedef struct Pose {
    Vec3 position;
    Quat orientation;
} Pose;

#define POSE_IDENTITY ((Pose){{0, 0, 0}, {1, 0, 0, 0}})

static inline Vec3 pose_place(Pose pose, Vec3 local) {
    return vec3_add(pose.position, quat_rotate(pose.orientation, local));
}

static inline Vec3 pose_localise(Pose pose, Vec3 point) {
    return quat_unrotate(pose.orientation, vec3_sub(point, pose.position));
}

static inline Pose pose_within(Pose outer, Pose inner) {
    return (Pose){pose_place(outer, inner.position),
                  quat_normalised(quat_multiply(outer.orientation, inner.orientation))};
}

static inline Mat3 mat3_diagonal(Vec3 entries) {
    return (Mat3){{{entries.x, 0, 0}, {0, entries.y, 0}, {0, 0, entries.z}}};
}

static inline Mat3 mat3_of_quat(Quat q) {
    double x = 2 * q.x, y = 2 * q.y, z = 2 * q.z;
    return (Mat3){{{1 - (y * q.y + z * q.z), x * q.y + z * q.w, x * q.z - y * q.w},
                   {x * q.y - z * q.w, 1 - (x * q.x + z * q.z), y * q.z + x * q.w},
                   {x * q.z + y * q.w, y * q.z - x * q.w, 1 - (x * q.x + y * q.y)}}};
}

Quat quat_of_mat3(Mat3 rotation);

static inline Vec3 mat3_times(const Mat3 *m, Vec3 v) {
    return vec3_add_scaled(vec3_add_scaled(vec3_scale(v.x, m->column[0]), v.y, m->column[1]), v.z,
                           m->column[2]);
}

static inline Vec3 mat3_transposed_times(const Mat3 *m, Vec3 v) {
    return (Vec3){vec3_dot(m->column[0], v), vec3_dot(m->column[1], v), vec3_dot(m->column[2], v)};
}

static inline Mat3 mat3_product(Mat3 a, Mat3 b) {
    return (Mat3){{mat3_times(&a, b.column[0]), mat3_times(&a, b.column[1]), mat3_times(&a, b.column[2])}};
}

static inline Mat3 mat3_transposed(Mat3 m) {
    const Vec3 *c = m.column;
    return (Mat3){{{c[0].x, c[1].x, c[2].x}, {c[0].y, c[1].y, c[2].y}, {c[0].z, c[1].z, c[2].z}}};
}

static inline Mat3 mat3_add_scaled(Mat3 a, double factor, Mat3 b) {
    for (int i = 0; i < 3; i++)
        a.column[i] = vec3_add_scaled(a.column[i], factor, b.column[i]);
    return a;
}

static inline Mat3 mat3_scale(double factor, Mat3 m) {
    return mat3_add_scaled((Mat3){0}, factor, m);
}

static inline Mat3 mat3_outer(Vec3 a, Vec3 b) {
    return (Mat3){{vec3_scale(b.x, a), vec3_scale(b.y, a), vec3_scale(b.z, a)}};
}

/* A tensor, as seen from outside the frame that `rotation` turns. */
static inline Mat3 mat3_turned(Mat3 rotation, Mat3 tensor) {
    return mat3_product(mat3_product(rotation, tensor), mat3_transposed(rotation));
}

/* The upright box around a turned one. */
static inline Bounds bounds_placed(Bounds local, Pose pose) {
    Mat3 spread = mat3_of_quat(pose.orientation);
    for (int i = 0; i < 3; i++)
        spread.column[i] = vec3_abs(spread.column[i]);
    return bounds_around(pose_place(pose, bounds_centre(local)),
                         mat3_times(&spread, vec3_scale(0.5, bounds_size(local))));
}

/* Of a symmetric matrix. It is mat3_turned(mat3_of_quat(axes), mat3_diagonal(values)). */
typedef struct Eigen {
    Vec3 values;
    Quat axes;
} Eigen;

Eigen mat3_eigen(Mat3 symmetric);
