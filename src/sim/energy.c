/* The energy balance. In a step, the kinetic energy changes by exactly each impulse times the mean of the
   velocities before and after it. That identity holds the potential energy half a step back. */
#include "sim/stages.h"

static double body_energy(const Simulation *simulation, const Body *body, bool potential) {
    const Scene *scene = simulation->scene;
    if (potential)
        return -body->mass * vec3_dot(scene->gravity, vec3_add_scaled(body->position, -scene->time.step / 2,
                                                                      body->velocity.linear));
    return body_kinetic_energy(body, &scene->makes[body->entry]);
}

Energy energy_now(Simulation *simulation) {
    const Domain *domain = &simulation->domain;
    Tally parts[2] = {0};
    for (size_t i = domain_first_counted(domain); i < domain->owned_end; i++)
        for (int part = 0; part < 2; part++)
            tally_add(&parts[part], body_energy(simulation, &domain->bodies.at[i], part));
    team_tally(simulation->team, parts, 2);
    return (Energy){tally_sum(&parts[0]), tally_sum(&parts[1])};
}

void energy_charge(Simulation *simulation, double *account) {
    if (!simulation->scene->uses.energy)
        return;
    Energy energy = energy_now(simulation);
    if (account)
        *account += energy.kinetic + energy.potential - simulation->charged_energy;
    simulation->charged_energy = energy.kinetic + energy.potential;
}

/* A body's mean velocity over the solve, split into what impulses can change and what is prescribed. */
typedef struct Share {
    Twist moved, driven;
} Share;

static Share share_of(const Simulation *simulation, int32_t index) {
    const Body *body = &simulation->domain.bodies.at[index];
    const Cell *cell = &simulation->domain.cell;
    const Machinery *machinery = &simulation->machinery;
    Shift shift = cell_shift_of(cell, body->tile);
    Twist mean = twist_scale(0.5, twist_add(body->velocity, simulation->search.motions.at[index].next));
    mean.linear = vec3_add_scaled(mean.linear, -0.5, machinery_kick(machinery, body));
    unsigned locked = simulation->scene->makes[body->entry].locked;
    Twist driven = {vec3_times(mean.linear, free_axes(~locked)),
                    vec3_times(mean.angular, free_axes(~locked >> 3))};
    driven.linear = vec3_add_scaled(
        driven.linear, 0.5,
        vec3_add(cell_image(cell, shift, cell->state->rate), cell_image(cell, shift, cell->next_rate)));
    return (Share){twist_add(mean, twist_scale(-1, driven)), driven};
}

enum { WORK, DISSIPATION, ACCOUNTS };

static void book_contact(const Simulation *simulation, size_t index, Tally accounts[ACCOUNTS]) {
    const ContactSystem *system = &simulation->system;
    const Contact *contact = &system->contacts.at[index];
    Vec3 impulse = contact_system_impulse(system, contact), torque = contact_system_torque(system, contact);
    double gained = 0, supplied = 0;
    for (int side = 0; side < 2; side++) {
        int32_t body = side ? contact->guest : contact->host,
                entry = simulation->domain.bodies.at[body].entry;
        Share share = share_of(simulation, body);
        Vec3 arm = simulation->arms.at[2 * index + (size_t)side],
             sliding = vec3_across(impulse, contact_system_normal(system, contact));
        Twist on_body =
            twist_scale(side ? -1 : 1, (Twist){impulse, vec3_add(torque, vec3_cross(arm, impulse))});
        gained += twist_dot(on_body, share.moved);
        supplied -= twist_dot(on_body, share.driven);
        if (scene_entry_is_named(simulation->scene, entry))
            supplied -= (side ? -1 : 1) *
                        vec3_dot(sliding, velocity_at(&simulation->machinery.named[entry].surface, arm));
    }
    tally_add(&accounts[WORK], supplied);
    tally_add(&accounts[DISSIPATION], supplied - gained);
}

