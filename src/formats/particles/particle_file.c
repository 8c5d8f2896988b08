/* Reads the rows of a particle file that has been surveyed. */
#include "formats/particles/particle_file.h"

#include <inttypes.h>

#include "model/body_columns.h"
#include "parallel/exchange.h"

typedef struct RowReader {
    const RowLayout *layout;
    ParticleDefaults defaults;
    Lines lines;
    DecimalMarks marks;
    int64_t row;
    double values[PARTICLE_COLUMNS];
    Error *error;
} RowReader;

static RowReader reader_open(const ParticleFile *file, const RowShare *share, double density, Error *error) {
    const ParticleEntry *entry = file->entry;
    RowReader reader = {.layout = &share->range.layout,
                        .defaults = {entry->shape.enclosing, density, particle_fill(entry), entry->fixed},
                        .lines = lines_open(entry->file.path, error),
                        .row = share->first_row - 1,
                        .error = error};
    lines_seek(&reader.lines, share->range.first_byte, share->range.end_byte, share->range.lines_before);
    return reader;
}

static bool reader_next(RowReader *reader) {
    while (reader->error->status == TALUS_OK && lines_next(&reader->lines)) {
        if (line_is_empty(reader->lines.text))
            continue;
        reader->row++;
        return row_read_values(reader->layout, reader->lines.text, reader->lines.place, &reader->marks,
                               reader->values, reader->error);
    }
    return false;
}

static Body reader_body(const RowReader *reader) {
    Body body = body_with_defaults((Body){.id = reader->row});
    row_make_body(reader->layout, reader->values, reader->defaults, reader->lines.place, &body,
                  reader->error);
    return body;
}

/* Collective. */
static bool reader_close(RowReader *reader, Communicator *comm) {
    lines_close(&reader->lines, reader->error);
    if (!comm_agree(comm, reader->error))
        return false;
    comm_sum_each(comm, reader->marks.seen, MARK_SIGNS);
    decimal_marks_check(&reader->marks, reader->layout->separator, reader->lines.place.source, reader->error);
    return comm_agree(comm, reader->error);
}

static bool read_table(const ParticleFile *file, Communicator *comm, double density, Bodies *bodies,
                       Error *error) {
    RowReader reader = reader_open(file, &file->particles, density, error);
    while (reader_next(&reader))
        *array_push(bodies) = reader_body(&reader);
    return reader_close(&reader, comm);
}

typedef struct Atom {
    int64_t id, type, line;
    Body body;
} Atom;

typedef ARRAY(Atom) Atoms;

static int compare_atoms(const void *a, const void *b) {
    const Atom *first = a, *second = b;
    return first->id != second->id ? COMPARE(first->id, second->id) : COMPARE(first->line, second->line);
}

typedef struct IdRange {
    double first, last;
} IdRange;

static IdRange id_range(Communicator *comm, const Atoms *atoms) {
    double limits[] = {-0x1p53, 0};
    for (size_t i = 0; i < atoms->count; i++) {
        limits[0] = greater(limits[0], -(double)atoms->at[i].id);
        limits[1] = greater(limits[1], (double)atoms->at[i].id);
    }
    comm_max_each(comm, limits, COUNT_OF(limits));
    return (IdRange){lesser(-limits[0], limits[1]), limits[1]};
}

static void deal_out(Communicator *comm, Atoms *atoms, IdRange range) {
    if (comm->size > 1) {
        Exchange exchange = EXCHANGE_OF(Atom);
        for (size_t i = 0; i < atoms->count; i++) {
            double share = ((double)atoms->at[i].id - range.first) / (range.last - range.first + 1);
            exchange_post(&exchange, (int)lesser(greater(share * comm->size, 0), comm->size - 1),
                          &atoms->at[i]);
        }
        array_free(atoms);
        Delivery delivery = exchange_deliver(comm, &exchange);
        *atoms = (Atoms){delivery.records, delivery.count, delivery.count};
    }
    array_sort(atoms, compare_atoms);
}

static bool check_new(const Atoms *atoms, size_t index, const char *source, Error *error) {
    if (index == 0 || index >= atoms->count || atoms->at[index].id != atoms->at[index - 1].id)
        return true;
    return refuse(error, ((Place){source, atoms->at[index].line}),
                  "the id %" PRId64 " is on line %" PRId64 " too; give each atom its own",
                  atoms->at[index].id, atoms->at[index - 1].line);
}

static bool join(Atoms *atoms, const Atoms *velocities, size_t index, const char *source, Error *error) {
    Atom *atom = index < atoms->count ? &atoms->at[index] : NULL;
    const Atom *velocity = index < velocities->count ? &velocities->at[index] : NULL;
    if (atom && (!velocity || atom->id < velocity->id))
        return refuse(error, ((Place){source, atom->line}),
                      "the atom %" PRId64 " has no row in Velocities; give it one", atom->id);
    if (velocity && (!atom || velocity->id < atom->id))
        return refuse(error, ((Place){source, velocity->line}),
                      "this is the velocity of the atom %" PRId64 ", which is not in Atoms; remove it",
                      velocity->id);
    if (atom && velocity)
        atom->body.velocity = velocity->body.velocity;
    return true;
}

