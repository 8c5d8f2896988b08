/* The energy balance. In a step, the kinetic energy changes by exactly each impulse times the mean of the
   velocities before and after it. That identity holds the potential energy half a step back. */
#include "measure/energy.h"

#include "contact/elasticity.h"
#include "measure/measure.h"
#include "measure/work.h"

typedef struct Energy {
    double kinetic, potential;
} Energy;

static Energy energy_now(const Domain *domain, const Step *step) {
    Tally parts[2] = {0};
    for (size_t i = domain_first_counted(domain); i < domain->owned_end; i++) {
        const Body *body = &domain->bodies.at[i];
        Vec3 earlier = vec3_add_scaled(body->position, -step->previous_length / 2, body->velocity.linear);
        tally_add(&parts[0], body_kinetic_energy(body, &step->controls->types[body->entry]));
        tally_add(&parts[1], -body->mass * vec3_dot(step->controls->gravity, earlier));
    }
    comm_tally(domain->comm, parts, 2);
    return (Energy){tally_sum(&parts[0]), tally_sum(&parts[1])};
}

EnergyMeter energy_open(const Scene *scene, EnergyBook *book) {
    bool needed = false;
    for (size_t i = 0; i < scene->measures.count; i++)
        needed |= measure_type_of(&scene->measures.at[i])->needs_energy;
    return (EnergyMeter){needed ? book : NULL, 0};
}

void energy_charge(EnergyMeter *meter, double *account, const Domain *domain, const Step *step) {
    if (!meter->book)
        return;
    Energy energy = energy_now(domain, step);
    if (account)
        *account += energy.kinetic + energy.potential - meter->charged;
    meter->charged = energy.kinetic + energy.potential;
}

void energy_charge_loss(EnergyMeter *meter, const Domain *domain, const Step *step) {
    double gained = 0;
    energy_charge(meter, &gained, domain, step);
    if (meter->book)
        meter->book->dissipation -= gained;
}

void energy_book_drag(EnergyMeter *meter, double loss) {
    meter->book->work += loss;
    meter->book->dissipation += loss;
}

enum { WORK, DISSIPATION, LIFT, ACCOUNTS };

static double gained_at_contact(const StepView *view, size_t index) {
    const ContactTable *table = view->contacts;
    const Contact *contact = &table->contacts.at[index];
    Vec3 impulse = table->impulses.at[index], torque = contact_torque(table, index);
    double gained = 0;
    for (int side = 0; side < 2; side++) {
        Vec3 arm = table->geometry.at[index].arm[side];
        gained += (side ? -1 : 1) * work_gained(view, side ? contact->guest : contact->host,
                                                (Twist){impulse, vec3_add(torque, vec3_cross(arm, impulse))});
    }
    return gained;
}

/* A pushed particle's velocity in the last step. Its tumbling since then has not changed its energy. */
static Twist velocity_before_push(const StepView *view, size_t index) {
    const Body *body = &view->domain->bodies.at[index];
    return (Twist){vec3_sub(body->velocity.linear, machinery_kick(view->machinery, body)),
                   vec3_sub(body->velocity.angular, view->machinery->pushes[index].angular)};
}

/* What forces, torques and drives have done to a body itself. */
static double applied_work(const StepView *view, size_t index, Twist was) {
    Body free = view->domain->bodies.at[index], before = free;
    Vec3 mean = vec3_scale(0.5, vec3_add(was.linear, view->search->motions.at[index].next.linear));
    Vec3 kick = vec3_add_scaled(vec3_sub(free.velocity.linear, was.linear), -view->step->span,
                                view->step->controls->gravity);
    before.velocity.angular = was.angular;
    return free.mass * vec3_dot(kick, mean) +
           body_kinetic_energy(&free, &view->step->controls->types[free.entry]) -
           body_kinetic_energy(&before, &view->step->controls->types[free.entry]);
}

/* That counts a torque's work up to the spin that it would give a free body, which contacts then seem to
   dissipate. This is the part of both that never was. */
static double spin_that_was_held(const StepView *view, size_t index, Twist was) {
    const Body *body = &view->domain->bodies.at[index];
    const Controls *controls = view->step->controls;
    bool turned =
        scene_entry_is_named(view->step->scene, body->entry) && controls->bodies[body->entry].torque;
    if (body_is_held(body) || isinf(body->radius) || !(turned || view->machinery->pushes))
        return 0;
    Mat3 inertia = body_inertia(body, &controls->types[body->entry]);
    Vec3 kick =
        turned ? vec3_sub(body->velocity.angular, was.angular) : view->machinery->pushes[index].angular;
    return vec3_dot(mat3_times(&inertia, kick),
                    vec3_sub(body->velocity.angular, view->search->motions.at[index].next.angular)) /
           2;
}

static void book_applied_work(Tally *accounts, const StepView *view, size_t index, Twist was) {
    double held = spin_that_was_held(view, index, was);
    tally_add(&accounts[WORK], applied_work(view, index, was) - held);
    tally_add(&accounts[DISSIPATION], -held);
}

