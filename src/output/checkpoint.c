#include "output/checkpoint.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/text.h"
#include "formats/durable.h"
#include "parallel/id_order.h"
#include "parallel/joint_states.h"
#include "parallel/named_share.h"
#include "scene/journal.h"
#include "talus/version.h"

/* Its name lasts as long as the arena. */
static Column body_dataset(int index, Arena *arena) {
    if (index == BODY_COLUMNS)
        return (Column){"bodies/sleep", INT32, sizeof(Sleep) / sizeof(int32_t), offsetof(Body, sleep)};
    Column column = body_columns[index].column;
    column.name = text_format(arena, "bodies/%s", column.name);
    return column;
}

static const Column contact_columns[] = {{"contacts/host", INT64, 1, offsetof(CachedContact, host)},
                                         {"contacts/guest", INT64, 1, offsetof(CachedContact, guest)},
                                         {"contacts/feature", INT32, 1, offsetof(CachedContact, feature)},
                                         {"contacts/tile", INT32, 3, offsetof(CachedContact, tile)},
                                         {"contacts/impulse", REAL, 3, offsetof(CachedContact, impulse)}};

static const Column joint_columns[] = {
    {"joints/impulses", REAL, MOST_JOINT_ROWS, offsetof(JointState, impulses)},
    {"joints/angle", REAL, 1, offsetof(JointState, angle)},
    {"joints/conflict", REAL, 1, offsetof(JointState, conflict)},
    {"joints/force", REAL, 3, offsetof(JointState, force)},
    {"joints/moments", REAL, 6, offsetof(JointState, moments)}};

static const Column ledger_column = {"ledger", REAL, 1, 0}, kept_column = {"kept", REAL, 1, 0};

#define HEADER_WORD(name, number, member) \
    { name, number, 1, offsetof(CheckpointHeader, member) }

static const Column header_words[] = {HEADER_WORD("step", INT64, progress.step),
                                      HEADER_WORD("next_id", INT64, progress.next_id),
                                      HEADER_WORD("last_contacts", INT64, progress.contacts),
                                      HEADER_WORD("unconverged_steps", INT64, progress.unconverged_steps),
                                      HEADER_WORD("outrun_steps", INT64, progress.outrun_steps),
                                      HEADER_WORD("max_overlap", REAL, progress.max_overlap),
                                      HEADER_WORD("sweeps", REAL, progress.sweeps),
                                      HEADER_WORD("overlap_sweeps", REAL, progress.overlap_sweeps),
                                      HEADER_WORD("contact_updates", REAL, progress.contact_updates),
                                      HEADER_WORD("time", REAL, time),
                                      HEADER_WORD("time_step", REAL, time_step),
                                      HEADER_WORD("grain_radius", REAL, grain_radius),
                                      HEADER_WORD("body_count", INT64, bodies),
                                      HEADER_WORD("contact_count", INT64, contacts),
                                      HEADER_WORD("body_checksum", INT64, body_sum),
                                      HEADER_WORD("contact_checksum", INT64, contact_sum),
                                      HEADER_WORD("joint_count", INT64, joints),
                                      HEADER_WORD("joint_checksum", INT64, joint_sum),
                                      HEADER_WORD("ledger_checksum", INT64, ledger_sum)};

/* Each format has added words at the end. */
static size_t header_word_count(int64_t format) {
    return format == 1 ? 16 : COUNT_OF(header_words);
}

uint64_t checkpoint_header_sum(int64_t format, const CheckpointHeader *header, const char *scene_text,
                               uint64_t entries_hash) {
    uint64_t hash = hash_text(entries_hash, scene_text);
    for (size_t i = 0; i < header_word_count(format); i++)
        hash = hash_words(hash, (const char *)header + header_words[i].offset, 1);
    return hash;
}

/* The row's number is part of each checksum, so that rows cannot trade places unnoticed. */
static uint64_t bodies_checksum(const Body *bodies, size_t count, int64_t first_row) {
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += hash_word(body_basic_hash(&bodies[i]), (uint64_t)first_row + i);
    return sum;
}

/* An added column has its own, so that the others hold in a program without it. */
static uint64_t column_checksum(Column column, const Body *bodies, size_t count, int64_t first_row) {
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += hash_words(hash_word(0, (uint64_t)first_row + i), (const char *)&bodies[i] + column.offset,
                          column.number == INT32 ? column.width / 2 : column.width);
    return sum;
}

