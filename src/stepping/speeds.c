#include "stepping/speeds.h"

#include "mechanics/rigid_motion.h"
#include "stepping/limits.h"
#include "stepping/swinging.h"

/* A longer path makes the search slow. */
#define MOST_TILES_CROSSED 2

static Twist expected_velocity(const Body *body, const Step *step) {
    if (!scene_entry_is_named(step->scene, body->entry))
        return body->velocity;
    const BodyControls *own = &step->controls->bodies[body->entry];
    if (own->drive.on.text && step->number > 0)
        return body->velocity;
    Body driven = *body;
    body_follow_signals(&driven, &(BodyControls){.drive = own->drive, .signal_frame = own->signal_frame},
                        &step->controls->types[body->entry], 0,
                        &(Step){.time = step->time, .length = isinf(step->length) ? 0 : step->length});
    return driven.velocity;
}

/* In longest turns per unit of time. A sphere's spin matters only to its joints. */
static double turning_rate(Collider self, const Step *step) {
    const BodyType *type = &step->controls->types[self.body->entry];
    if (type->round && self.shape->type == SHAPE_SPHERE && type->mechanism == NO_MECHANISM)
        return 0;
    return type->mechanism != NO_MECHANISM
               ? vec3_length(self.next->angular) / LONGEST_TURN
               : vec3_length(type->round ? self.next->angular : visible_spin(self, self.next->angular)) /
                     (scene_entry_is_named(step->scene, self.body->entry) ? LONGEST_TURN : LONGEST_TUMBLE);
}

/* A bound on how much faster than its body a neighbouring image moves. */
static double image_speed(const Cell *cell) {
    double speed = 0;
    for (int k = 0; k < CELL_FREEDOMS && cell_deforms(cell); k++)
        speed += fabs(cell->state->rate[k]);
    return speed;
}

SpeedLimits limits_by_speeds(Search *search, const Step *step) {
    enum { RATE, RIM, NAMED, CURVATURE, HIGHEST, LOWEST = HIGHEST + 3, EXTREMES = LOWEST + 3 };
    const Domain *domain = search->domain;
    double extremes[EXTREMES] = {fastest_swinging(domain, step) / LONGEST_TURN};
    Bounds velocities = {vec3_all(INFINITY), vec3_all(-INFINITY)};
    array_resize(&search->motions, domain->owned_end);
    for (size_t i = 0; i < domain->owned_end; i++) {
        Body *body = &domain->bodies.at[i];
        Twist expected = search->motions.at[i].next = expected_velocity(body, step);
        Vec3 velocity = expected.linear;
        if (step->controls->types[body->entry].removed)
            continue;
        extremes[CURVATURE] = greater(1 / body->radius, extremes[CURVATURE]);
        velocities = bounds_union(velocities, (Bounds){velocity, velocity});
        if (body_is_sleeper(body))
            continue;
        /* A drive that is about to start must find the sleepers that it will pass. */
        if (body_is_fixed(body) && twist_dot(expected, expected) > 0)
            body->sleep.stillness = STIRRING;
        Collider self = search_collider(search, (int32_t)i);
        double crossing =
            i < domain->global_end ? 0 : vec3_length(velocity) / (MOST_TILES_CROSSED * domain->tile_size);
        extremes[RATE] = greater(greater(turning_rate(self, step), crossing), extremes[RATE]);
        extremes[RIM] = greater(outline_speed(self), extremes[RIM]);
        if (scene_entry_is_named(step->scene, body->entry) && !body_is_fixed(body))
            extremes[NAMED] = greater(vec3_length(velocity) + outline_speed(self), extremes[NAMED]);
    }
    for (int axis = 0; axis < 3; axis++) {
        extremes[HIGHEST + axis] = vec3_component(velocities.high, axis);
        extremes[LOWEST + axis] = -vec3_component(velocities.low, axis);
    }
    comm_max_each(domain->comm, extremes, EXTREMES);
    Vec3 spread = {extremes[HIGHEST] + extremes[LOWEST], extremes[HIGHEST + 1] + extremes[LOWEST + 1],
                   extremes[HIGHEST + 2] + extremes[LOWEST + 2]};
    double fastest = vec3_length(spread) + 2 * extremes[RIM] + image_speed(&domain->cell);
    return (SpeedLimits){1 / extremes[RATE],
                         extremes[CURVATURE] > 0 ? LONGEST_PASS / (extremes[CURVATURE] * fastest) : INFINITY,
                         LONGEST_PASS / (extremes[CURVATURE] * extremes[NAMED])};
}
