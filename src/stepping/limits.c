#include "stepping/limits.h"

#include "base/angle.h"

/* Of the time in which an acceleration gives a speed of one radius in that time. Then the slowest bounce
   rises by under 5% of a radius. A stress presses on grains that hold each other, which never fly so freely.
 */
#define FALL_SHARE 0.1
#define PRESS_SHARE 0.25

#define STEPS_IN_PERIOD 32
/* A spring that would shorten the steps by more than this is meant to be rigid, and is solved as such. */
#define STIFFEST_SPRING 30

/* In grain radii: how far the change of a drive's speed within a step may take it. */
#define LONGEST_SWERVE 0.1
#define LONGEST_STRAIN 0.05
/* Of the particles that would fill a pour's region, those that a step may bring. */
#define POUR_SHARE 0.02

static double peak(const Signal *signals, size_t count, const Step *step) {
    return signals_peak(signals, count, step->time, step->length);
}

/* By how much they change. A sine's period has its own limit. */
static double swing(const Signal *signals, size_t count, const Step *step) {
    double squares = 0;
    for (size_t i = 0; signals && i < count; i++) {
        SignalRange range = signal_range(&signals[i], step->time, step->length);
        squares += signals[i].table.count > 0 ? (range.high - range.low) * (range.high - range.low) : 0;
    }
    return sqrt(squares);
}

static bool moves_freely(const Step *step, int32_t entry) {
    return entry != WORLD && !step->scene->bodies.at[entry].fixed && !step->controls->types[entry].removed;
}

/* Of a named body, or else of the grains that it may meet. */
static double size_of(const Scene *scene, size_t entry) {
    const Shape *shape = &scene->bodies.at[entry].shape;
    return shape->type == SHAPE_PLANE ? scene->grain_radius : lesser(shape->enclosing, scene->grain_radius);
}

/* The most that a unit force can accelerate a named body, or a unit torque turn it. */
static double mobility_of(const Step *step, int32_t entry, bool turning) {
    if (!moves_freely(step, entry))
        return 0;
    const BodyEntry *body = &step->scene->bodies.at[entry];
    if (!turning)
        return 1 / body->mass;
    if (body->shape.type == SHAPE_PLANE)
        return 0;
    double least = -vec3_largest(vec3_negated(body->unit_inertia.values));
    return 1 / (body->mass * body->shape.enclosing * body->shape.enclosing * least);
}

/* One of a joint's two free coordinates. */
typedef struct Axis {
    const JointEntry *joint;
    const Freedom *freedom; /* null if the joint has been removed */
    bool turns;
} Axis;

static size_t first_axis(const NamedShare *share) {
    return 2 * (size_t)share->joints.first;
}

static size_t end_axis(const NamedShare *share) {
    return 2 * (size_t)share->joints.end;
}

static Axis axis_at(const Step *step, size_t index) {
    const JointEntry *joint = &step->scene->joints.at[index / 2];
    const JointControls *controls = &step->controls->joints[index / 2];
    return (Axis){joint,
                  controls->removed ? NULL
                  : index % 2       ? &controls->turn
                                    : &controls->main,
                  index % 2 || coordinate_is_angle(joint_main_coordinate(joint->type))};
}

static double axis_mobility(const Step *step, Axis axis) {
    return mobility_of(step, axis.joint->body[0], axis.turns) +
           mobility_of(step, axis.joint->body[1], axis.turns);
}

/* A fluid lets a fine grain gain speed only for its relaxation time. This pace gives the step in which it
 then falls a tenth of its radius. */
static double pace_of_grains(const Step *step, double gravity) {
    const Scene *scene = step->scene;
    double pace = gravity / scene->grain_radius, slowest = 0;
    for (const ParticleEntry *entry = scene->particles.at;
         entry < scene->particles.at + scene->particles.count; entry++) {
        double radius = entry->source == PARTICLES_PLACED ? entry->scale.max * entry->shape.enclosing
                                                          : scene->grain_radius;
        slowest = greater(2 * greater(scene->materials.at[entry->material].density, scene->fluid.density) *
                              radius * radius / (9 * scene->fluid.viscosity),
                          slowest);
    }
    return lesser(pace * slowest * pace * slowest, pace);
}

