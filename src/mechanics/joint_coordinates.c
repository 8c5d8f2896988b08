#include "mechanics/joint_coordinates.h"

#include "base/angle.h"

JointFrames joint_frames(const JointEntry *joint, const Pose poses[2]) {
    JointFrames frames;
    for (int side = 0; side < 2; side++) {
        if (joint->body[side] == WORLD) {
            frames.arm[side] = joint->anchor[side];
            frames.axes[side] = joint->frame[side];
            continue;
        }
        Mat3 rotation = mat3_of_quat(poses[side].orientation);
        frames.arm[side] = mat3_times(&rotation, joint->anchor[side]);
        frames.axes[side] = mat3_product(rotation, joint->frame[side]);
    }
    frames.apart =
        vec3_add(vec3_sub(poses[0].position, poses[1].position), vec3_sub(frames.arm[0], frames.arm[1]));
    return frames;
}

static Measure along(double value, Vec3 direction, Vec3 first_arm, Vec3 second_arm) {
    return (Measure){value,
                     {{direction, vec3_cross(first_arm, direction)},
                      {vec3_negated(direction), vec3_cross(direction, second_arm)}}};
}

static Measure about(double value, Vec3 axis) {
    return (Measure){value, {{.angular = axis}, {.angular = vec3_negated(axis)}}};
}

static Measure cosine_between(Vec3 of_first, Vec3 of_second) {
    return about(vec3_dot(of_first, of_second), vec3_cross(of_first, of_second));
}

static Measure along_line(const JointFrames *frames, Coordinate coordinate) {
    Vec3 axes[3] = {vec3_direction(frames->apart, vec3_axis(2))};
    vec3_tangents(axes[0], &axes[1], &axes[2]);
    return along(coordinate == LENGTH ? vec3_length(frames->apart) : 0, axes[coordinate - LENGTH],
                 frames->arm[0], frames->arm[1]);
}

Measure joint_measure(const JointFrames *frames, Coordinate coordinate, double angle) {
    const Vec3 *first = frames->axes[0].column, *second = frames->axes[1].column;
    switch (coordinate) {
    case SLIDE_X:
    case SLIDE_Y:
    case SLIDE_Z:
        /* The direction turns with the second body, so both act at the first one's anchor. */
        return along(vec3_dot(second[coordinate], frames->apart), second[coordinate], frames->arm[0],
                     vec3_add(frames->arm[1], frames->apart));
    case LENGTH:
    case ACROSS_1:
    case ACROSS_2:
        return along_line(frames, coordinate);
    case TILT_X:
    case TILT_Y:
        return cosine_between(first[2], second[coordinate - TILT_X]);
    case TURN:
        return about(angle_nearest(angle_of(vec3_dot(first[0], second[0]) + vec3_dot(first[1], second[1]),
                                            vec3_dot(first[0], second[1]) - vec3_dot(first[1], second[0])),
                                   angle),
                     second[2]);
    case CROSS:
        return cosine_between(first[2], second[2]);
    case SWING: {
        Vec3 axis = vec3_cross(second[2], first[2]);
        return about(angle_of(vec3_dot(first[2], second[2]), vec3_length(axis)),
                     vec3_direction(axis, second[0]));
    }
    default:
        return (Measure){0};
    }
}
