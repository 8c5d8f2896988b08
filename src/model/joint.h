/* Joints as the scene gives them, and the mechanisms that they form. */
#pragma once

#include "base/mat3.h"
#include "base/skyline.h"
#include "model/signal.h"
#include "model/solver_settings.h"

typedef enum JointType {
    JOINT_BALL,
    JOINT_REVOLUTE,
    JOINT_PRISMATIC,
    JOINT_CYLINDRICAL,
    JOINT_UNIVERSAL,
    JOINT_FIXED,
    JOINT_DISTANCE
} JointType;

extern const char *const joint_names[];

/* The measures of how the first body's joint frame lies in the second's. The joint's axis is z. */
typedef enum Coordinate {
    SLIDE_X,
    SLIDE_Y,
    SLIDE_Z,
    LENGTH,
    ACROSS_1,
    ACROSS_2, /* the line between a distance joint's ends; these have a rate, but no value */
    TILT_X,
    TILT_Y,
    TURN,
    CROSS, /* the cosine between a universal joint's axes */
    SWING, /* the angle between the two z axes */
    NO_COORDINATE
} Coordinate;

static inline bool coordinate_is_angle(Coordinate coordinate) {
    return coordinate >= TILT_X;
}

/* It has exactly one of the three signals, or none if there is no motor. */
typedef struct Motor {
    const Signal *speed, *position, *force;
    double max_force, max_speed; /* 0 for not given */
} Motor;

typedef struct Spring {
    double stiffness, damping;
    const double *rest; /* null for where the joint starts */
} Spring;

/* What acts along a coordinate that the joint leaves free. */
typedef struct Freedom {
    const double *limits; /* two, or null */
    Motor motor;
    Spring spring;
} Freedom;

typedef enum RowRole { ROW_LOCK, ROW_MOTOR, ROW_SPRING, ROW_LOW_LIMIT, ROW_HIGH_LIMIT, ROW_SWAY } RowRole;

typedef struct RowPlan {
    Coordinate coordinate;
    RowRole role;
} RowPlan;

enum { MOST_JOINT_ROWS = 12, WORLD = -1 };

typedef struct JointControls {
    Freedom main, turn; /* `turn` is for the angle of a cylindrical joint */
    bool removed;
    int row_count;
    RowPlan rows[MOST_JOINT_ROWS];
} JointControls;

typedef struct JointEntry {
    Word name;
    const char *scope; /* what the names of a copy's entries begin with; null for the scene's own */
    JointType type;
    Word between[2];
    Vec3 points[2], axes[2]; /* on each body, in the world frame at time 0 */
    bool has_point[2];       /* whether the scene gives it */
    JointControls initial;
    double compliance[2], damping_time; /* of its locks: sliding, and turning */
    bool collide, log;

    int32_t body[2];
    Vec3 anchor[2]; /* in the bodies' frames, from their centres */
    Mat3 frame[2];
    double start; /* the length of a distance joint, or the cosine between a universal joint's axes */
    double size;  /* a length that turns its angles into distances */
} JointEntry;

/* The coordinate that `limits`, `motor` and `spring` act on, and that the log shows. */
Coordinate joint_main_coordinate(JointType type);

/* Derives the frames and the rows, from the poses of the bodies' centres and the joint's point on each. */
void joint_prepare(JointEntry *joint, const Pose poses[2], const Vec3 points[2]);

enum { CONFLICT_NEW = 1, CONFLICT_REPORTED };

/* What a joint keeps from step to step, and then what it reports. All are doubles. */
typedef struct JointState {
    double impulses[MOST_JOINT_ROWS];
    double angle;    /* TURN, with its whole turns */
    double conflict; /* 0, unless it has been found to contradict others */
    Vec3 force;      /* on the first body */
    Vec3 moments[2]; /* on each body, about its centre */
    Vec3 torque;     /* about the joint's point */
    double position, speed, error;
} JointState;

/* Of what they keep. */
uint64_t joint_states_hash(const JointState *states, size_t count);

static inline void joint_note_conflict(JointState *state) {
    state->conflict = greater(state->conflict, CONFLICT_NEW);
}

/* Moving bodies that joints connect. Its joints are in an order that keeps their matrix narrow. */
typedef struct Mechanism {
    LIST(int32_t) joints;
    const int32_t *rising; /* the same by number, in which order their forces are added up */
    LIST(int32_t) bodies;  /* in rising order */
    int32_t lead; /* the body in whose tile the joints lie, with all the bodies that are not global */
    Skyline shape;
} Mechanism;
