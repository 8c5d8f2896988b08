#include "tiled/results.h"

#include <float.h>

#include "base/prefetch.h"
#include "base/wide.h"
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

Vec3 contact_system_spin(const ContactSystem *system, const Body *body, Vec3 rim) {
    Response response = contact_system_body_response(system, body);
    return mat3_times(&response.turn, rim);
}

static double pull_at(const ContactSystem *system, size_t at) {
    return system->uses.pull ? system->pull.at[at] : 0;
}

/* From its rows, less any pull. */
static inline Vec3 impulse_of(const ContactSystem *system, Vec3 normal, Vec3 rows, double pull) {
    Vec3 impulse = vec3_scale(rows.x - pull, normal), first, second;
    if (system->law == LAW_NONE)
        return impulse;
    vec3_tangents(normal, &first, &second);
    return vec3_add_scaled(vec3_add_scaled(impulse, rows.y, first), rows.z, second);
}

Vec3 contact_system_impulse(const ContactSystem *system, size_t contact) {
    return impulse_of(system, contact_system_normal(system, contact), rows_impulse(system, contact),
                      pull_at(system, contact_system_index(system, contact)));
}

static void write_impulses(const ContactSystem *system, size_t first, size_t end) {
    ContactTable *table = system->table;
    for (size_t i = first; i < end; i++) {
        Vec3 rows = rows_impulse(system, i), normal = contact_system_normal(system, i);
        double pull = pull_at(system, contact_system_index(system, i));
        table->impulses.at[i] = impulse_of(system, normal, rows, pull);
        Contact *own = &table->contacts.at[i];
        own->presses = (rows.x > 0) | own->welded;
        own->bears = (rows.x != 0) | (pull > 0) | own->welded;
    }
}

static Vec3 torque_of(const ContactSystem *system, size_t contact) {
    Vec3 rows = entries_get_rows(
        contact_system_impulses(system),
        vector_index(system->resistances.blocks.first * LANES, 3) + contact_system_index(system, contact), 3);
    if (rows.x == 0 && rows.y == 0 && rows.z == 0)
        return vec3_all(0);
    Mat3 frame = {{contact_system_normal(system, contact)}};
    vec3_tangents(frame.column[0], &frame.column[1], &frame.column[2]);
    return vec3_scale(system->table->contacts.at[contact].size, mat3_times(&frame, rows));
}

static bool slides(const ContactSystem *system, size_t contact) {
    Vec3 rows = rows_impulse(system, contact);
    return system->law == LAW_NONE ||
           rows_tangential_length(rows) >=
               NEARLY_SLIDING *
                   entries_get(contact_system_frictions(system), (size_t)system->lanes.at[contact]) * rows.x;
}

/* Only a pull has a use for the slip. */
static ContactOutcome outcome_of(const ContactSystem *system, size_t contact) {
    size_t at = contact_system_index(system, contact);
    double velocity = entries_get(contact_system_velocities(system), at), step = system->step->length;
    ContactOutcome outcome = {velocity, step * velocity, .pull = pull_at(system, at)};
    if (outcome.pull > 0 && system->law != LAW_NONE && slides(system, contact))
        outcome.slip = step * rows_tangential_length(rows_velocity(system, contact));
    if (system->table->closings.count == 0)
        return outcome;
    const Closing *closing = &system->table->closings.at[contact];
    double yielded = system->uses.compliance
                         ? entries_get(contact_system_mobilities(system, &system->compliance),
                                       (size_t)system->lanes.at[contact]) *
                               (entries_get(contact_system_impulses(system), at) - outcome.pull)
                         : 0;
    outcome.rate = closing->free_rate + velocity - entries_get(contact_system_offsets(system), at) - yielded;
    outcome.end_gap = closing->gap + step * outcome.rate;
    return outcome;
}

static void write_outcomes(const ContactSystem *system, size_t tile) {
    rows_fetch_normals(system, contact_system_velocities(system), law_rows(system->law), tile);
    if (system->table->closings.count > 0)
        rows_fetch_normals(system, contact_system_offsets(system), law_rows(system->law), tile);
    if (system->uses.compliance)
        rows_fetch_normals(system, contact_system_mobilities(system, &system->compliance), 1, tile);
    for (size_t i = system->tiles.at[tile].first_contact; i < system->tiles.at[tile].end_contact; i++)
        system->table->outcomes.at[i] = outcome_of(system, i);
}

static void fetch_batches(const ContactSystem *system, Span span) {
    if (system->is_lean)
        fetch_bytes(system->single.batches.at + span.first, (span.end - span.first) * sizeof(SingleBatch));
    else
        fetch_bytes(system->batches.at + span.first, (span.end - span.first) * sizeof(Batch));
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
        rows_fetch(system, contact_system_impulses(system), t);
        fetch_batches(system, system->spans.at[t]);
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
    system->velocity = velocity;
    respond(system, problem, true);
}

void contact_system_take_impulses(ContactSystem *system) {
    Problem problem = contact_system_problem(system, system->law, system->offset.at);
    respond(system, &problem, false);
}

void contact_system_finish_springs(const ContactSystem *system) {
    ContactTable *table = system->table;
    double span = system->step->span;
    for (size_t t = 0; t < system->tiles.count && table->springs.count > 0; t++) {
        fetch_batches(system, system->spans.at[t]);
        for (size_t i = system->tiles.at[t].first_contact; i < system->tiles.at[t].end_contact; i++) {
            SpringHistory *spring = &table->springs.at[i];
            Vec3 shear =
                spring_final_shear(spring, contact_system_normal(system, i), table->impulses.at[i], span);
            spring->force =
                either_vector((spring->share > 0) & (system->law != LAW_NONE), shear, vec3_all(0));
        }
    }
}

/* Fixed friction bounds do not outlast their solve, so under those laws only the normal counts. */
double *contact_system_errors(ContactSystem *system) {
    Problem problem = contact_system_problem(system, system->law, system->offset.at);
    int rows = law_rows(system->law), judged = law_has_fixed_bounds(system->law) ? 1 : rows;
    size_t contacts = system->lanes.count, count = contacts + system->joints.rows.count;
    double *stepped = memory_zeroed(system->impulse.count, sizeof(double)),
           *errors = memory_zeroed(count, sizeof(double));
    problem_descend(&problem, METRIC_DIAGONAL, 1, as_vector(system->impulse.at), system->velocity,
                    as_vector(stepped));
    for (size_t i = 0; i < count; i++) {
        size_t lane = (size_t)(i < contacts ? system->lanes.at[i] : system->joints.lane_of.at[i - contacts]);
        for (int row = 0; row < judged; row++) {
            size_t at = vector_index(lane, rows) + (size_t)row * LANES;
            double mobility =
                       entries_get(contact_system_mobilities(system, row == 0 ? &system->mobility
                                                                              : &system->tangent_mobility),
                                   lane),
                   change = entries_get(contact_system_impulses(system), at) -
                            entries_get(contact_system_entries(system, stepped, OF_IMPULSE), at);
            double rounding =
                system->is_lean ? FLT_EPSILON * fabs(entries_get(contact_system_impulses(system), at)) : 0;
            errors[i] = greater(mobility * greater(fabs(change), rounding), errors[i]);
        }
    }
    free(stepped);
    return errors;
}
