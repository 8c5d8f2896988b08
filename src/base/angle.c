#include "base/angle.h"

enum { HALVINGS = 4, SERIES_TERMS = 8 };

Vec3 angle_direction(double turns) {
    Quat rotation = quat_from_turn((Vec3){0, 0, 4 * PI * (turns - rint(turns))});
    return (Vec3){rotation.w, rotation.z, 0};
}

double angle_of(double x, double y) {
    if (x < 0)
        return copysign(PI, y) - angle_of(-x, y);
    if (y == 0)
        return 0;
    for (int i = 0; i < HALVINGS; i++)
        x += sqrt(x * x + y * y);
    double tangent = y / x, sum = 0;
    for (int term = SERIES_TERMS - 1; term >= 0; term--)
        sum = 1.0 / (2 * term + 1) - tangent * tangent * sum;
    return (1 << HALVINGS) * tangent * sum;
}

Vec3 turn_of_quat(Quat q) {
    Vec3 axis = vec3_scale(copysign(1, q.w), (Vec3){q.x, q.y, q.z});
    return vec3_scale(2 * angle_of(fabs(q.w), vec3_length(axis)), vec3_direction(axis, vec3_all(0)));
}