static uint64_t contacts_checksum(const CachedContact *cache, size_t count, int64_t first_row) {
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum +=
            hash_word(hash_word(cached_hash(&cache[i]), tile_hash(cache[i].tile)), (uint64_t)first_row + i);
    return sum;
}

typedef struct Writer {
    Store store;
    CheckpointHeader header;
    Column datasets[BODY_DATASETS];
    uint64_t column_sums[BODY_DATASETS];
} Writer;

static void write_bodies(void *context, const void *records, size_t count, int64_t first_row) {
    Writer *writer = context;
    writer->header.body_sum += bodies_checksum(records, count, first_row);
    for (int c = BASIC_COLUMNS; c < BODY_DATASETS; c++)
        writer->column_sums[c] += column_checksum(writer->datasets[c], records, count, first_row);
    for (int c = 0; c < BODY_DATASETS; c++)
        store_write(&writer->store, &writer->datasets[c],
                    (Rows){(void *)records, sizeof(Body), count, first_row});
}

static void write_contacts(void *context, const void *records, size_t count, int64_t first_row) {
    Writer *writer = context;
    writer->header.contact_sum += contacts_checksum(records, count, first_row);
    for (size_t i = 0; i < COUNT_OF(contact_columns); i++)
        store_write(&writer->store, &contact_columns[i],
                    (Rows){(void *)records, sizeof(CachedContact), count, first_row});
}

static void write_tables(Writer *writer, Domain *domain, ColumnSet used, Arena *arena) {
    CheckpointHeader *header = &writer->header;
    for (int c = 0; c < BODY_DATASETS; c++) {
        writer->datasets[c] = body_dataset(c, arena);
        store_add_column(&writer->store, &writer->datasets[c], header->bodies, 0);
    }
    for (size_t i = 0; i < COUNT_OF(contact_columns); i++)
        store_add_column(&writer->store, &contact_columns[i], header->contacts, 0);
    int64_t id_end = header->progress.next_id;
    id_order_visit(domain->comm, id_order_of_bodies(domain, id_end), write_bodies, writer);
    IdOrder cache = {
        domain->cache.at, domain->cache.count, sizeof(CachedContact), offsetof(CachedContact, host), 0,
        id_end,           compare_cached_ids};
    id_order_visit(domain->comm, cache, write_contacts, writer);
    header->body_sum = (uint64_t)comm_sum(domain->comm, (int64_t)header->body_sum);
    header->contact_sum = (uint64_t)comm_sum(domain->comm, (int64_t)header->contact_sum);
    for (int c = BASIC_COLUMNS; c < BODY_DATASETS; c++) {
        int64_t sum = comm_sum(domain->comm, (int64_t)writer->column_sums[c]);
        store_put(&writer->store, writer->datasets[c].name, "checksum", INT64, 1, &sum);
        store_put(&writer->store, writer->datasets[c].name, "used", INT64, 1, &(int64_t){used >> c & 1});
        store_put_word(&writer->store, writer->datasets[c].name, "meaning",
                       c < BODY_COLUMNS ? body_columns[c].rule->meaning
                                        : "How near it is to sleep, and its balance.");
    }
}

static void write_joints(Writer *writer, SavedParts parts) {
    size_t count = parts.scene->joints.count;
    JointState *all = joint_states_gather(parts.joints, parts.domain, parts.scene);
    writer->header.joints = (int64_t)count;
    writer->header.joint_sum = gathered_joints_hash(all, parts.domain->comm, parts.scene);
    for (size_t i = 0; i < COUNT_OF(joint_columns); i++)
        store_write_whole(&writer->store, joint_columns[i], (Rows){all, sizeof(JointState), count, 0});
    free(all);
}

/* Into rank 0's ledger, which is the one that is written. */
static void gather_wrench_sums(Ledger *ledger, const NamedShare *share) {
    size_t count = range_length(share->bodies);
    WrenchSum *all =
        comm_gather(share->comm, ledger->wrench_sums + share->bodies.first, &count, sizeof(WrenchSum));
    memcpy(ledger->wrench_sums, all, count * sizeof *all);
    free(all);
}

