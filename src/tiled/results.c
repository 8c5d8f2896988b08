#include "tiled/results.h"

#include <float.h>

#include "base/prefetch.h"
#include "base/wide.h"
#include "tiled/lane_answers.h"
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

Vec3 contact_system_impulse(const ContactSystem *system, size_t contact) {
    Vec3 rows = rows_impulse(system, contact);
    rows.x -= pull_at(system, contact_system_index(system, contact));
    return impulse_of_rows(contact_system_normal(system, contact), rows);
}

static void write_impulses(ContactSystem *system, size_t tile) {
    Span span = system->spans.at[tile];
    array_reserve(&system->lane_impulses, (span.end - span.first) * LANES);
    lanes_find_impulses(system, span, system->lane_impulses.at);
    const LaneImpulse *by_lane = system->lane_impulses.at;
    const int32_t *lanes = system->lanes.at;
    Contact *contacts = system->table->contacts.at;
    Vec3 *impulses = system->table->impulses.at;
    size_t first = system->tiles.at[tile].first_contact, end = system->tiles.at[tile].end_contact;
    for (size_t i = first; i < end; i++) {
        const LaneImpulse *own = &by_lane[(size_t)lanes[i] - span.first * LANES];
        impulses[i] = own->on_host;
        contacts[i].presses = own->normal > 0;
        contacts[i].bears = own->normal != 0;
    }
    for (size_t i = first; i < end && (system->uses.pull || system->uses.welds); i++) {
        contacts[i].presses |= contacts[i].welded;
        contacts[i].bears |= contacts[i].welded || pull_at(system, contact_system_index(system, i)) > 0;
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
static void note_pull(const ContactSystem *system, size_t contact) {
    ContactOutcome *outcome = &system->table->outcomes.at[contact];
    double step = system->step->length;
    if (system->table->closings.count == 0) {
        double velocity = rows_velocity(system, contact).x;
        *outcome = (ContactOutcome){velocity, step * velocity, 0, 0};
    }
    outcome->pull = pull_at(system, contact_system_index(system, contact));
    if (outcome->pull > 0 && system->law != LAW_NONE && slides(system, contact))
        outcome->slip = step * rows_tangential_length(rows_velocity(system, contact));
}

static void write_closed_outcomes(ContactSystem *system, size_t tile) {
    Span span = system->spans.at[tile];
    array_reserve(&system->rate_changes, (span.end - span.first) * LANES);
    lanes_find_rate_changes(system, span, system->rate_changes.at);
    const ContactTable *table = system->table;
    double step = system->step->length;
    for (size_t i = system->tiles.at[tile].first_contact; i < system->tiles.at[tile].end_contact; i++) {
        const Closing *closing = &table->closings.at[i];
        double rate =
            closing->free_rate + system->rate_changes.at[(size_t)system->lanes.at[i] - span.first * LANES];
        table->outcomes.at[i] = (ContactOutcome){rate, closing->gap + step * rate, 0, 0};
    }
}

static void fetch_batches(const ContactSystem *system, Span span) {
    if (system->is_lean)
        fetch_bytes(system->single.batches.at + span.first, (span.end - span.first) * sizeof(SingleBatch));
    else
        fetch_bytes(system->batches.at + span.first, (span.end - span.first) * sizeof(Batch));
}

static void write_contacts(ContactSystem *system, bool solved) {
    ContactTable *table = system->table;
    size_t count = table->contacts.count;
    /* Emptied first, so that none is copied as it grows. */
    table->impulses.count = table->torques.count = table->outcomes.count = 0;
    array_resize(&table->impulses, count);
    array_resize(&table->torques, system->uses.resistance ? count : 0);
    array_resize(&table->outcomes, system->uses.pull || table->closings.count > 0 ? count : 0);
    for (size_t t = 0; t < system->tiles.count; t++) {
        size_t first = system->tiles.at[t].first_contact, end = system->tiles.at[t].end_contact;
        if (first == end)
            continue;
        write_impulses(system, t);
        for (size_t i = first; i < end && table->torques.count > 0; i++)
            table->torques.at[i] = torque_of(system, i);
        for (size_t i = first; i < end && table->has_geometry; i++)
            table->contacts.at[i].slides = !table->contacts.at[i].welded && slides(system, i);
        if (solved && table->closings.count > 0)
            write_closed_outcomes(system, t);
        for (size_t i = first; i < end && solved && system->uses.pull; i++)
            note_pull(system, i);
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
