#include "model/joint.h"

#include "base/hash.h"

const char *const joint_names[] = {"ball",      "revolute", "prismatic", "cylindrical",
                                   "universal", "fixed",    "distance",  NULL};

#define BIT(coordinate) (1U << (coordinate))
#define ON_AXIS (BIT(SLIDE_X) | BIT(SLIDE_Y))
#define AT_POINT (ON_AXIS | BIT(SLIDE_Z))
#define ALIGNED (BIT(TILT_X) | BIT(TILT_Y))

static const struct {
    unsigned locked;
    Coordinate main;
} kinds[] = {[JOINT_BALL] = {AT_POINT, SWING},
             [JOINT_REVOLUTE] = {AT_POINT | ALIGNED, TURN},
             [JOINT_PRISMATIC] = {ON_AXIS | ALIGNED | BIT(TURN), SLIDE_Z},
             [JOINT_CYLINDRICAL] = {ON_AXIS | ALIGNED, SLIDE_Z},
             [JOINT_UNIVERSAL] = {AT_POINT | BIT(CROSS), NO_COORDINATE},
             [JOINT_FIXED] = {AT_POINT | ALIGNED | BIT(TURN), NO_COORDINATE},
             [JOINT_DISTANCE] = {0, LENGTH}};

Coordinate joint_main_coordinate(JointType type) {
    return kinds[type].main;
}

static void plan_row(JointControls *joint, bool wanted, Coordinate coordinate, RowRole role) {
    if (wanted)
        joint->rows[joint->row_count++] = (RowPlan){coordinate, role};
}

static void plan_freedom(JointControls *joint, const Freedom *freedom, Coordinate coordinate) {
    /* A swing or a length cannot fall below 0, and has no direction there. */
    bool has_floor = coordinate == SWING || coordinate == LENGTH;
    plan_row(joint, freedom->motor.speed || freedom->motor.position || freedom->motor.force, coordinate,
             ROW_MOTOR);
    plan_row(joint, freedom->spring.stiffness + freedom->spring.damping > 0, coordinate, ROW_SPRING);
    plan_row(joint, freedom->limits && !(has_floor && freedom->limits[0] <= 0), coordinate, ROW_LOW_LIMIT);
    plan_row(joint, freedom->limits, coordinate, ROW_HIGH_LIMIT);
}

static void plan_rows(JointControls *joint, JointType type) {
    joint->row_count = 0;
    for (int coordinate = 0; coordinate < NO_COORDINATE; coordinate++)
        plan_row(joint, kinds[type].locked & BIT(coordinate), (Coordinate)coordinate, ROW_LOCK);
    plan_freedom(joint, &joint->main, kinds[type].main);
    plan_freedom(joint, &joint->turn, TURN);
    plan_row(joint, joint->row_count == 0, LENGTH, ROW_LOCK);
    plan_row(joint, type == JOINT_DISTANCE, ACROSS_1, ROW_SWAY);
    plan_row(joint, type == JOINT_DISTANCE, ACROSS_2, ROW_SWAY);
}

/* The world's side is turned once and for all. That changes only the signs of zeros, which hashes see. */
static void place_in_world(JointEntry *joint, int side) {
    Mat3 rotation = mat3_of_quat(QUAT_IDENTITY);
    joint->anchor[side] = mat3_times(&rotation, joint->anchor[side]);
    joint->frame[side] = mat3_product(rotation, joint->frame[side]);
}

void joint_prepare(JointEntry *joint, const Pose poses[2], const Vec3 points[2]) {
    Vec3 axes[2];
    for (int side = 0; side < 2; side++) {
        axes[side] = vec3_direction(joint->axes[side], vec3_axis(2));
        Mat3 frame = {.column[2] = axes[side]};
        vec3_tangents(axes[side], &frame.column[0], &frame.column[1]);
        joint->anchor[side] = pose_localise(poses[side], points[side]);
        joint->frame[side] = mat3_product(mat3_transposed(mat3_of_quat(poses[side].orientation)), frame);
        if (joint->body[side] == WORLD)
            place_in_world(joint, side);
    }
    joint->start = joint->type == JOINT_DISTANCE    ? vec3_length(vec3_sub(points[0], points[1]))
                   : joint->type == JOINT_UNIVERSAL ? vec3_dot(axes[0], axes[1])
                                                    : 0;
    plan_rows(&joint->initial, joint->type);
}

uint64_t joint_states_hash(const JointState *states, size_t count) {
    uint64_t hash = 0;
    for (size_t i = 0; i < count; i++)
        hash = hash_words(hash, &states[i], offsetof(JointState, torque) / sizeof(double));
    return hash;
}
