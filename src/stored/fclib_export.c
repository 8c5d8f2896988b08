#include "stored/fclib_export.h"

#include "base/text.h"
#include "formats/durable.h"
#include "formats/store.h"
#include "parallel/id_order.h"
#include "tiled/jacobian_rows.h"
#include "tiled/system_entries.h"

/* Every column has the same number of entries, so each rank knows where its own go. Some are stored zeros. */
enum { BODY_ROWS = 6, MASS_ENTRIES = 3 + 3 * 3, CONTACT_ENTRIES = 3 * 2 * BODY_ROWS };

typedef struct ExportedContact {
    CachedContact key;
    Twist rows[3][2];
    double friction, opening[3];
} ExportedContact;

typedef struct Exporter {
    Store store;
    const Scene *scene;
    Arena names;
} Exporter;

static Column column_at(Exporter *exporter, const char *group, const char *name, Number number) {
    return (Column){text_format(&exporter->names, "fclib_global/%s%s", group, name), number, 1, 0};
}

static void put(Exporter *exporter, const char *group, const char *name, Number number, void *values,
                size_t count, int64_t first) {
    Column column = column_at(exporter, group, name, number);
    store_write(&exporter->store, &column,
                (Rows){values, number == REAL ? sizeof(double) : sizeof(int32_t), count, first});
}

static void add(Exporter *exporter, const char *group, const char *name, Number number, int64_t count) {
    Column column = column_at(exporter, group, name, number);
    store_add_column(&exporter->store, &column, count, 0);
}

static void add_whole(Exporter *exporter, const char *group, const char *name, int64_t value) {
    add(exporter, group, name, INT32, 1);
    put(exporter, group, name, INT32, &(int32_t){(int32_t)value}, exporter->store.comm->rank == 0, 0);
}

/* In compressed columns, on which FCLIB's header and its files agree. */
static void add_matrix(Exporter *exporter, const char *group, int64_t rows, int64_t columns,
                       int64_t entries) {
    add_whole(exporter, group, "m", rows);
    add_whole(exporter, group, "n", columns);
    add_whole(exporter, group, "nz", -1);
    add_whole(exporter, group, "nzmax", entries);
    add(exporter, group, "p", INT32, columns + 1);
    add(exporter, group, "i", INT32, entries);
    add(exporter, group, "x", REAL, entries);
    put(exporter, group, "p", INT32, &(int32_t){0}, exporter->store.comm->rank == 0, 0);
}

/* Some columns of a matrix, with their part of one vector. */
typedef struct Columns {
    ARRAY(int32_t) ends, rows;
    Doubles values, vector;
    int64_t first_entry;
} Columns;

static void part_add(Columns *part, int64_t row, double value) {
    *array_push(&part->rows) = (int32_t)row;
    *array_push(&part->values) = value;
}

static void part_end_column(Columns *part, double vector_entry) {
    *array_push(&part->ends) = (int32_t)(part->first_entry + (int64_t)part->rows.count);
    *array_push(&part->vector) = vector_entry;
}

static void part_write(Exporter *exporter, Columns *part, const char *matrix, const char *vector,
                       int64_t first_column) {
    put(exporter, matrix, "p", INT32, part->ends.at, part->ends.count, first_column + 1);
    put(exporter, matrix, "i", INT32, part->rows.at, part->rows.count, part->first_entry);
    put(exporter, matrix, "x", REAL, part->values.at, part->values.count, part->first_entry);
    put(exporter, "vectors/", vector, REAL, part->vector.at, part->vector.count, first_column);
    free_all(part->ends.at, part->rows.at, part->values.at, part->vector.at);
}

/* A fixed body has no entries in H, so any mass will do for it. */
static void add_body(Columns *part, const Body *body, const BodyType *type) {
    bool fixed = body_is_held(body);
    double mass = fixed ? 1 : body->mass;
    Mat3 inertia = fixed ? mat3_diagonal(vec3_all(1)) : body_inertia(body, type);
    for (int axis = 0; axis < 3; axis++) {
        part_add(part, BODY_ROWS * body->id + axis, mass);
        part_end_column(part, mass * vec3_component(body->velocity.linear, axis));
    }
    for (int axis = 0; axis < 3; axis++) {
        Vec3 column = inertia.column[axis];
        for (int row = 0; row < 3; row++)
            part_add(part, BODY_ROWS * body->id + 3 + row, vec3_component(column, row));
        part_end_column(part, vec3_dot(column, body->velocity.angular));
    }
}

static void write_bodies(void *context, const void *records, size_t count, int64_t first_row) {
    Exporter *exporter = context;
    Columns part = {.first_entry = MASS_ENTRIES * first_row};
    for (const Body *body = records; body < (const Body *)records + count; body++)
        add_body(&part, body, &exporter->scene->initial.types[body->entry]);
    part_write(exporter, &part, "M/", "f", BODY_ROWS * first_row);
}

static void add_contact(Columns *part, const ExportedContact *contact) {
    int64_t ids[] = {contact->key.host, contact->key.guest};
    int lower = ids[1] < ids[0];
    for (int row = 0; row < 3; row++) {
        for (int i = 0; i < 2 * BODY_ROWS; i++) {
            int side = (i / BODY_ROWS) ^ lower, freedom = i % BODY_ROWS;
            Twist twist = contact->rows[row][side];
            part_add(part, BODY_ROWS * ids[side] + freedom,
                     vec3_component(freedom < 3 ? twist.linear : twist.angular, freedom % 3));
        }
        part_end_column(part, contact->opening[row]);
    }
}

