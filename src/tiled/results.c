#include "tiled/results.h"
#include "base/prefetch.h"
#include "tiled/rows.h"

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
    const Indices *slots = &system->copies.slot_of_body;
    if (body + LOOK_AHEAD < slots->count)
        prefetch_line(&system->slots.at[slots->at[body + LOOK_AHEAD]]);
    Twist change = slot_velocity(&system->slots.at[slots->at[body]]);
    Vec3 rim = change.angular;
    if (system->controls->types[self->entry].round)
        return (Twist){change.linear, {rim.x / self->radius, rim.y / self->radius, rim.z / self->radius}};
    Response response = contact_system_body_response(system, self);
    return (Twist){change.linear, mat3_times(&response.turn, rim)};
}

static double pull_at(const ContactSystem *system, size_t at) {
    return system->uses.pull ? system->pull.at[at] : 0;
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

static inline void write_shear(SpringHistory *spring, Vec3 normal, Vec3 impulse, double span) {
    spring->shear = spring->share > 0 ? vec3_across(vec3_add_scaled(vec3_scale(spring->share / span, impulse),
                                                                    1 - spring->share, spring->carried),
                                                    normal)
                                      : vec3_all(0);
}

static void write_impulses(const ContactSystem *system, size_t first, size_t end) {
    ContactTable *table = system->table;
    bool has_shear = table->springs.count > 0 && system->law != LAW_NONE;
    for (size_t i = first; i < end; i++) {
        size_t at = contact_system_index(system, i);
        double normal = system->impulse.at[at], pull = pull_at(system, at);
        Vec3 impulse = table->impulses.at[i] = impulse_of(system, i, at);
        if (has_shear)
            write_shear(&table->springs.at[i], contact_system_normal(system, i), impulse, system->step->span);
        Contact *own = &table->contacts.at[i];
        own->presses = (normal > 0) | own->welded;
        own->bears = (normal != 0) | (pull > 0) | own->welded;
    }
}

static Vec3 torque_of(const ContactSystem *system, size_t contact) {
    const double *rows = system->impulse.at + vector_index(system->resistances.blocks.first * LANES, 3) +
                         contact_system_index(system, contact);
    if (rows[0] == 0 && rows[LANES] == 0 && rows[LANES + LANES] == 0)
        return vec3_all(0);
    Mat3 frame = {{contact_system_normal(system, contact)}};
    vec3_tangents(frame.column[0], &frame.column[1], &frame.column[2]);
    return vec3_scale(system->table->contacts.at[contact].size,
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

static void write_outcomes(const ContactSystem *system, size_t tile) {
    rows_fetch_normals(system, system->velocity, law_rows(system->law), tile);
    if (system->table->closings.count > 0)
        rows_fetch_normals(system, system->offset.at, law_rows(system->law), tile);
    if (system->uses.compliance)
        rows_fetch_normals(system, system->compliance.at, 1, tile);
    for (size_t i = system->tiles.at[tile].first_contact; i < system->tiles.at[tile].end_contact; i++)
        system->table->outcomes.at[i] = outcome_of(system, i);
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
        rows_fetch(system, system->impulse.at, t);
        fetch_bytes(system->batches.at + system->spans.at[t].first,
                    (system->spans.at[t].end - system->spans.at[t].first) * sizeof(Batch));
        write_impulses(system, first, end);
        for (size_t i = first; i < end && table->torques.count > 0; i++)
            table->torques.at[i] = torque_of(system, i);
        for (size_t i = first; i < end && table->has_geometry; i++)
            table->contacts.at[i].slides = !table->contacts.at[i].welded && slides(system, i);
        if (solved && table->outcomes.count > 0)
            write_outcomes(system, t);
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