static void write_ledger(Writer *writer, Ledger *ledger, NamedShare share) {
    if (share.is_split)
        gather_wrench_sums(ledger, &share);
    writer->header.ledger_sum = share.comm->rank == 0 ? ledger_hash(ledger->words, ledger->count) : 0;
    comm_share(share.comm, &writer->header.ledger_sum, sizeof writer->header.ledger_sum);
    store_write_whole(&writer->store, ledger_column, (Rows){ledger->words, sizeof(double), ledger->count, 0});
    if (ledger->shape.kept == 0)
        return;
    store_write_whole(&writer->store, kept_column,
                      (Rows){ledger->kept, sizeof(double), ledger->shape.kept, 0});
    store_put(&writer->store, kept_column.name, "checksum", INT64, 1,
              &(uint64_t){ledger_hash(ledger->kept, ledger->shape.kept)});
}

static void write_header(Writer *writer, const Scene *scene, const char *scene_text) {
    Store *store = &writer->store;
    store_put_word(store, "/", "talus_version", TALUS_VERSION);
    store_put(store, "/", "format_version", INT64, 1, &(int64_t){CHECKPOINT_FORMAT});
    for (size_t i = 0; i < COUNT_OF(header_words); i++)
        store_put(store, "/", header_words[i].name, header_words[i].number, 1,
                  (const char *)&writer->header + header_words[i].offset);
    store_put_text(store, "scene", scene_text);
    uint64_t checksum = checkpoint_header_sum(CHECKPOINT_FORMAT, &writer->header, scene_text,
                                              entry_names_write(store, scene));
    store_put(store, "/", "header_checksum", INT64, 1, &checksum);
}

bool checkpoint_write(const char *folder, const char *path, SavedParts parts, Error *error) {
    const Scene *scene = parts.scene;
    Domain *domain = parts.domain;
    Communicator *comm = domain->comm;
    Writer writer = {
        .header = {.progress = *parts.progress,
                   .time = step_after(scene, NULL, parts.ledger->clock, parts.progress->step).time,
                   .time_step = last_span(scene, parts.ledger->clock),
                   .grain_radius = scene->grain_radius,
                   .bodies = comm_sum(comm, (int64_t)(domain->owned_end - domain_first_counted(domain))),
                   .contacts = comm_sum(comm, (int64_t)domain->cache.count)}};
    double bytes = (double)writer.header.bodies * sizeof(Body) +
                   (double)writer.header.contacts * sizeof(CachedContact) +
                   (double)scene->joints.count * sizeof(JointState);
    Arena arena = {0};
    const char *draft = durable_draft_path(&arena, path);
    if (comm->rank == 0)
        durable_probe(draft, error);
    if (store_check_room(comm, folder, path, bytes + (double)strlen(scene->resolved_text), error)) {
        writer.store = store_open(draft, STORE_CREATE_CHECKED, comm);
        write_tables(&writer, domain, body_columns_used(parts.scene), &arena);
        write_joints(&writer, parts);
        write_ledger(&writer, parts.ledger, named_share(scene, comm));
        write_header(&writer, scene,
                     text_format(&arena, "%s%s", scene->resolved_text, journal_text(&arena, scene->journal)));
        store_flush(&writer.store);
        store_close(&writer.store);
        MPI_Barrier(comm->mpi);
        if (comm->rank == 0)
            durable_publish(folder, draft, path, error);
    }
    arena_free(&arena);
    return comm_agree(comm, error);
}

static bool confirm(const Checkpoint *checkpoint, uint64_t found, uint64_t expected, Error *error) {
    if (!checkpoint->store.failed && found == expected)
        return true;
    return refuse(error, ((Place){checkpoint->store.path, 0}),
                  "this checkpoint is %s; restore it from a copy",
                  checkpoint->store.failed ? "truncated or corrupted, or is not one"
                                           : "corrupted: a checksum does not match");
}

/* The added columns that the file has count towards the checksum of its bodies. */
static void find_body_datasets(Checkpoint *checkpoint) {
    for (int c = 0; c < BODY_DATASETS; c++) {
        Column column = body_dataset(c, &checkpoint->arena);
        uint64_t sum = 0;
        if (c >= BASIC_COLUMNS && !store_has(&checkpoint->store, column.name))
            continue;
        if (c >= BASIC_COLUMNS)
            store_get(&checkpoint->store, column.name, "checksum", INT64, &sum);
        checkpoint->header.body_sum += sum;
        checkpoint->datasets[checkpoint->dataset_count++] = column;
    }
}

