/* Trigonometry from the four operations and the square root, whose bits are the same on every processor. */
#pragma once

#include "base/quat.h"

/* The unit vector at `turns` whole turns from x towards y. */
Vec3 angle_direction(double turns);

/* As atan2(y, x). */
double angle_of(double x, double y);

/* `angle`, plus the whole turns that bring it closest to `near`. */
static inline double angle_nearest(double angle, double near) {
    return angle + 2 * PI * rint((near - angle) / (2 * PI));
}

/* The shortest turn that quat_from_turn makes this rotation of. */
Vec3 turn_of_quat(Quat q);