/* Collective. LAMMPS writes atoms in any order, and a data file has their velocities apart. This deals both
   out alike, so that ids rise within each rank and from rank to rank, and then joins them. */
static bool atoms_order(Communicator *comm, Atoms *atoms, Atoms *velocities, bool has_velocities,
                        const char *source, Error *error) {
    IdRange range = id_range(comm, atoms);
    deal_out(comm, atoms, range);
    deal_out(comm, velocities, range);
    /* One walk in order of id, so that the fault that is reported does not depend on the ranks. */
    bool sound = true;
    for (size_t i = 0; sound && (i < atoms->count || i < velocities->count); i++)
        sound = check_new(atoms, i, source, error) && check_new(velocities, i, source, error) &&
                (!has_velocities || join(atoms, velocities, i, source, error));
    return comm_agree(comm, error);
}

static int64_t whole_or(const RowReader *reader, ParticleColumn column, int64_t absent) {
    double number = reader->values[column];
    if (reader->layout->position[column] < 0)
        return absent;
    if (number_is_count(number))
        return (int64_t)number;
    (void)refuse(reader->error, reader->lines.place, "the %s is %g; it must be a whole number from 0 to 9e15",
                 particle_column_names[column], number);
    return absent;
}

static bool read_atoms(const ParticleFile *file, const RowShare *share, Communicator *comm, double density,
                       Atoms *atoms, Error *error) {
    RowReader reader = reader_open(file, share, density, error);
    while (reader_next(&reader)) {
        Atom atom = {.line = reader.lines.place.line, .body.velocity = row_velocity(reader.values)};
        atom.id = whole_or(&reader, COLUMN_ATOM_ID, reader.row);
        atom.type = whole_or(&reader, COLUMN_ATOM_TYPE, 0);
        if (share == &file->particles)
            atom.body = reader_body(&reader);
        else
            row_check_velocity(reader.values, reader.lines.place, error);
        *array_push(atoms) = atom;
    }
    return reader_close(&reader, comm);
}

/* Only rank 0 speaks. */
#define warn(file, comm, format, ...)                                                                     \
    ((comm)->rank == 0                                                                                    \
         ? (void)fprintf(stderr, "%s: warning: " format "\n", (file)->entry->file.path.text, __VA_ARGS__) \
         : (void)0)

static void warn_of_types(const ParticleFile *file, Communicator *comm, const Atoms *atoms) {
    double limits[] = {-INFINITY, -INFINITY};
    for (size_t i = 0; i < atoms->count; i++) {
        limits[0] = greater(limits[0], -(double)atoms->at[i].type);
        limits[1] = greater(limits[1], (double)atoms->at[i].type);
    }
    comm_max_each(comm, limits, COUNT_OF(limits));
    if (-limits[0] < limits[1])
        warn(file, comm,
             "the atom types from %.0f to %.0f all get one material; to keep them apart, give each an entry "
             "with its 'atom_type'",
             -limits[0], limits[1]);
}

static bool keep_atoms(const ParticleFile *file, Communicator *comm, const Atoms *atoms, Bodies *bodies,
                       Error *error) {
    int64_t type = file->entry->atom_type;
    size_t first = bodies->count;
    for (size_t i = 0; i < atoms->count; i++)
        if (type == 0 || atoms->at[i].type == type)
            *array_push(bodies) = atoms->at[i].body;
    int64_t kept = (int64_t)(bodies->count - first), id = comm_sum_before(comm, kept);
    for (size_t i = first; i < bodies->count; i++)
        bodies->at[i].id = id++;
    if (type == 0)
        warn_of_types(file, comm, atoms);
    Word path = file->entry->file.path;
    return type == 0 || comm_any(comm, kept > 0) ||
           refuse(error, path.place, "%s has no atom of the type %" PRId64 "; give one that it has",
                  path.text, type);
}

static bool read_lammps(const ParticleFile *file, Communicator *comm, double density, Bodies *bodies,
                        Error *error) {
    Atoms atoms = {0}, velocities = {0};
    bool read = read_atoms(file, &file->particles, comm, density, &atoms, error) &&
                read_atoms(file, &file->velocities, comm, density, &velocities, error) &&
                atoms_order(comm, &atoms, &velocities, file->velocities.range.first_byte > 0,
                            file->entry->file.path.text, error);
    array_free(&velocities);
    read = read && keep_atoms(file, comm, &atoms, bodies, error);
    array_free(&atoms);
    return read;
}

bool particle_file_read(const ParticleFile *file, Communicator *comm, double density, Bodies *bodies,
                        Error *error) {
    if (!(file->format == PARTICLE_TABLE ? read_table : read_lammps)(file, comm, density, bodies, error))
        return false;
    const char *unused = file->particles.range.layout.unused;
    if (file->particles.all_rows == 0)
        warn(file, comm, "%s", "this file has a header, but no particles");
    if (*unused)
        warn(file, comm, "these %s are not used: %s",
             file->format == PARTICLE_LAMMPS_DATA ? "sections" : "columns", unused);
    if (file->header.unit[0])
        warn(file, comm, "the lengths are in %s, and are not converted; the scene must use that unit too",
             file->header.unit);
    return true;
}
