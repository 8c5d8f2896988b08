#include "tiled/results.h"

/* A pull moves the apex of the friction cone. So the solver works on the impulse plus the pull, which lies in
   the usual cone, and the pull acts from the start as any other force does. */
Problem contact_system_pose(ContactSystem *system) {
    Problem problem = contact_system_problem(system, system->law, system->offset.at);
    if (system->uses.pull) {
        array_resize(&system->pulled, system->impulse.count);
        problem_multiply(&problem, as_vector(system->pull.at), NULL, as_vector(system->pulled.at));
        for (size_t i = 0; i < system->impulse.count; i++)
            system->pulled.at[i] = system->offset.at[i] - system->pulled.at[i];
        problem.offset = as_vector(system->pulled.at);
    }
    return problem;
}

Twist contact_system_response(const ContactSystem *system, size_t body) {
    const Body *self = &system->domain->bodies.at[body];
    Twist change = slot_velocity(&system->slots.at[system->copies.slot_of_body.at[body]]);
    Vec3 rim = change.angular;
    if (system->controls->types[self->entry].round)
        return (Twist){change.linear, {rim.x / self->radius, rim.y / self->radius, rim.z / self->radius}};
    Response response = contact_system_body_response(system, self);
    return (Twist){change.linear, mat3_times(&response.turn, rim)};
}

static double pull_at(const ContactSystem *system, size_t at) {
    return system->uses.pull ? system->pull.at[at] : 0;
}

/* The contacts of a tile lie all over its lanes, so a pass over them does well to fetch those first. */
static void prefetch_tile(const ContactSystem *system, size_t tile) {
    size_t rows = (size_t)law_rows(system->law);
    for (size_t block = system->spans.at[tile].first; block < system->spans.at[tile].end; block++) {
        for (size_t row = 0; row < rows; row++)
            __builtin_prefetch(system->impulse.at + (block * rows + row) * LANES);
        for (size_t axis = 0; axis < 3; axis++)
            __builtin_prefetch(system->batches.at[block].normal[axis]);
    }
}

static inline Vec3 impulse_of(const ContactSystem *system, size_t contact, size_t at) {
    const double *rows = &system->impulse.at[at];
    Vec3 normal = contact_system_normal(system, contact),
         impulse = vec3_scale(rows[0] - pull_at(system, at), normal), first, second;
    if (system->law == LAW_NONE)
        return impulse;
    vec3_tangents(normal, &first, &second);
    return vec3_add_scaled(vec3_add_scaled(impulse, rows[LANES], first), rows[LANES + LANES], second);
}

Vec3 contact_system_impulse(const ContactSystem *system, size_t contact) {
    return impulse_of(system, contact, contact_system_index(system, contact));
}

static void write_impulse(const ContactSystem *system, size_t contact) {
    size_t at = contact_system_index(system, contact);
    double normal = system->impulse.at[at];
    system->table->impulses.at[contact] = impulse_of(system, contact, at);
    Contact *own = &system->table->contacts.at[contact];
    own->presses = (normal > 0) | own->welded;
    own->bears = (normal != 0) | (pull_at(system, at) > 0) | own->welded;
}

static Vec3 torque_of(const ContactSystem *system, size_t contact) {
    const double *rows = system->impulse.at + vector_index(system->resistances.blocks.first * LANES, 3) +
                         contact_system_index(system, contact);
    if (rows[0] == 0 && rows[LANES] == 0 && rows[LANES + LANES] == 0)
        return vec3_all(0);
    Mat3 frame = {{contact_system_normal(system, contact)}};
    vec3_tangents(frame.column[0], &frame.column[1], &frame.column[2]);
    return vec3_scale(contact_size(&system->table->contacts.at[contact], system->domain->bodies.at),
                      mat3_times(&frame, (Vec3){rows[0], rows[LANES], rows[LANES + LANES]}));
}

static double tangential_length(const double *rows) {
    return vec3_length((Vec3){rows[LANES], rows[LANES + LANES], 0});
}

static bool slides(const ContactSystem *system, size_t contact) {
    const double *rows = &system->impulse.at[contact_system_index(system, contact)];
    return system->law == LAW_NONE ||
           tangential_length(rows) >=
               NEARLY_SLIDING * system->friction.at[system->lanes.at[contact]] * rows[0];
}

/* Only a pull has a use for the slip. */
static ContactOutcome outcome_of(const ContactSystem *system, size_t contact) {
    size_t at = contact_system_index(system, contact);
    const double *velocity = system->velocity + at, step = system->step->length;
    ContactOutcome outcome = {*velocity, step * *velocity, .pull = pull_at(system, at)};
    if (outcome.pull > 0 && system->law != LAW_NONE && slides(system, contact))
        outcome.slip = step * tangential_length(velocity);
    if (system->table->closings.count == 0)
        return outcome;
    const Closing *closing = &system->table->closings.at[contact];
    double yielded = system->uses.compliance ? system->compliance.at[system->lanes.at[contact]] *
                                                   (system->impulse.at[at] - outcome.pull)
                                             : 0;
    outcome.rate = closing->free_rate + *velocity - system->offset.at[at] - yielded;
    outcome.end_gap = closing->gap + step * outcome.rate;
    return outcome;
}