bool checkpoint_open(Checkpoint *checkpoint, const char *path, Error *error) {
    *checkpoint = (Checkpoint){0};
    if (access(path, R_OK) != 0)
        return refuse(error, ((Place){path, 0}),
                      "cannot read it: %s; give the directory of a run that has a checkpoint",
                      strerror(errno));
    checkpoint->store = store_open(text_format(&checkpoint->arena, "%s", path), STORE_READ, NULL);
    Store *store = &checkpoint->store;
    int64_t format = 0;
    store_get(store, "/", "format_version", INT64, &format);
    if (format > CHECKPOINT_FORMAT)
        return refuse(error, ((Place){path, 0}),
                      "this checkpoint has format version %" PRId64
                      ", which is newer than this program's %d; "
                      "use a newer Talus",
                      format, CHECKPOINT_FORMAT);
    store_check(store, format > 0 ? 0 : -1);
    checkpoint->format = format;
    for (size_t i = 0; i < header_word_count(format); i++)
        store_get(store, "/", header_words[i].name, header_words[i].number,
                  (char *)&checkpoint->header + header_words[i].offset);
    checkpoint->scene_text = store_get_text(store, "scene", &checkpoint->arena);
    checkpoint->entries = entry_names_read(store, &checkpoint->arena);
    uint64_t stated = 0, found = checkpoint_header_sum(format, &checkpoint->header, checkpoint->scene_text,
                                                       checkpoint->entries.hash);
    store_get(store, "/", "header_checksum", INT64, &stated);
    find_body_datasets(checkpoint);
    store_expect_rows(store, &checkpoint->datasets[0], checkpoint->header.bodies);
    store_expect_rows(store, &contact_columns[0], checkpoint->header.contacts);
    return confirm(checkpoint, found, stated, error);
}

void checkpoint_close(Checkpoint *checkpoint) {
    store_close(&checkpoint->store);
    arena_free(&checkpoint->arena);
}

uint64_t checkpoint_read_bodies(Checkpoint *checkpoint, int64_t first, size_t count, Body *bodies) {
    for (size_t i = 0; i < count; i++)
        bodies[i] = body_with_defaults((Body){0});
    uint64_t sum = 0;
    for (int c = 0; c < checkpoint->dataset_count; c++) {
        store_read(&checkpoint->store, &checkpoint->datasets[c], (Rows){bodies, sizeof(Body), count, first});
        sum += c >= BASIC_COLUMNS ? column_checksum(checkpoint->datasets[c], bodies, count, first) : 0;
    }
    for (size_t i = 0; i < count; i++)
        store_check(&checkpoint->store, (size_t)bodies[i].entry < checkpoint->entries.count ? 0 : -1);
    return sum + bodies_checksum(bodies, count, first);
}

uint64_t checkpoint_read_contacts(Checkpoint *checkpoint, int64_t first, size_t count, CachedContact *cache) {
    for (size_t i = 0; i < COUNT_OF(contact_columns); i++)
        store_read(&checkpoint->store, &contact_columns[i],
                   (Rows){cache, sizeof(CachedContact), count, first});
    return contacts_checksum(cache, count, first);
}

bool checkpoint_read_joints(Checkpoint *checkpoint, JointState *joints, size_t count, Error *error) {
    store_check(&checkpoint->store, checkpoint->header.joints == (int64_t)count ? 0 : -1);
    for (size_t i = 0; i < COUNT_OF(joint_columns) && count > 0; i++)
        store_read(&checkpoint->store, &joint_columns[i], (Rows){joints, sizeof(JointState), count, 0});
    return confirm(checkpoint, joint_states_hash(joints, count), checkpoint->header.joint_sum, error);
}

