#include "base/quat.h"

Quat quat_from_wide_turn(Vec3 half) {
    int halvings = 0;
    while (vec3_dot(half, half) > SMALL_HALF_TURN && halvings < DBL_MAX_EXP) {
        half = vec3_scale(0.5, half);
        halvings++;
    }
    Quat rotation = quat_from_small_turn(half);
    for (; halvings > 0; halvings--)
        rotation = quat_normalised(quat_multiply(rotation, rotation));
    return rotation;
}
