#include "geometry/moments.h"

Moments moments_of_simplex(const Vec3 *corners, int count, double volume) {
    Vec3 sum = {0};
    Mat3 squares = {0};
    for (int i = 0; i < count; i++) {
        sum = vec3_add(sum, corners[i]);
        squares = mat3_add_scaled(squares, 1, mat3_outer(corners[i], corners[i]));
    }
    return (Moments){
        volume, vec3_scale(volume / count, sum),
        mat3_scale(volume / (count * (count + 1)), mat3_add_scaled(squares, 1, mat3_outer(sum, sum)))};
}

Moments moments_of_cone(Vec3 apex, Vec3 a, Vec3 b, Vec3 c) {
    return moments_of_simplex((Vec3[]){apex, a, b, c}, 4,
                              vec3_dot(vec3_sub(a, apex), vec3_area(a, b, c)) / 6);
}

Moments moments_of_sheet(Vec3 a, Vec3 b, Vec3 c) {
    return moments_of_simplex((Vec3[]){a, b, c}, 3, vec3_length(vec3_area(a, b, c)) / 2);
}

Moments moments_placed(Moments moments, Pose pose) {
    Vec3 turned = quat_rotate(pose.orientation, moments.first),
         first = vec3_add_scaled(turned, moments.volume, pose.position);
    Mat3 second = mat3_turned(mat3_of_quat(pose.orientation), moments.second);
    second = mat3_add_scaled(second, 1, mat3_outer(first, pose.position));
    return (Moments){moments.volume, first, mat3_add_scaled(second, 1, mat3_outer(pose.position, turned))};
}