static void write_contacts(void *context, const void *records, size_t count, int64_t first_row) {
    Exporter *exporter = context;
    Columns part = {.first_entry = CONTACT_ENTRIES * first_row};
    for (size_t i = 0; i < count; i++)
        add_contact(&part, (const ExportedContact *)records + i);
    part_write(exporter, &part, "H/", "w", 3 * first_row);
    Column friction = {"fclib_global/vectors/mu", REAL, 1, offsetof(ExportedContact, friction)};
    store_write(&exporter->store, &friction,
                (Rows){(void *)records, sizeof(ExportedContact), count, first_row});
}

/* The velocity that bodies which no force moves give a contact goes with its opening. */
static ExportedContact export_contact(const ContactSystem *system, size_t index) {
    const Contact *contact = &system->table->contacts.at[index];
    const Body *bodies[] = {&system->domain->bodies.at[contact->host],
                            &system->domain->bodies.at[contact->guest]};
    ExportedContact record = {
        .key = {.host = bodies[0]->id, .guest = bodies[1]->id, .feature = contact->feature},
        .friction = entries_get(contact_system_frictions(system), (size_t)system->lanes.at[index]),
        .opening = {greater(contact->gap, 0) / system->step->length}};
    bool driven = system->controls->has_moving_surfaces;
    for (int side = 0; side < 2; side++)
        driven |= body_is_held(bodies[side]) && twist_dot(bodies[side]->velocity, bodies[side]->velocity) > 0;
    for (int row = 0; row < 3; row++) {
        Twist *sides = record.rows[row];
        contact_system_levers(system, index, row, sides);
        for (int side = 0; side < 2; side++) {
            if (body_is_held(bodies[side]))
                continue;
            Response response = contact_system_body_response(system, bodies[side]);
            Mat3 inertia = body_inertia(bodies[side], &system->controls->types[bodies[side]->entry]);
            sides[side].angular =
                mat3_times(&inertia, response_to(&response, sides[side], 1 / bodies[side]->mass).angular);
        }
        if (driven && row < law_rows(system->law))
            record.opening[row] = entries_get(contact_system_offsets(system),
                                              contact_system_index(system, index) + (size_t)row * LANES) -
                                  twist_dot(sides[0], bodies[0]->velocity) -
                                  twist_dot(sides[1], bodies[1]->velocity);
    }
    return record;
}

static void write_problem(Exporter *exporter, const ContactSystem *system, int64_t id_end) {
    int64_t contacts = system->total_contacts;
    add_whole(exporter, "", "spacedim", 3);
    add_matrix(exporter, "M/", BODY_ROWS * id_end, BODY_ROWS * id_end, MASS_ENTRIES * id_end);
    add_matrix(exporter, "H/", BODY_ROWS * id_end, 3 * contacts, CONTACT_ENTRIES * contacts);
    add(exporter, "vectors/", "f", REAL, BODY_ROWS * id_end);
    add(exporter, "vectors/", "w", REAL, 3 * contacts);
    add(exporter, "vectors/", "mu", REAL, contacts);
    id_order_visit(exporter->store.comm, id_order_of_bodies(system->domain, id_end), write_bodies, exporter);

    ExportedContact *records = memory_zeroed(system->lanes.count, sizeof(ExportedContact));
    for (size_t i = 0; i < system->lanes.count; i++)
        records[i] = export_contact(system, i);
    IdOrder order = {records, system->lanes.count, sizeof *records, offsetof(CachedContact, host), 0,
                     id_end,  compare_cached_ids};
    id_order_visit(exporter->store.comm, order, write_contacts, exporter);
    free(records);
}

bool fclib_export(const char *folder, const char *path, const ContactSystem *system, int64_t id_end,
                  Error *error) {
    Communicator *comm = system->domain->comm;
    double entries = CONTACT_ENTRIES * (double)system->total_contacts + MASS_ENTRIES * (double)id_end;
    if (entries > INT32_MAX)
        return fail(error, path,
                    "this problem is too large for FCLIB's 32-bit indices; export a smaller one");
    if (!store_check_room(comm, folder, path, 2 * sizeof(double) * entries, error))
        return false;
    Exporter exporter = {.scene = system->scene};
    const char *draft = durable_draft_path(&exporter.names, path);
    exporter.store = store_open(draft, STORE_CREATE, comm);
    write_problem(&exporter, system, id_end);
    store_close(&exporter.store);
    MPI_Barrier(comm->mpi);
    if (comm->rank == 0)
        durable_publish(folder, draft, path, error);
    arena_free(&exporter.names);
    return comm_agree(comm, error);
}

bool fclib_can_export(const Scene *scene) {
    for (size_t i = 0; i < scene->bodies.count; i++)
        if (!scene->bodies.at[i].fixed && scene->bodies.at[i].locked)
            return false;
    for (size_t i = 0; i < scene->particles.count; i++)
        if (scene->particles.at[i].rate > 0)
            return false;
    const Uses *uses = &scene->initial.uses;
    return scene->joints.count + scene->sinks.count + scene->events.count == 0 && !scene->domain.given &&
           !uses->resistance && !uses->pull && !uses->compliance &&
           scene->initial.solver.stabilisation == STABILISE_POST;
}