static void book_joint_row(const Simulation *simulation, const JointRow *row, Tally accounts[ACCOUNTS]) {
    double gained = 0, supplied = 0;
    for (int side = 0; side < 2; side++) {
        int32_t entry = simulation->scene->joints.at[row->joint].body[side];
        Share share = entry == WORLD ? (Share){{{0, 0, 0}, {0, 0, 0}}, {{0, 0, 0}, {0, 0, 0}}}
                                     : share_of(simulation, simulation->machinery.named[entry].index);
        gained += row->impulse * twist_dot(row->side[side], share.moved);
        supplied -= row->impulse * twist_dot(row->side[side], share.driven);
    }
    supplied = row->role == ROW_MOTOR ? gained : supplied;
    tally_add(&accounts[WORK], supplied);
    tally_add(&accounts[DISSIPATION], supplied - gained);
}

/* A pushed particle's velocity in the last step. Its tumbling since then has not changed its energy. */
static Twist velocity_before_push(const Simulation *simulation, size_t index) {
    const Body *body = &simulation->domain.bodies.at[index];
    return (Twist){vec3_sub(body->velocity.linear, machinery_kick(&simulation->machinery, body)),
                   vec3_sub(body->velocity.angular, simulation->machinery.pushes[index].angular)};
}

/* What forces, torques and drives have done to a body itself. */
static double applied_work(const Simulation *simulation, size_t index, Twist was) {
    const Scene *scene = simulation->scene;
    Body free = simulation->domain.bodies.at[index], before = free;
    Vec3 mean = vec3_scale(0.5, vec3_add(was.linear, simulation->search.motions.at[index].next.linear));
    Vec3 kick =
        vec3_add_scaled(vec3_sub(free.velocity.linear, was.linear), -scene->time.step, scene->gravity);
    before.velocity.angular = was.angular;
    return free.mass * vec3_dot(kick, mean) + body_energy(simulation, &free, false) -
           body_energy(simulation, &before, false);
}

void energy_book_impulses(Simulation *simulation) {
    const Domain *domain = &simulation->domain;
    const JointSystem *joints = &simulation->system.joints;
    Tally accounts[ACCOUNTS] = {0};
    for (size_t i = 0; i < simulation->system.contacts.count; i++)
        if (contact_system_bears(&simulation->system, &simulation->system.contacts.at[i]))
            book_contact(simulation, i, accounts);
    for (size_t i = 0; i < joints->rows.count; i++)
        book_joint_row(simulation, &joints->rows.at[i], accounts);
    for (size_t i = domain_first_counted(domain); i < domain->owned_end; i++) {
        int32_t entry = domain->bodies.at[i].entry;
        if (scene_entry_is_named(simulation->scene, entry))
            tally_add(&accounts[WORK],
                      applied_work(simulation, i, simulation->machinery.named[entry].before));
        else if (simulation->machinery.pushes)
            tally_add(&accounts[WORK], applied_work(simulation, i, velocity_before_push(simulation, i)));
    }
    team_tally(simulation->team, accounts, ACCOUNTS);
    simulation->ledger.energy->work += tally_sum(&accounts[WORK]);
    simulation->ledger.energy->dissipation += tally_sum(&accounts[DISSIPATION]);
}

void energy_book_lift(Simulation *simulation) {
    const Domain *domain = &simulation->domain;
    const Scene *scene = simulation->scene;
    Tally lifted = {0};
    for (size_t i = domain_first_counted(domain); i < domain->owned_end; i++) {
        const Body *body = &domain->bodies.at[i];
        Vec3 shift = vec3_add_scaled(vec3_sub(body->position, simulation->origins.at[i]), -scene->time.step,
                                     body->velocity.linear);
        tally_add(&lifted, -body->mass * vec3_dot(scene->gravity, shift));
    }
    team_tally(simulation->team, &lifted, 1);
    simulation->ledger.energy->lifted += tally_sum(&lifted);
}
