#include "dynamics/movement.h"

/* The gyroscopic torque is taken at the middle of the step. A rotor's bearings keep it from tumbling, so they
must be in that middle too, or they would brake it in taking the tumble back. Their last torque stands in. */
static Vec3 half_joint_kick(const Machinery *machinery, const Body *body, const NamedState *state,
                            double step) {
    Response response = machinery_response(machinery, body->entry);
    Vec3 torque = quat_rotate(quat_from_turn(vec3_scale(step, body->velocity.angular)), state->joint_torque);
    return response_to(&response, response_lever(&response, (Twist){.angular = torque}),
                       step / 2 / body->mass)
        .angular;
}

static void move_named_body(Domain *domain, Machinery *machinery, size_t index, const Step *step) {
    const Controls *controls = step->controls;
    Body *body = &domain->bodies.at[index];
    NamedState *state = &machinery->named[body->entry];
    state->index = (int32_t)index;
    state->before = body->velocity;
    if (body_is_sleeper(body))
        return;
    Vec3 held = controls->types[body->entry].mechanism == NO_MECHANISM
                    ? vec3_all(0)
                    : half_joint_kick(machinery, body, state, step->span);
    body->velocity.angular = vec3_add(body->velocity.angular, held);
    body_move_freely(body, &controls->types[body->entry], controls->gravity, step->span);
    body->velocity.angular = vec3_sub(body->velocity.angular, held);
    body->velocity.linear = vec3_add(body->velocity.linear, state->servo_kick);
    body_follow_signals(body, &controls->bodies[body->entry], &controls->types[body->entry],
                        state->least_moment, step);
    const Drive *drive = &controls->bodies[body->entry].drive;
    if (drive->on.text)
        body_ride(body, machinery_body(machinery, drive->carrier),
                  step->scene->bodies.at[drive->carrier].pose.orientation, step->length);
}

void move_one_freely(Domain *domain, Motions *motions, Machinery *machinery, size_t index, const Step *step) {
    Body *body = &domain->bodies.at[index];
    if (scene_entry_is_named(step->scene, body->entry))
        move_named_body(domain, machinery, index, step);
    else if (!body_sleeps(body))
        body_move_freely(body, &step->controls->types[body->entry], step->controls->gravity, step->span);
    if (step->scene->flat && !scene_entry_is_named(step->scene, body->entry))
        body_follow_signals(body, &(BodyControls){.signal_frame = QUAT_IDENTITY},
                            &step->controls->types[body->entry], 0, step);
    motions->at[index].next = body->velocity;
}

void move_freely(Movement *movement, Domain *domain, Motions *motions, Machinery *machinery,
                 const Step *step) {
    movement->travel.count = 0;
    array_resize(motions, domain->owned_end);
    FOR_BUSY_BODIES (i, domain) {
        Body *body = &domain->bodies.at[i];
        if (!step->scene->flat && is_plain_grain(body, step)) {
            /* Kept in registers, since reading the body's velocity back would stall the processor. */
            Twist free = {vec3_add_scaled(body->velocity.linear, step->span, step->controls->gravity),
                          body->velocity.angular};
            body->velocity.linear = free.linear;
            motions->at[i].next = free;
        } else {
            move_one_freely(domain, motions, machinery, i, step);
        }
    }
}

void take_solved_velocities(Search *search, const ContactSystem *system) {
    Domain *domain = search->domain;
    Motion *motions = search->motions.at;
    FOR_BUSY_BODIES (i, domain)
        if (!body_sleeps(&domain->bodies.at[i]))
            motions[i].next = twist_add(domain->bodies.at[i].velocity, contact_system_response(system, i));
    halo_update_motions(&search->halo, domain, motions);
}

void take_leaving_velocities(Movement *movement, Search *search, const ContactSystem *system) {
    array_resize(&movement->travel, search->domain->owned_end);
    for (size_t i = 0; i < movement->travel.count; i++)
        movement->travel.at[i] = search->motions.at[i].next;
    take_solved_velocities(search, system);
}
