#include "base/mat3.h"

#include <float.h>

#include "base/angle.h"

enum { JACOBI_TURNS = 60 };

/* Jacobi's rotations. LAPACK's last bits would depend on the processor. */
Eigen mat3_eigen(Mat3 symmetric) {
    Quat axes = QUAT_IDENTITY;
    Mat3 now = symmetric;
    for (int turn = 0; turn < JACOBI_TURNS; turn++) {
        int axis = turn % 3, p = (axis + 1) % 3, q = (axis + 2) % 3;
        double first = vec3_component(now.column[p], p), second = vec3_component(now.column[q], q);
        double mixed = vec3_component(now.column[p], q);
        if (fabs(mixed) <= 4 * DBL_EPSILON * (fabs(first) + fabs(second)))
            continue;
        double angle = angle_of(fabs(first - second), first < second ? -2 * mixed : 2 * mixed) / 2;
        axes = quat_normalised(quat_multiply(axes, quat_from_turn(vec3_scale(angle, vec3_axis(axis)))));
        now = mat3_turned(mat3_transposed(mat3_of_quat(axes)), symmetric);
    }
    return (Eigen){{now.column[0].x, now.column[1].y, now.column[2].z}, axes};
}

/* Each row is the quaternion times one of its own components. The one with the largest has the most digits.
 */
Quat quat_of_mat3(Mat3 rotation) {
    Vec3 x = rotation.column[0], y = rotation.column[1], z = rotation.column[2];
    const Quat rows[] = {{1 + x.x + y.y + z.z, y.z - z.y, z.x - x.z, x.y - y.x},
                         {y.z - z.y, 1 + x.x - y.y - z.z, x.y + y.x, z.x + x.z},
                         {z.x - x.z, x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y},
                         {x.y - y.x, z.x + x.z, y.z + z.y, 1 - x.x - y.y + z.z}};
    Quat best = rows[0];
    for (int i = 1; i < 4; i++)
        best = quat_length(rows[i]) > quat_length(best) ? rows[i] : best;
    return quat_normalised(best);
}