static void write_shear(const ContactSystem *system, size_t contact) {
    SpringHistory *spring = &system->table->springs.at[contact];
    Vec3 normal = contact_system_normal(system, contact),
         force = vec3_scale(spring->share / system->step->span, system->table->impulses.at[contact]);
    spring->shear = spring->share > 0 && system->law != LAW_NONE
                        ? vec3_across(vec3_add_scaled(force, 1 - spring->share, spring->carried), normal)
                        : vec3_all(0);
}

static void write_contacts(const ContactSystem *system, bool solved) {
    ContactTable *table = system->table;
    size_t count = table->contacts.count;
    /* Emptied first, so that none is copied as it grows. */
    table->impulses.count = table->torques.count = table->outcomes.count = 0;
    array_resize(&table->impulses, count);
    array_resize(&table->torques, system->uses.resistance ? count : 0);
    array_resize(&table->outcomes, system->uses.pull || table->closings.count > 0 ? count : 0);
    for (size_t t = 0; t < system->tiles.count; t++) {
        size_t first = system->tiles.at[t].first_contact, end = system->tiles.at[t].end_contact;
        prefetch_tile(system, t);
        for (size_t i = first; i < end; i++)
            write_impulse(system, i);
        for (size_t i = first; i < end && table->springs.count > 0; i++)
            write_shear(system, i);
        for (size_t i = first; i < end && table->torques.count > 0; i++)
            table->torques.at[i] = torque_of(system, i);
        for (size_t i = first; i < end && table->has_geometry; i++)
            table->contacts.at[i].slides = !table->contacts.at[i].welded && slides(system, i);
        for (size_t i = first; i < end && solved && table->outcomes.count > 0; i++)
            table->outcomes.at[i] = outcome_of(system, i);
    }
}

/* The bodies and the cell respond to the impulses less the pulls. */
static void respond(ContactSystem *system, Problem *problem, bool solved) {
    int rows = law_rows(system->law);
    double *net = system->uses.pull ? system->pulled.at : system->impulse.at;
    for (size_t i = 0; i < system->impulse.count && system->uses.pull; i++)
        net[i] = system->impulse.at[i] - system->pull.at[i];
    if (system->uses.pull || !solved)
        problem_start_sweeps(problem, as_vector(net));
    Cell *cell = &system->domain->cell;
    for (int k = 0; k < CELL_FREEDOMS; k++)
        cell->next_rate[k] = cell->state->rate[k] + system->coupling.rates.at[k];
    const JointSystem *joints = &system->joints;
    for (size_t i = 0; i < joints->rows.count; i++)
        joints->rows.at[i].impulse = system->impulse.at[vector_index((size_t)joints->lane_of.at[i], rows)];
    write_contacts(system, solved);
}

void contact_system_take_solution(ContactSystem *system, Problem *problem, const Vector *velocity) {
    system->velocity = as_doubles(velocity);
    respond(system, problem, true);
}

void contact_system_take_impulses(ContactSystem *system) {
    Problem problem = contact_system_problem(system, system->law, system->offset.at);
    respond(system, &problem, false);
}

/* Fixed friction bounds do not outlast their solve, so under those laws only the normal counts. */
double *contact_system_errors(ContactSystem *system) {
    Problem problem = contact_system_problem(system, system->law, system->offset.at);
    int rows = law_rows(system->law), judged = law_has_fixed_bounds(system->law) ? 1 : rows;
    size_t contacts = system->lanes.count, count = contacts + system->joints.rows.count;
    double *stepped = memory_zeroed(system->impulse.count, sizeof(double)),
           *errors = memory_zeroed(count, sizeof(double));
    problem_descend(&problem, METRIC_DIAGONAL, 1, as_vector(system->impulse.at), as_vector(system->velocity),
                    as_vector(stepped));
    for (size_t i = 0; i < count; i++) {
        size_t lane = (size_t)(i < contacts ? system->lanes.at[i] : system->joints.lane_of.at[i - contacts]);
        for (int row = 0; row < judged; row++) {
            size_t at = vector_index(lane, rows) + (size_t)row * LANES;
            double mobility = (row == 0 ? system->mobility.at : system->tangent_mobility.at)[lane];
            errors[i] = greater(mobility * fabs(system->impulse.at[at] - stepped[at]), errors[i]);
        }
    }
    free(stepped);
    return errors;
}