bool checkpoint_read_ledger(Checkpoint *checkpoint, Ledger *ledger, Error *error) {
    size_t stored = checkpoint->format == 2 ? ledger->hashed_count : ledger->count;
    if (checkpoint->format > 1)
        store_read(&checkpoint->store, &ledger_column, (Rows){ledger->words, sizeof(double), stored, 0});
    uint64_t kept_sum = 0;
    if (ledger->shape.kept > 0) {
        store_read(&checkpoint->store, &kept_column,
                   (Rows){ledger->kept, sizeof(double), ledger->shape.kept, 0});
        store_get(&checkpoint->store, kept_column.name, "checksum", INT64, &kept_sum);
    }
    return confirm(checkpoint, ledger_hash(ledger->kept, ledger->shape.kept), kept_sum, error) &&
           confirm(checkpoint, ledger_hash(ledger->words, ledger->count), checkpoint->header.ledger_sum,
                   error);
}

size_t checkpoint_ledger_words(Checkpoint *checkpoint) {
    return checkpoint->format > 1 ? (size_t)store_rows(&checkpoint->store, &ledger_column) : 0;
}

size_t checkpoint_kept_words(Checkpoint *checkpoint) {
    return store_has(&checkpoint->store, kept_column.name)
               ? (size_t)store_rows(&checkpoint->store, &kept_column)
               : 0;
}

CellState checkpoint_read_cell(Checkpoint *checkpoint) {
    CellState cell = {0};
    store_read(&checkpoint->store, &ledger_column,
               (Rows){&cell, sizeof(double), sizeof cell / sizeof(double), 0});
    return cell;
}

bool checkpoint_visit(Checkpoint *checkpoint, CheckpointTable table, Communicator *comm, RowVisitor *visit,
                      void *context, Error *error) {
    const CheckpointHeader *header = &checkpoint->header;
    bool of_bodies = table == TABLE_OF_BODIES;
    int64_t total = of_bodies ? header->bodies : header->contacts,
            first = comm ? comm_part_start(comm, total, comm->rank) : 0,
            end = comm ? comm_part_start(comm, total, comm->rank + 1) : total;
    size_t size = of_bodies ? sizeof(Body) : sizeof(CachedContact);
    void *rows = memory_zeroed(next_rows(first, end), size);
    uint64_t sum = 0;
    for (; first < end && !checkpoint->store.failed; first += ROWS_AT_ONCE) {
        size_t count = next_rows(first, end);
        sum += of_bodies ? checkpoint_read_bodies(checkpoint, first, count, rows)
                         : checkpoint_read_contacts(checkpoint, first, count, rows);
        for (size_t i = 0; visit && i < count && !checkpoint->store.failed; i++)
            visit(context, (char *)rows + i * size);
    }
    free(rows);
    sum = comm ? (uint64_t)comm_sum(comm, (int64_t)sum) : sum;
    bool sound = confirm(checkpoint, sum, of_bodies ? header->body_sum : header->contact_sum, error);
    return comm ? comm_agree(comm, error) : sound;
}

bool checkpoint_confirm_tables(Checkpoint *checkpoint, Communicator *comm, Error *error) {
    return checkpoint_visit(checkpoint, TABLE_OF_BODIES, comm, NULL, NULL, error) &&
           checkpoint_visit(checkpoint, TABLE_OF_CONTACTS, comm, NULL, NULL, error);
}

static size_t share_size(const Communicator *comm, int64_t total) {
    return (size_t)(comm_part_start(comm, total, comm->rank + 1) - comm_part_start(comm, total, comm->rank));
}

static void append_body(void *bodies, const void *row) {
    *array_push((Bodies *)bodies) = *(const Body *)row;
}

bool checkpoint_share_bodies(Checkpoint *checkpoint, Communicator *comm, Bodies *bodies, Error *error) {
    array_reserve(bodies, bodies->count + share_size(comm, checkpoint->header.bodies));
    return checkpoint_visit(checkpoint, TABLE_OF_BODIES, comm, append_body, bodies, error);
}

static void append_contact(void *cache, const void *row) {
    *array_push((ContactCache *)cache) = *(const CachedContact *)row;
}

bool checkpoint_share_contacts(Checkpoint *checkpoint, Communicator *comm, ContactCache *cache,
                               Error *error) {
    array_reserve(cache, cache->count + share_size(comm, checkpoint->header.contacts));
    return checkpoint_visit(checkpoint, TABLE_OF_CONTACTS, comm, append_contact, cache, error);
}
