/* The coordinates of one joint, and their rates. */
#pragma once

#include "model/body.h"
#include "model/joint.h"

/* The joint's two frames, as they lie in the world. */
typedef struct JointFrames {
    Vec3 arm[2]; /* from each body's centre to its anchor */
    Vec3 apart;  /* from the second anchor to the first */
    Mat3 axes[2];
} JointFrames;

JointFrames joint_frames(const JointEntry *joint, const Pose poses[2]);

/* The rate is side[0] . (the first body's velocity) + side[1] . (the second's). */
typedef struct Measure {
    double value;
    Twist side[2];
} Measure;

/* TURN is taken as near to `angle` as it can be. */
Measure joint_measure(const JointFrames *frames, Coordinate coordinate, double angle);

static inline double measure_rate(const Measure *measure, const Twist velocities[2]) {
    return twist_dot(measure->side[0], velocities[0]) + twist_dot(measure->side[1], velocities[1]);
}