/* The greatest acceleration, in radii or radians. */
static double greatest_pace(const Step *step, const NamedShare *share) {
    const Scene *scene = step->scene;
    double gravity = vec3_length(step->controls->gravity),
           pace = scene->particles.count > 0 ? pace_of_grains(step, gravity) : 0;
    for (int32_t i = share->bodies.first; i < share->bodies.end; i++) {
        const BodyControls *body = &step->controls->bodies[i];
        if (!moves_freely(step, i))
            continue;
        pace = greater((gravity + peak(body->force, 3, step) * mobility_of(step, i, false)) /
                           size_of(scene, (size_t)i),
                       pace);
        pace = greater(peak(body->torque, 3, step) * mobility_of(step, i, true), pace);
    }
    for (size_t i = first_axis(share); i < end_axis(share); i++) {
        Axis axis = axis_at(step, i);
        if (axis.freedom)
            pace = greater(peak(axis.freedom->motor.force, 1, step) * axis_mobility(step, axis) /
                               (axis.turns ? 1 : scene->grain_radius),
                           pace);
    }
    return pace;
}

static double greatest_stress(const Step *step, const NamedShare *share) {
    double stress = 0;
    for (int k = 0; k < CELL_FREEDOMS; k++)
        stress = greater(peak(step->controls->cell.stress[k], 1, step), stress);
    for (int32_t i = share->bodies.first; i < share->bodies.end; i++)
        if (!step->controls->types[i].removed)
            stress = greater(peak(step->controls->bodies[i].stress, 1, step), stress);
    return stress;
}

/* A bridge draws grains across a gap, as gravity does. In longer steps they jitter, and a wet bed packs
 * itself. */
double limit_by_bridges(const Scene *scene, const Controls *controls) {
    double pace = 0;
    for (size_t i = 0; i < scene->particles.count; i++) {
        int32_t entry = (int32_t)(scene->bodies.count + i);
        double mass =
            scene->materials.at[scene->particles.at[i].material].density * sphere_volume(scene->grain_radius);
        pace = greater(controls_laws(controls, entry, entry)->capillarity / mass, pace);
    }
    return FALL_SHARE / sqrt(pace);
}

double limit_by_forces(const Step *step, const NamedShare *share, double pushed) {
    enum { PACE, PUSHED, STRESS, EXTREMES };
    const Scene *scene = step->scene;
    double most[EXTREMES] = {greatest_pace(step, share), pushed, greatest_stress(step, share)};
    comm_max_each(share->comm, most, EXTREMES);
    return lesser(
        lesser(FALL_SHARE / sqrt(most[PACE] + most[PUSHED]), limit_by_bridges(scene, step->controls)),
        PRESS_SHARE * scene->grain_radius * sqrt(scene->least_density / most[STRESS]));
}

static double faster(double frequency, const Signal *signals, size_t count) {
    for (size_t i = 0; signals && i < count; i++)
        frequency = greater(signals[i].amplitude != 0 ? fabs(signals[i].frequency) : 0, frequency);
    return frequency;
}

