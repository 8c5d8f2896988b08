#include "output/logs.h"

#include <inttypes.h>

#include "base/text.h"
#include "measure/measure.h"
#include "parallel/joint_states.h"

#define BREAKS_HEADER "time,a,b,x,y,z,mode\n"

static const char *header_of(const char *header, const char *const *columns, Arena *arena) {
    for (const char *const *column = columns; *column; column++)
        header = text_format(arena, "%s,%s", header, *column);
    return text_format(arena, "%s\n", header);
}

bool logs_open(Logs *logs, const RunDirectory *directory, const Scene *scene, Communicator *comm,
               double cutoff, Error *error) {
    Arena arena = {0};
    const char *headers[RUN_FILES] = {
        [FILE_STEPS] = header_of("step,time", log_columns[LOG_STEPS], &arena),
        [FILE_BODIES] = header_of("time,name", log_columns[LOG_BODIES], &arena),
        [FILE_JOINTS] =
            scene->joints.count > 0 ? header_of("time,name", log_columns[LOG_JOINTS], &arena) : NULL,
        [FILE_CELL] = scene->domain.periodic | scene->domain.walled
                          ? header_of("time", log_columns[LOG_CELL], &arena)
                          : NULL,
        [FILE_EVENTS] = scene->events.count > 0 ? "time,name\n" : NULL,
        [FILE_BREAKS] = run_directory_has(directory, FILE_BREAKS) ? BREAKS_HEADER : NULL,
        [FILE_TILES] = scene->output.tiles ? "time,i,j,k,rank,bodies,contacts\n" : NULL};
    for (size_t i = 0; i < scene->measures.count; i++)
        headers[FILE_MEASURES + scene->measures.at[i].type] =
            header_of("time,name", measure_type_of(&scene->measures.at[i])->columns, &arena);
    logs->directory = directory;
    logs->has_breaks = comm_any(comm, headers[FILE_BREAKS]);
    for (int file = 0; file < RUN_FILES && comm->rank == 0 && error->status == TALUS_OK; file++)
        if (headers[file] && directory->path[file])
            csv_log_open(&logs->of[file], directory->path[file], headers[file], cutoff, error);
    arena_free(&arena);
    return comm_agree(comm, error);
}

/* Counts are printed as whole numbers, however large. */
static void write_step_row(CsvLog *log, const LogSource *source) {
    enum { COUNTS = 3 };
    double row[MOST_LOG_COLUMNS];
    size_t columns = log_row(source, LOG_STEPS, 0, row);
    fprintf(log->file, "%" PRId64 "," TIME_FORMAT ",%.0f,%.0f,%.0f", source->next.number, source->next.time,
            row[0], row[1], row[2]);
    csv_log_finish_row(log, row + COUNTS, columns - COUNTS);
}

/* Replaces a rank's records by those of all on rank 0, and by none elsewhere. */
static void *gathered(Communicator *comm, void *records, size_t *count, size_t size) {
    void *all = comm_gather(comm, records, count, size);
    free(records);
    return all;
}

/* On rank 0, by id. It has the global ones already. */
static Bodies gather_logged_bodies(const Domain *domain, const Step *next) {
    Bodies logged = {0};
    FOR_NAMED_BODIES (i, domain, next->scene->bodies.count)
        if (next->controls->bodies[domain->bodies.at[i].entry].log)
            *array_push(&logged) = domain->bodies.at[i];
    if (next->controls->roster.logs_tiled_bodies)
        logged.at = gathered(domain->comm, logged.at, &logged.count, sizeof(Body));
    array_sort(&logged, compare_body_ids);
    return logged;
}

/* In the same order. */
static LoggedLoad *gather_logged_loads(const LogSource *source) {
    NamedShare share = named_share(source->next.scene, source->domain->comm);
    ARRAY(LoggedLoad) own = {0};
    for (int32_t entry = share.bodies.first; entry < share.bodies.end; entry++)
        if (source->next.controls->bodies[entry].log)
            *array_push(&own) = logged_load(source, entry);
    return share.is_split ? gathered(share.comm, own.at, &own.count, sizeof(LoggedLoad)) : own.at;
}

static void write_body_rows(CsvLog *log, const LogSource *source) {
    Bodies logged = gather_logged_bodies(source->domain, &source->next);
    LoggedLoad *loads = gather_logged_loads(source);
    double row[MOST_LOG_COLUMNS];
    for (size_t i = 0; i < logged.count && source->domain->comm->rank == 0; i++)
        csv_log_write_row(log, source->next.time, source->next.scene->bodies.at[logged.at[i].entry].name.text,
                          row, log_row_of_body(source, &logged.at[i], &loads[i], row));
    free_all(logged.at, loads);
}

static void write_joint_log(CsvLog *log, const LogSource *source) {
    const Scene *scene = source->next.scene;
    Indices own = own_joints(source->domain, scene);
    NumberedJoints logged = {0};
    for (size_t i = 0; i < own.count; i++)
        if (scene->joints.at[own.at[i]].log && !source->next.controls->joints[own.at[i]].removed)
            *array_push(&logged) = (NumberedJoint){own.at[i], source->joints[own.at[i]]};
    logged.at = gathered(source->domain->comm, logged.at, &logged.count, sizeof(NumberedJoint));
    array_sort(&logged, compare_ids);
    double row[MOST_LOG_COLUMNS];
    for (const NumberedJoint *joint = logged.at; joint < logged.at + logged.count; joint++)
        csv_log_write_row(log, source->next.time, scene->joints.at[joint->number].name.text, row,
                          log_row_of_joint(&joint->state, row));
    free_all(own.at, logged.at);
}

