#include "base/quat.h"

#include <float.h>

Quat quat_normalised(Quat q) {
    double length = quat_length(q);
    if (fabs(length - 1) <= 4 * DBL_EPSILON)
        return q;
    return (Quat){q.w / length, q.x / length, q.y / length, q.z / length};
}

/* The C library picks its sine by the processor, which could change the last bit from node to node. So
   this sums the series for a small angle, and squares the rotation back up to the whole. */
Quat quat_from_turn(Vec3 turn) {
    Vec3 half = vec3_scale(0.5, turn);
    int halvings = 0;
    while (vec3_dot(half, half) > 1.0 / 256 && halvings < DBL_MAX_EXP) {
        half = vec3_scale(0.5, half);
        halvings++;
    }
    double square = vec3_dot(half, half);
    double cosine = 1 + square * (-1.0 / 2 + square * (1.0 / 24 + square * (-1.0 / 720 + square / 40320)));
    double sinc = 1 + square * (-1.0 / 6 + square * (1.0 / 120 + square * (-1.0 / 5040 + square / 362880)));
    Quat rotation = {cosine, sinc * half.x, sinc * half.y, sinc * half.z};
    for (; halvings > 0; halvings--)
        rotation = quat_normalised(quat_multiply(rotation, rotation));
    return rotation;
}
