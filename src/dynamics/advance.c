#include "dynamics/advance.h"

#include "base/wide.h"
#include "dynamics/separation.h"
#include "model/sinks.h"

typedef struct Advance {
    Movement *movement;
    Domain *domain;
    const Motion *motions;
    const ContactSystem *separated;
    const Step *step;
    Error *error;
} Advance;

static const Twist *travel_of(const Advance *job, size_t index) {
    return job->movement->travel.count ? &job->movement->travel.at[index] : &job->motions[index].next;
}

/* A body that turns about another axis than that of its spin takes the spin along. Otherwise its moment of
   inertia about the spin would change, and its energy with it. */
static Vec3 spin_after_turn(const BodyType *type, Vec3 spin, Vec3 turn) {
    return type->round || type->locked & TURNING_AXES ? spin : quat_rotate(quat_from_turn(turn), spin);
}

static void spin_in_sleep(Body *body, double step) {
    if (vec3_dot(body->velocity.angular, body->velocity.angular) > 0)
        body_advance(body, body->velocity, step);
}

/* The step goes on until the other ranks have heard of it, and nothing on the way should meet such numbers.
 */
static void halt_body(Body *body, Pose origin, const Step *step, Error *error) {
    (void)fail(error, step->scene->path,
               "the state of %s is no longer finite at time %g; check the scene's units",
               scene_label(step->scene, body).text, step->time);
    body->position = origin.position;
    body->orientation = origin.orientation;
    body->velocity = (Twist){0};
}

static void advance_body(const Advance *job, size_t index) {
    const Step *step = job->step;
    Body *body = &job->domain->bodies.at[index];
    if (body_is_sleeper(body)) {
        spin_in_sleep(body, step->length);
        return;
    }
    Twist next = job->motions[index].next, travel = *travel_of(job, index);
    Pose origin = body_pose(body);
    travel = job->separated ? twist_add(travel, separation_velocity(job->separated, index, step)) : travel;
    body_advance(body, travel, step->length);
    if (job->separated || job->movement->travel.count)
        next.angular = spin_after_turn(&step->controls->types[body->entry], next.angular,
                                       vec3_scale(step->length, travel.angular));
    body->jolt = vec3_length(vec3_sub(next.linear, body->velocity.linear));
    body->velocity = next;
    if (scene_entry_is_named(step->scene, body->entry))
        warn_of_stray(step, job->domain->comm->rank, body, origin.position);
    if (!body_is_finite(body))
        halt_body(body, origin, step, job->error);
    else if (index >= job->domain->global_end)
        body->tile = tile_at(body->position, job->domain->tile_size);
}

/* The same for a batch of plain grains. */
typedef struct AdvancingGrains {
    size_t count, index[STRIP_LENGTH];
    VectorStrip position, travel, spin, shift, shifted_rim, change;
    Strip orientation[4], radius, jolt;
    WholeStrip tile[3], is_declined;
} AdvancingGrains;

static inline Quat orientation_in(const AdvancingGrains *batch, size_t i) {
    return (Quat){batch->orientation[0][i], batch->orientation[1][i], batch->orientation[2][i],
                  batch->orientation[3][i]};
}

static inline void set_pose(AdvancingGrains *batch, size_t i, Pose pose) {
    strip_set(&batch->position, i, pose.position);
    batch->orientation[0][i] = pose.orientation.w;
    batch->orientation[1][i] = pose.orientation.x;
    batch->orientation[2][i] = pose.orientation.y;
    batch->orientation[3][i] = pose.orientation.z;
}

static inline void add_grain(AdvancingGrains *batch, const Advance *job, size_t index) {
    const Body *body = &job->domain->bodies.at[index];
    size_t i = batch->count++;
    batch->index[i] = index;
    set_pose(batch, i, body_pose(body));
    strip_set(&batch->travel, i, travel_of(job, index)->linear);
    strip_set(&batch->spin, i, travel_of(job, index)->angular);
    strip_set(&batch->change, i, vec3_sub(job->motions[index].next.linear, body->velocity.linear));
    if (!job->separated)
        return;
    Twist shift = contact_system_rim_response(job->separated, index);
    strip_set(&batch->shift, i, shift.linear);
    strip_set(&batch->shifted_rim, i, shift.angular);
    batch->radius[i] = body->radius;
}