/* When the step's length changes, so does the half step by which the potential energy is taken back. */
static double lift_of_new_length(const StepView *view, size_t index) {
    const Step *step = view->step;
    const Body *body = &view->domain->bodies.at[index];
    Vec3 was = scene_entry_is_named(step->scene, body->entry)
                   ? view->machinery->named[body->entry].before.linear
                   : vec3_sub(body->velocity.linear, machinery_kick(view->machinery, body));
    return body->mass * (step->previous_length - step->length) / 4 *
           vec3_dot(step->controls->gravity, vec3_sub(view->search->motions.at[index].next.linear, was));
}

void energy_book_impulses(EnergyMeter *meter, const StepView *view) {
    if (!meter->book)
        return;
    const Domain *domain = view->domain;
    const JointTable *joints = view->joints;
    Tally accounts[ACCOUNTS] = {0};
    tally_work_at_contacts(view, &accounts[WORK], &(Tally){0});
    accounts[DISSIPATION] = accounts[WORK];
    for (size_t i = 0; i < view->contacts->contacts.count; i++)
        if (view->contacts->contacts.at[i].bears)
            tally_add(&accounts[DISSIPATION], -gained_at_contact(view, i));
    for (size_t i = 0; i < joints->rows.count; i++) {
        Transfer transfer = work_of_joint_row(view, &joints->rows.at[i]);
        tally_add(&accounts[WORK], transfer.supplied);
        tally_add(&accounts[DISSIPATION], transfer.supplied - transfer.gained);
    }
    for (size_t i = domain_first_counted(domain); i < domain->owned_end; i++) {
        int32_t entry = domain->bodies.at[i].entry;
        if (view->step->length != view->step->previous_length)
            tally_add(&accounts[LIFT], lift_of_new_length(view, i));
        if (scene_entry_is_named(view->step->scene, entry))
            book_applied_work(accounts, view, i, view->machinery->named[entry].before);
        else if (view->machinery->pushes)
            book_applied_work(accounts, view, i, velocity_before_push(view, i));
    }
    comm_tally(view->domain->comm, accounts, ACCOUNTS);
    meter->book->work += tally_sum(&accounts[WORK]);
    meter->book->dissipation += tally_sum(&accounts[DISSIPATION]);
    meter->book->lifted += tally_sum(&accounts[LIFT]);
}

void energy_book_lift(EnergyMeter *meter, const StepView *view) {
    if (!meter->book)
        return;
    const Domain *domain = view->domain;
    Tally lifted = {0};
    for (size_t i = domain_first_counted(domain); i < domain->owned_end; i++) {
        const Body *body = &domain->bodies.at[i];
        Vec3 shift = vec3_add_scaled(vec3_sub(body->position, view->movement->origins.at[i]),
                                     -view->step->length, body->velocity.linear);
        tally_add(&lifted, -body->mass * vec3_dot(view->step->controls->gravity, shift));
    }
    comm_tally(view->domain->comm, &lifted, 1);
    meter->book->lifted += tally_sum(&lifted);
}

enum { STORED, STORED_AT_START };

static void accumulate(const void *settings, const StepView *view, double totals[MEASURE_TOTALS]) {
    (void)settings;
    const ContactTable *table = view->contacts;
    const size_t *starts = table->tile_start.at;
    Tally sums[MEASURE_TOTALS] = {0};
    for (size_t t = 0; t < view->domain->tiles.count; t++) {
        tally_add(&sums[STORED], stored_energy(table, starts[t], starts[t + 1], view->step));
        tally_add(&sums[STORED_AT_START],
                  view->step->number == 0 ? stored_energy_before(table, starts[t], starts[t + 1]) : 0);
    }
    for (size_t t = 0; t < view->dormant->totals.tiles.count; t++)
        tally_add(&sums[STORED], view->dormant->totals.tiles.at[t].stored);
    comm_tally(view->domain->comm, sums, MEASURE_TOTALS);
    totals[STORED] = tally_sum(&sums[STORED]);
    totals[STORED_AT_START] += tally_sum(&sums[STORED_AT_START]);
}

/* The book's dissipation is all that the contacts have taken, of which they still hold a part. */
static void sample(const void *settings, const StepView *view, double *values) {
    const double *totals = measure_totals(settings, view);
    const EnergyBook *book = view->ledger->energy;
    Energy now = energy_now(view->domain, view->step);
    double imbalance = now.kinetic + now.potential - book->start - book->work + book->dissipation -
                       book->exchanged - book->lifted;
    double row[] = {now.kinetic,     now.potential,
                    book->work,      book->dissipation - (totals[STORED] - totals[STORED_AT_START]),
                    book->exchanged, book->lifted,
                    imbalance,       totals[STORED]};
    memcpy(values, row, sizeof row);
}

const MeasureType energy_measure = {
    .keys = (const Field[]){MEASURE_FIELDS, END_OF_FIELDS},
    .settings_size = sizeof(MeasureEntry),
    .interval = 10,
    .log = "energy.csv",
    .columns =
        KEYS("kinetic", "potential", "work", "dissipation", "exchanged", "lifted", "imbalance", "stored"),
    .needs_energy = true,
    .after_exchange = true,
    .accumulate = accumulate,
    .sample = sample,
};
