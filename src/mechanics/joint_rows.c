/* What each row of a joint asks of the solver. */
#include <assert.h>

#include "mechanics/machinery.h"

/* Without `max_speed`, a position motor makes up this many radians, or sizes of its joint, in a step. */
#define CATCH_UP 0.1

/* The square of the phase that a spring goes through in a step, at which it gets half of that many steps as
 * its damping time. */
#define UNRESOLVED 4
#define STILLING_STEPS 2

/* One coordinate of one joint, in its own units. */
typedef struct Course {
    const JointEntry *joint;
    const Freedom *freedom;
    RowPlan plan;
    const Step *step;
    double value, last_rate;
    double bend; /* what a step adds to the value, beyond the rate times the step */
} Course;

static void make_rigid(JointRow *row) {
    row->low = -INFINITY;
    row->high = INFINITY;
}

/* `braking` is the deceleration that the motor can count on. */
static double motor_speed(const Course *course, double braking) {
    const Freedom *freedom = course->freedom;
    const Motor *motor = &freedom->motor;
    double time = course->step->time, step = course->step->length, speed = 0;
    if (motor->speed) {
        speed = signal_mean(motor->speed, time, step);
    } else {
        double target = signal_at(motor->position, time), lag = target - course->value;
        double fastest = motor->max_speed > 0
                             ? motor->max_speed
                             : CATCH_UP * course->joint->size / row_scale(course->joint, course->plan) /
                                   course->step->longest;
        fastest = lesser(sqrt(2 * braking * fabs(lag)), fastest);
        speed =
            (signal_at(motor->position, time + step) - target) / step + clamp(lag / step, -fastest, fastest);
        if (motor->max_speed > 0)
            speed = clamp(speed, -motor->max_speed, motor->max_speed);
    }
    if (!freedom->limits)
        return speed;
    return clamp(speed, lesser(freedom->limits[0] - course->value, 0) / step,
                 greater(freedom->limits[1] - course->value, 0) / step);
}

static void aim_motor(JointRow *row, const Course *course, double braking) {
    const Motor *motor = &course->freedom->motor;
    const Step *step = course->step;
    double scale = row_scale(course->joint, course->plan),
           most = motor->max_force > 0 ? motor->max_force : INFINITY;
    if (motor->force) {
        row->low = row->high =
            clamp(signal_mean(motor->force, step->force_time, step->span), -most, most) * step->span / scale;
        return;
    }
    double speed = motor_speed(course, braking);
    row->high = most * step->span / scale;
    row->low = -row->high;
    row->wanted = scale * (speed - course->bend / step->length);
    row->demand += scale * speed;
}

/* The rule of springs below does not damp. But a spring that is too stiff for the step to follow then rings
   from step to step, and the turning of its links feeds that without bound. This is the least damping time
   that it gets, for a compliance of `give` along its row. It vanishes as the fourth power of the step. */
static double stilling_time(const Machinery *machinery, const JointRow *row, double give) {
    double step = machinery->step.length, mobility = 0;
    for (int side = 0; side < 2; side++)
        if (row->entry[side] != WORLD)
            mobility += lever_coupling(row->lever[side], row->lever[side]) /
                        machinery_body(machinery, row->entry[side])->mass;
    double swing = step * step * mobility / give;
    return STILLING_STEPS * step * (1 - 1 / (1 + swing * swing / (UNRESOLVED * UNRESOLVED)));
}

/* The spring pulls by the mean of three positions, weighted 1, 2, 1. That is stable at any stiffness, and
   unlike the last position alone it does not damp. */
static void aim_spring(JointRow *row, const Machinery *machinery, const Course *course) {
    const Spring *spring = &course->freedom->spring;
    double step = course->step->length, span = course->step->span,
           scale = row_scale(course->joint, course->plan);
    double stretch =
        course->value - (spring->rest ? *spring->rest : course->joint->start) - step * course->last_rate / 4;
    double damping =
        greater(spring->stiffness * stilling_time(machinery, row, scale * scale / spring->stiffness),
                spring->damping);
    double softness = 1 / (span * (step * spring->stiffness / 4 + damping));
    make_rigid(row);
    row->compliance = scale * scale * softness;
    row->wanted = -scale * softness * span * spring->stiffness * stretch;
}