static inline void shift_lane(AdvancingGrains *batch, size_t i, double step) {
    Twist shift = limited_shift(
        (Twist){strip_get(&batch->shift, i), round_spin(strip_get(&batch->shifted_rim, i), batch->radius[i])},
        batch->radius[i], step);
    strip_set(&batch->travel, i, vec3_add(strip_get(&batch->travel, i), shift.linear));
    strip_set(&batch->spin, i, vec3_add(strip_get(&batch->spin, i), shift.angular));
}

WIDE static void shift_grains(AdvancingGrains *batch, double step) {
    FOR_STRIP (i, batch->count)
        shift_lane(batch, i, step);
}

/* It declines those that turn too far. */
static inline void advance_lane(AdvancingGrains *batch, size_t i, double step, double tile_size) {
    Vec3 half_turn = vec3_scale(0.5, vec3_scale(step, strip_get(&batch->spin, i)));
    Pose pose = {
        vec3_add_scaled(strip_get(&batch->position, i), step, strip_get(&batch->travel, i)),
        quat_normalised(quat_multiply(quat_from_moderate_turn(half_turn), orientation_in(batch, i)))};
    TileKey tile = tile_at(pose.position, tile_size);
    set_pose(batch, i, pose);
    batch->jolt[i] = vec3_length(strip_get(&batch->change, i));
    batch->tile[0][i] = tile.x;
    batch->tile[1][i] = tile.y;
    batch->tile[2][i] = tile.z;
    batch->is_declined[i] = !(vec3_dot(half_turn, half_turn) <= MODERATE_HALF_TURN);
}

WIDE static void advance_lanes(AdvancingGrains *batch, double step, double tile_size) {
    FOR_STRIP (i, batch->count)
        advance_lane(batch, i, step, tile_size);
}

static void advance_grains(AdvancingGrains *batch, const Advance *job) {
    if (job->separated)
        shift_grains(batch, job->step->length);
    advance_lanes(batch, job->step->length, job->domain->tile_size);
    for (size_t i = 0; i < batch->count; i++) {
        Body *body = &job->domain->bodies.at[batch->index[i]];
        Pose pose = {strip_get(&batch->position, i), orientation_in(batch, i)};
        const Twist *next = &job->motions[batch->index[i]].next;
        if (batch->is_declined[i] || !state_is_finite(pose, *next)) {
            advance_body(job, batch->index[i]);
            continue;
        }
        body->tile = (TileKey){batch->tile[0][i], batch->tile[1][i], batch->tile[2][i]};
        body->position = pose.position;
        body->orientation = pose.orientation;
        body->velocity = *next;
        body->jolt = batch->jolt[i];
    }
    batch->count = 0;
}

void advance_bodies(Movement *movement, Domain *domain, const Motions *motions,
                    const ContactSystem *separated, const Step *step, Error *error) {
    Advance job = {movement, domain, motions->at, separated, step, error};
    array_resize(&movement->origins, step->scene->measures.count > 0 ? domain->owned_end : 0);
    array_resize(&movement->jolts, movement->origins.count);
    if (!movement->batch)
        movement->batch = memory_aligned(sizeof *movement->batch);
    for (size_t i = 0; i < domain->owned_end; i++) {
        const Body *body = &domain->bodies.at[i];
        if (movement->origins.count) {
            movement->origins.at[i] = body->position;
            movement->jolts.at[i] = vec3_sub(motions->at[i].next.linear, body->velocity.linear);
        }
        if (i >= domain->global_end && is_plain_grain(body, step))
            add_grain(movement->batch, &job, i);
        else
            advance_body(&job, i);
        if (movement->batch->count == STRIP_LENGTH)
            advance_grains(movement->batch, &job);
    }
    advance_grains(movement->batch, &job);
}