double limit_by_periods(const Step *step, const NamedShare *share, double fall) {
    const Controls *controls = step->controls;
    double frequency = faster(0, step->scene->fluid.velocity, 3);
    for (int k = 0; k < CELL_FREEDOMS; k++)
        frequency = faster(faster(frequency, controls->cell.stress[k], 1), controls->cell.strain_rate[k], 1);
    for (int32_t i = share->bodies.first; i < share->bodies.end; i++) {
        const BodyControls *body = &controls->bodies[i];
        const Signal *vectors[] = {body->force,         body->torque,         body->drive.linear,
                                   body->drive.angular, body->surface.linear, body->surface.angular};
        for (size_t k = 0; k < COUNT_OF(vectors) && !controls->types[i].removed; k++)
            frequency = faster(faster(frequency, vectors[k], 3), body->stress, 1);
        frequency = faster(frequency, body->surface.speed, 1);
    }
    for (size_t i = first_axis(share); i < end_axis(share); i++) {
        Axis axis = axis_at(step, i);
        if (!axis.freedom)
            continue;
        const Motor *motor = &axis.freedom->motor;
        frequency = faster(faster(faster(frequency, motor->speed, 1), motor->position, 1), motor->force, 1);
        double own = sqrt(axis.freedom->spring.stiffness * axis_mobility(step, axis)) / (2 * PI);
        if (isinf(fall) || own * STEPS_IN_PERIOD * fall < STIFFEST_SPRING)
            frequency = greater(own, frequency);
    }
    return 1 / (STEPS_IN_PERIOD * named_share_max(share, frequency));
}

/* A motor's speed is not in the bodies' velocities until it has acted. */
static double limit_by_motor(const Step *step, Axis axis) {
    const Motor *motor = &axis.freedom->motor;
    double lever = axis.turns ? axis.joint->size : 1, radius = step->scene->grain_radius;
    double speed = peak(motor->speed, 1, step),
           change = step->number == 0 ? speed : swing(motor->speed, 1, step);
    if (motor->position && isfinite(step->length))
        speed = swing(motor->position, 1, step) / step->length;
    if (motor->position && motor->max_speed > 0)
        speed = lesser(speed, motor->max_speed);
    return lesser((axis.turns ? LONGEST_TURN : LONGEST_PASS * axis.joint->size) / speed,
                  LONGEST_PASS * radius / (lever * change));
}

static double limit_by_pour(const Step *step, const Ledger *ledger, size_t index) {
    const ParticleEntry *entry = &step->scene->particles.at[index];
    double stop = step->controls->pours[index].stop;
    bool runs = entry->rate > 0 && !step->controls->types[step->scene->bodies.count + index].removed &&
                time_has_reached(step->time, entry->start) &&
                !(stop > 0 && time_has_reached(step->time, stop)) &&
                !(entry->most_poured > 0 && ledger->poured[index] >= (double)entry->most_poured);
    return runs ? greater(POUR_SHARE * particle_capacity(entry), 1) / entry->rate : INFINITY;
}

double limit_by_drives(const Step *step, const NamedShare *share, const Ledger *ledger) {
    const Scene *scene = step->scene;
    /* A flow's speed is not in the grains' velocities until it has acted. */
    const Fluid *fluid = &scene->fluid;
    double limit = LONGEST_PASS * scene->grain_radius /
                   (step->number == 0 ? greater(peak(fluid->velocity, 3, step), fluid->field.longest)
                                      : swing(fluid->velocity, 3, step));
    for (int k = 0; k < CELL_FREEDOMS; k++)
        limit = lesser(LONGEST_STRAIN / peak(step->controls->cell.strain_rate[k], 1, step), limit);
    for (int32_t i = share->bodies.first; i < share->bodies.end; i++) {
        Drive drive = step->controls->bodies[i].drive;
        if (!step->controls->types[i].removed)
            limit = lesser(lesser(LONGEST_SWERVE * scene->grain_radius / swing(drive.linear, 3, step),
                                  LONGEST_TURN / peak(drive.angular, 3, step)),
                           limit);
    }
    for (size_t i = first_axis(share); i < end_axis(share); i++)
        if (axis_at(step, i).freedom)
            limit = lesser(limit_by_motor(step, axis_at(step, i)), limit);
    for (size_t i = 0; i < scene->particles.count; i++)
        limit = lesser(limit_by_pour(step, ledger, i), limit);
    return -named_share_max(share, -limit);
}
