#include "dynamics/pushes.h"

#include "dynamics/named_states.h"

void pushes_expect(Pushes *pushes, size_t bodies) {
    if (!pushes->expected)
        array_reset_zeroed(&pushes->wrenches, bodies);
    pushes->expected = true;
}

void pushes_add(Pushes *pushes, size_t body, Wrench wrench) {
    Wrench *sum = &pushes->wrenches.at[body];
    *sum = (Wrench){vec3_add(sum->force, wrench.force), vec3_add(sum->torque, wrench.torque)};
}

void pushes_expect_drag(Pushes *pushes, size_t bodies) {
    pushes_expect(pushes, bodies);
    if (!pushes->has_drag)
        array_reset_zeroed(&pushes->drags, bodies);
    pushes->has_drag = true;
}

void pushes_add_drag(Pushes *pushes, size_t body, double coefficient, Vec3 flow) {
    pushes->drags.at[body].coefficient += coefficient;
    pushes_add(pushes, body, (Wrench){.force = vec3_scale(coefficient, flow)});
}

static void set_free_velocity(Body *body, Twist *kick, Twist velocity) {
    *kick = twist_add(*kick, twist_add(velocity, twist_scale(-1, body->velocity)));
    body->velocity = velocity;
}

static void apply_drag(Drag *drag, Body *body, Twist *kick, double span) {
    drag->mass = body->mass;
    body->mass += span * drag->coefficient;
    set_free_velocity(body, kick, twist_scale(drag->mass / body->mass, body->velocity));
}

static Twist kick_of(const Machinery *machinery, const Body *body, Wrench wrench) {
    const Scene *scene = machinery->scene;
    Response response = scene_entry_is_named(scene, body->entry)
                            ? machinery_response(machinery, body->entry)
                            : body_response(body, &machinery->controls->types[body->entry], 0);
    return response_to(&response, response_lever(&response, (Twist){wrench.force, wrench.torque}),
                       machinery->step.span / body->mass);
}

void apply_pushes(Pushes *pushes, Domain *domain, Motions *motions, Machinery *machinery) {
    machinery->pushes = NULL;
    pushes->hardest = 0;
    if (!pushes->expected)
        return;
    pushes->expected = false;
    array_reset_zeroed(&pushes->kicks, domain->owned_end);
    machinery->pushes = pushes->kicks.at;
    for (size_t i = 0; i < domain->owned_end; i++) {
        Body *body = &domain->bodies.at[i];
        if (body_is_held(body))
            continue;
        pushes->kicks.at[i] = kick_of(machinery, body, pushes->wrenches.at[i]);
        body->velocity = twist_add(body->velocity, pushes->kicks.at[i]);
        if (pushes->has_drag && pushes->drags.at[i].coefficient > 0)
            apply_drag(&pushes->drags.at[i], body, &pushes->kicks.at[i], machinery->step.span);
        motions->at[i].next = body->velocity;
        if (!pushes->is_by_fluid_alone)
            pushes->hardest =
                greater(vec3_length(pushes->kicks.at[i].linear) / (machinery->step.span * body->radius),
                        pushes->hardest);
    }
}

/* A contact's laws tell the approach of its bodies from what this step's forces add, also for a ghost. */
static void share_kicks(Pushes *pushes, Machinery *machinery, Halo *halo, const Domain *domain) {
    if (!machinery->pushes)
        return;
    array_resize(&pushes->kicks, domain->bodies.count);
    halo_update(halo, domain, pushes->kicks.at, sizeof(Twist));
    machinery->pushes = pushes->kicks.at;
}

void share_pushes(Pushes *pushes, Machinery *machinery, Halo *halo, const Domain *domain) {
    begin_named_ghosts(machinery, halo, domain);
    share_kicks(pushes, machinery, halo, domain);
}

void settle_drags(Pushes *pushes, Domain *domain, const Motions *motions, Machinery *machinery, Halo *halo) {
    if (!pushes->has_drag)
        return;
    for (size_t i = 0; i < pushes->drags.count; i++) {
        Body *body = &domain->bodies.at[i];
        double mass = pushes->drags.at[i].mass;
        if (mass == 0)
            continue;
        Twist next = motions->at[i].next, by_contacts = twist_add(next, twist_scale(-1, body->velocity));
        set_free_velocity(body, &pushes->kicks.at[i],
                          twist_add(next, twist_scale(-body->mass / mass, by_contacts)));
        body->mass = mass;
    }
    halo_update_bodies(halo, domain);
    share_kicks(pushes, machinery, halo, domain);
}

/* A jolt foretells how far contacts will turn a body from its free path, which the drag makes less. */
void end_drags(Pushes *pushes, Domain *domain, double span) {
    for (size_t i = 0; i < pushes->drags.count; i++) {
        const Drag *drag = &pushes->drags.at[i];
        if (drag->mass > 0)
            domain->bodies.at[i].jolt *= drag->mass / (drag->mass + span * drag->coefficient);
    }
    pushes->drags.count = 0;
    pushes->has_drag = false;
}

void pushes_free(Pushes *pushes) {
    free_all(pushes->wrenches.at, pushes->kicks.at, pushes->drags.at);
}