static void write_step(Logs *logs, const LogSource *source) {
    const Roster *roster = &source->next.controls->roster;
    if (source->domain->comm->rank == 0)
        write_step_row(&logs->of[FILE_STEPS], source);
    if (roster->logs_bodies)
        write_body_rows(&logs->of[FILE_BODIES], source);
    if (roster->logs_joints)
        write_joint_log(&logs->of[FILE_JOINTS], source);
}

static void write_fired_events(CsvLog *log, const Step *next, const EventState *states) {
    for (size_t i = 0; i < next->scene->events.count; i++) {
        const char *name = next->scene->events.at[i].name.text;
        if (states[i].fired == (double)next->number + 1)
            csv_log_write_row(log, next->time, name ? name : text_of_number((double)i).text, NULL, 0);
    }
}

typedef struct OwnedTile {
    TileKey key;
    int32_t rank;
    int64_t bodies, contacts;
} OwnedTile;

/* Which rank has which tile, at each frame. It is the one log that depends on the ranks. */
static void write_tiles(CsvLog *log, const Step *next, const Domain *domain) {
    if (!next->scene->output.tiles || !step_starts_on_frame(next))
        return;
    ARRAY(OwnedTile) own = {0};
    for (size_t t = 0; t < domain->tiles.count; t++) {
        const Tile *tile = &domain->tiles.at[t];
        if (!tile_is_global(tile->key))
            *array_push(&own) =
                (OwnedTile){tile->key, domain->comm->rank, tile->end - tile->first, tile->contacts};
    }
    size_t count = own.count;
    OwnedTile *all = comm_gather(domain->comm, own.at, &count, sizeof(OwnedTile));
    for (const OwnedTile *tile = all; tile < all + count; tile++) {
        double numbers[] = {tile->key.x, tile->key.y,          tile->key.z,
                            tile->rank,  (double)tile->bodies, (double)tile->contacts};
        csv_log_write_row(log, next->time, NULL, numbers, COUNT_OF(numbers));
    }
    free(all);
    array_free(&own);
}

/* The log begins when a law that breaks things first holds, which an event may decide. */
static bool write_breaks(Logs *logs, const Breaks *own, const Step *next, Communicator *comm, Error *error) {
    CsvLog *log = &logs->of[FILE_BREAKS];
    if (!logs->has_breaks && !next->controls->uses.welds && !next->controls->uses.crushing)
        return true;
    if (!logs->has_breaks && comm->rank == 0 && !log->file)
        csv_log_open(log, logs->directory->path[FILE_BREAKS], BREAKS_HEADER, INFINITY, error);
    if (!logs->has_breaks && !comm_agree(comm, error))
        return false;
    logs->has_breaks = true;
    Breaks all = breaks_gather(own, comm);
    for (const Break *one = all.at; comm->rank == 0 && one < all.at + all.count; one++)
        fprintf(log->file, TIME_FORMAT ",%" PRId64 ",%" PRId64 ",%s,%s,%s,%s\n", next->time, one->a, one->b,
                text_of_number(one->point.x).text, text_of_number(one->point.y).text,
                text_of_number(one->point.z).text, break_mode_names[one->mode]);
    array_free(&all);
    return true;
}

static bool write_samples(Logs *logs, const Samples *samples, const Ledger *ledger, const Step *next,
                          const Domain *domain, Error *error) {
    bool may_have_failed = false;
    for (size_t i = 0; i < next->scene->measures.count; i++) {
        const MeasureEntry *measure = &next->scene->measures.at[i];
        const MeasureType *type = measure_type_of(measure);
        const Sample *sample = &samples->at[i];
        may_have_failed |= sample->is_due && type->write;
        if (!sample->is_due || domain->comm->rank != 0)
            continue;
        for (size_t row = 0; type->log && row < sample->rows; row++)
            csv_log_write_row(&logs->of[FILE_MEASURES + measure->type], next->time, measure->name.text,
                              sample->values + row * sample->columns, sample->columns);
        if (type->write)
            type->write(&(MeasureFiles){measure->settings, sample->values,
                                        ledger->kept + ledger_first_kept(next->scene, i), next, &domain->cell,
                                        logs->directory->folder},
                        error);
    }
    return !may_have_failed || comm_agree(domain->comm, error);
}

bool logs_write(Logs *logs, const Simulation *simulation, Error *error) {
    LogSource source = simulation_log_source(simulation);
    Step next = source.next;
    double row[MOST_LOG_COLUMNS];
    bool due = next.number % next.scene->output.log_every == 0;
    if (due && next.number > 0)
        write_step(logs, &source);
    if (due && logs->of[FILE_CELL].file)
        csv_log_write_row(&logs->of[FILE_CELL], next.time, NULL, row, log_row(&source, LOG_CELL, 0, row));
    if (logs->of[FILE_EVENTS].file)
        write_fired_events(&logs->of[FILE_EVENTS], &next, simulation->ledger.events);
    write_tiles(&logs->of[FILE_TILES], &next, &simulation->domain);
    return write_breaks(logs, &simulation->matter.breaks, &next, simulation->comm, error) &&
           write_samples(logs, &simulation->samples, &simulation->ledger, &next, &simulation->domain, error);
}

bool logs_flush(Logs *logs, Communicator *comm, bool durably, Error *error) {
    for (int file = 0; file < RUN_FILES; file++)
        csv_log_flush(&logs->of[file], durably, error);
    return comm_agree(comm, error);
}

void logs_close(Logs *logs) {
    for (int file = 0; file < RUN_FILES; file++)
        csv_log_close(&logs->of[file]);
}