static void aim_soft_lock(JointRow *row, const Machinery *machinery, const Course *course) {
    const JointEntry *joint = course->joint;
    double scale = row_scale(joint, course->plan);
    double give = scale * scale * joint->compliance[coordinate_is_angle(course->plan.coordinate)];
    Yield yield = law_yield(give, greater(stilling_time(machinery, row, give), joint->damping_time),
                            row_room(machinery, joint, course->plan, course->value),
                            scale * course->last_rate, course->step->length, course->step->span);
    make_rigid(row);
    row->compliance = yield.compliance;
    row->wanted = yield.wanted - scale * course->bend / course->step->length;
}

/* A taut distance joint pulls its ends into line. Where that would swing them faster than a step can follow,
   the excess is taken implicitly, which damps it. */
static void aim_sway(JointRow *row, const Machinery *machinery, double length) {
    double step = machinery->step.length, mobility = 0;
    for (int side = 0; side < 2; side++)
        if (row->entry[side] != WORLD)
            mobility += 1 / machinery_body(machinery, row->entry[side])->mass;
    double excess = step * machinery->step.span * vec3_length(machinery->joints[row->joint].force) / length -
                    1 / mobility;
    if (excess > 0 && isfinite(excess)) {
        make_rigid(row);
        row->compliance = 1 / excess;
    }
}

typedef struct Ends {
    Twist before[2], now[2], driven[2];
    JointSides sides;
    JointFrames frames, ahead; /* now, and after another step like the last */
    double turning;            /* the square of the faster body's turn in that step */
} Ends;

static Twist driven_part(Twist velocity, unsigned locked) {
    return (Twist){vec3_times(velocity.linear, free_axes(~locked)),
                   vec3_times(velocity.angular, free_axes(~locked >> 3))};
}

static Ends ends_of(const Machinery *machinery, const JointEntry *joint) {
    Ends ends;
    Pose poses[2];
    double step = machinery->step.length;
    machinery_poses(machinery, joint, poses);
    ends.sides = machinery_sides(machinery, joint);
    ends.frames = joint_frames(joint, poses);
    ends.turning = 0;
    for (int side = 0; side < 2; side++) {
        int32_t entry = joint->body[side];
        if (entry == WORLD) {
            ends.before[side] = ends.now[side] = ends.driven[side] = (Twist){0};
            continue;
        }
        ends.before[side] = machinery->named[entry].before;
        ends.now[side] = machinery_body(machinery, entry)->velocity;
        ends.driven[side] = driven_part(ends.now[side], machinery->controls->types[entry].locked);
        ends.turning = greater(ends.turning,
                               step * step * vec3_dot(ends.before[side].angular, ends.before[side].angular));
        poses[side] = pose_advanced(poses[side], ends.before[side], step);
    }
    ends.ahead = joint_frames(joint, poses);
    return ends;
}

/* A rate of zero would let a swinging body drift outward, and bringing it back would cost energy. So the bend
   of the path is foreseen from the last velocities. It fades where a step turns too far for that to hold. */
static Course course_of(const Machinery *machinery, const JointEntry *joint, RowPlan plan, const Ends *ends,
                        const Measure *measure) {
    double step = machinery->step.length, rate = measure_rate(measure, ends->before),
           straight = measure->value + step * rate;
    double bend = joint_measure(&ends->ahead, plan.coordinate, straight).value - straight,
           fade = 1 + ends->turning * ends->turning;
    return (Course){joint, row_freedom(machinery, joint, plan),       plan, &machinery->step, measure->value,
                    rate,  plan.coordinate == SWING ? 0 : bend / fade};
}

