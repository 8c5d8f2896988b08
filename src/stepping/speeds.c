#include "stepping/speeds.h"

#include "contact/envelope.h"
#include "mechanics/rigid_motion.h"
#include "stepping/limits.h"
#include "stepping/squeezing.h"
#include "stepping/swinging.h"

/* A longer path makes the search slow. */
#define MOST_TILES_CROSSED 2

/* Among grains, the limit on passing holds for the pairs that carry the energy of their relative motion. Any
   one pair may pass this many times as far. */
#define OUTLIER 3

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

/* How fast its outline moves by turning. */
static double rim_speed(Collider self) {
    double spin = vec3_length(visible_spin(self, self.next->angular));
    return spin > 0 ? spin * self.body->radius : 0;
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
    enum { RATE, RIM, CURVATURE, HIGHEST, LOWEST = HIGHEST + 3, EXTREMES = LOWEST + 3 };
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
        extremes[RIM] = greater(rim_speed(self), extremes[RIM]);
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
                         extremes[CURVATURE] > 0 ? LONGEST_PASS / (extremes[CURVATURE] * fastest) : INFINITY};
}

/* In radii of the smaller per unit of time. Nothing passes a plane but across it. */
static double passing_rate(Collider small, Collider large, const Controls *controls) {
    if (small.body->radius > large.body->radius)
        return passing_rate(large, small, controls);
    if (large.shape->type == SHAPE_SPHERE && small.shape->type == SHAPE_SPHERE &&
        !outweighs(large.body, small.body))
        return vec3_length(vec3_sub(small.next->linear, large.next->linear)) / small.body->radius;
    Twist outline = {large.next->linear, visible_spin(large, large.next->angular)};
    Vec3 relative = vec3_sub(small.next->linear,
                             velocity_at(&outline, vec3_sub(small.body->position, large.body->position)));
    double speed = large.shape->type == SHAPE_PLANE
                       ? fabs(vec3_dot(relative, collider_nearest(large, small.body->position).normal))
                       : vec3_length(relative);
    if (controls->uses.compliance && outweighs(large.body, small.body)) {
        double approach = vec3_dot(
            relative, vec3_direction(vec3_sub(large.body->position, small.body->position), vec3_axis(2)));
        speed = greater(approach * crushing_haste(small.body, large.body, approach, controls), speed);
    }
    return (speed + rim_speed(small)) / small.body->radius;
}

/* Of all near pairs. */
enum { ENERGY, WEIGHTED_SQUARES, FASTEST, PASSING_SUMS };

/* Whether the pair's own course matters, and not only its part in that of a bed. */
static bool stands_out(const Scene *scene, const Body *a, const Body *b) {
    return (scene_entry_is_named(scene, a->entry) && !body_is_fixed(a)) ||
           (scene_entry_is_named(scene, b->entry) && !body_is_fixed(b)) || outweighs(a, b) || outweighs(b, a);
}

static void tally_passing(Tally sums[PASSING_SUMS], const Search *search, size_t tile, const Step *step) {
    double energy = 0, squares = 0, fastest = 0;
    for (size_t i = search->tile_start.at[tile]; i < search->tile_start.at[tile + 1]; i++) {
        search_prefetch_guest(search, i, true);
        Collider host = search_collider(search, search->pairs.at[i].host),
                 guest = search_collider(search, search->pairs.at[i].guest);
        double rate = passing_rate(host, guest, step->controls), speed = rate * pair_size(host, guest),
               weight = greater(host.body->mass, guest.body->mass) * speed * speed;
        fastest = greater(stands_out(step->scene, host.body, guest.body) ? rate : rate / OUTLIER, fastest);
        energy += weight;
        squares += weight * rate * rate;
    }
    tally_add(&sums[ENERGY], energy);
    tally_add(&sums[WEIGHTED_SQUARES], squares);
    tally_raise(&sums[FASTEST], fastest);
}

bool limit_by_passing(Search *search, const Step *step, double *limit, Error *error) {
    Domain *domain = search->domain;
    if (!search_pairs(search, step, error))
        return false;
    Tally sums[PASSING_SUMS] = {0};
    for (size_t tile = 0; tile < domain->tiles.count; tile++)
        tally_passing(sums, search, tile, step);
    domain->bodies.count = domain->owned_end;
    comm_tally(domain->comm, sums, PASSING_SUMS);
    double energy = tally_sum(&sums[ENERGY]),
           typical = energy > 0 ? sqrt(tally_sum(&sums[WEIGHTED_SQUARES]) / energy) : 0;
    *limit = LONGEST_PASS / greater(typical, sums[FASTEST].largest);
    return true;
}