static void write_row(JointRow *row, const Machinery *machinery, int32_t number, int index, const Ends *ends,
                      double braking) {
    const JointEntry *joint = &machinery->scene->joints.at[number];
    RowPlan plan = joint_controls(machinery, joint)->rows[index];
    Measure measure = joint_measure(&ends->frames, plan.coordinate, machinery->joints[number].angle);
    Course course = course_of(machinery, joint, plan, ends, &measure);
    double scale = row_scale(joint, plan);
    row->joint = number;
    row->role = plan.role;
    row_set_directions(row, scale, &measure);
    row_set_levers(row, &ends->sides);
    row->wanted = row->low = row->high = row->compliance = 0;
    row->free_rate = scale * measure_rate(&measure, ends->now);
    row->demand = -scale * measure_rate(&measure, ends->driven);
    row->impulse = machinery->joints[number].impulses[index];
    if (joint_controls(machinery, joint)->removed)
        return;
    if (plan.role == ROW_LOCK && joint->compliance[coordinate_is_angle(plan.coordinate)] > 0) {
        aim_soft_lock(row, machinery, &course);
    } else if (plan.role == ROW_MOTOR) {
        aim_motor(row, &course, braking);
    } else if (plan.role == ROW_SPRING) {
        aim_spring(row, machinery, &course);
    } else if (plan.role == ROW_SWAY) {
        aim_sway(row, machinery, vec3_length(ends->frames.apart));
    } else {
        row->low = plan.role == ROW_LOCK ? -INFINITY : 0;
        row->high = INFINITY;
        row->wanted =
            -(scale * course.bend +
              (plan.role == ROW_LOCK ? 0 : greater(row_room(machinery, joint, plan, measure.value), 0))) /
            course.step->length;
    }
}

/* The rate that a unit impulse on a row gives it, with the rigid rows holding. Needs their factor. */
static double held_mobility(Machinery *machinery, const Mechanism *mechanism, size_t row) {
    Skyline shape = mechanism->shape;
    double *column = machinery->vector.at, mobility = machinery->matrix.at[skyline_at(shape, row, row)];
    for (size_t other = 0; other < shape.rows; other++) {
        size_t earlier = other < row ? other : row, later = other + row - earlier;
        column[other] = earlier >= skyline_first_column(shape, later)
                            ? machinery->matrix.at[skyline_at(shape, later, earlier)]
                            : 0;
    }
    skyline_forward(shape, machinery->factor.at, column);
    for (size_t other = 0; other < shape.rows; other++)
        mobility -= column[other] * column[other] * machinery->factor.at[skyline_at(shape, other, other)];
    return greater(mobility, 0);
}

/* A position motor with a force limit has to brake in time. It plans on half its force. */
static void plan_braking(Machinery *machinery, const Mechanism *mechanism, JointRow *rows) {
    bool factored = false;
    for (size_t i = 0, first = 0; i < mechanism->shape.rows; i++) {
        first = rows[i].joint == rows[first].joint ? first : i;
        const JointEntry *joint = &machinery->scene->joints.at[rows[i].joint];
        RowPlan plan = joint_controls(machinery, joint)->rows[i - first];
        const Motor *motor = &row_freedom(machinery, joint, plan)->motor;
        if (plan.role != ROW_MOTOR || !motor->position || motor->max_force == 0 ||
            joint_controls(machinery, joint)->removed)
            continue;
        for (size_t k = 0; k < mechanism->shape.rows && !factored; k++)
            machinery->included.at[k] = row_is_rigid(&rows[k]);
        if (!factored)
            machinery_factor(machinery, mechanism, rows);
        factored = true;
        Ends ends = ends_of(machinery, joint);
        double scale = row_scale(joint, plan),
               braking = motor->max_force / 2 * held_mobility(machinery, mechanism, i) / (scale * scale);
        write_row(&rows[i], machinery, rows[i].joint, (int)(i - first), &ends, braking);
    }
}

void mechanism_write_rows(Machinery *machinery, const Mechanism *mechanism, JointRow *rows) {
    Skyline shape = mechanism->shape;
    array_reserve(&machinery->matrix, shape.start[shape.rows]);
    array_reserve(&machinery->factor, shape.start[shape.rows]);
    array_reserve(&machinery->vector, shape.rows);
    array_reserve(&machinery->included, shape.rows);
    array_reserve(&machinery->trial_rows, shape.rows);
    JointRow *next = rows;
    for (size_t i = 0; i < mechanism->joints.count; i++) {
        const JointEntry *joint = &machinery->scene->joints.at[mechanism->joints.at[i]];
        int row_count = joint_controls(machinery, joint)->row_count;
        assert(row_count <= MOST_JOINT_ROWS);
        Ends ends = ends_of(machinery, joint);
        for (int index = 0; index < row_count; index++)
            write_row(next++, machinery, mechanism->joints.at[i], index, &ends, INFINITY);
    }
    assert(next == rows + shape.rows);
    mechanism_drop_redundant(machinery, mechanism, rows);
    plan_braking(machinery, mechanism, rows);
    for (JointRow *row = rows; row < next; row++)
        row->impulse = clamp(row->impulse, row->low, row->high);
}
