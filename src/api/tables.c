/* Gathers a state into the tables of talus/table.h. */
#include "talus/table.h"

#include "api/handles.h"
#include "base/hash.h"
#include "measure/log_rows.h"
#include "measure/measure.h"
#include "output/stored_state.h"
#include "run/stored_snapshot.h"
#include "scene/fields.h"

typedef struct Table {
    TalusTable shown;
    ARRAY(const char *) headings;
    ARRAY(const char *const *) words;
    Doubles numbers;
    ColumnSet used; /* in a table of particles */
    Arena arena;
} Table;

void talus_table_free(TalusTable *table) {
    Table *whole = (Table *)table;
    if (whole) {
        arena_free(&whole->arena);
        free_all(whole->headings.at, whole->words.at, whole->numbers.at, whole);
    }
}

/* Copies the words, so that the table outlasts its source. */
static void add_column(Table *table, const char *heading, const char *const *words, size_t count) {
    const char **copies = words ? arena_zeroed(&table->arena, count + 1, sizeof(char *)) : NULL;
    for (size_t i = 0; copies && i < count; i++)
        copies[i] = text_format(&table->arena, "%s", words[i]);
    *array_push(&table->headings) =
        text_format(&table->arena, "%s", heading); // NOLINT(bugprone-sizeof-expression)
    *array_push(&table->words) = copies; // NOLINT(bugprone-sizeof-expression): the items are pointers.
}

static void add_columns(Table *table, const char *const *headings) {
    for (; *headings; headings++)
        add_column(table, *headings, NULL, 0);
}

static void add_numbers(Table *table, const double *numbers, size_t count) {
    for (size_t i = 0; i < count; i++)
        *array_push(&table->numbers) = numbers[i];
}

static void add_row(void *table, const double *row) {
    add_numbers(table, row, ((Table *)table)->headings.count);
}

static TalusStatus hand_over(Call *call, Table *table, TalusTable **shown, TalusError *error) {
    size_t columns = table->headings.count;
    table->shown = (TalusTable){columns ? table->numbers.count / columns : 0, columns, table->headings.at,
                                table->numbers.at, table->words.at};
    *shown = call->error.status == TALUS_OK ? &table->shown : NULL;
    if (!*shown)
        talus_table_free(&table->shown);
    return call_end(call, error);
}

static bool is_listed(const Table *table, int column) {
    return body_columns[column].headings && table->used >> column & 1;
}

static void add_particle_columns(Table *table, const EntryNames *entries, ColumnSet used) {
    table->used = used;
    for (int c = 0; c < BODY_COLUMNS; c++) {
        char *rest = NULL, *headings = (char *)text_format(
                               &table->arena, "%s", is_listed(table, c) ? body_columns[c].headings : "");
        for (char *heading = strtok_r(headings, ",", &rest); heading; heading = strtok_r(NULL, ",", &rest))
            add_column(table, heading, NULL, 0);
        if (c == LAST_BASIC_COLUMN) {
            add_column(table, "group", entries->names, entries->count);
            add_column(table, "material", entries->materials, entries->count);
        }
    }
}

static void add_particle(void *context, const Body *body) {
    Table *table = context;
    for (int c = 0; c < BODY_COLUMNS; c++) {
        Column column = body_columns[c].column;
        const void *value = (const char *)body + column.offset;
        for (size_t i = 0; is_listed(table, c) && i < column.width; i++)
            *array_push(&table->numbers) =
                column.number == REAL ? ((const double *)value)[i] : (double)((const int64_t *)value)[i];
        if (c == LAST_BASIC_COLUMN)
            add_numbers(table, (double[]){body->entry, body->entry}, 2);
    }
}

static const Survey *survey_named(const char *kind) {
    const Survey *surveys[] = {&contact_survey, &stress_survey, &bond_survey};
    for (size_t i = 0; i < sizeof surveys / sizeof(void *); i++)
        if (strcmp(surveys[i]->name, kind) == 0)
            return surveys[i];
    return NULL;
}

static bool check_kind(Call *call, Table *table, const char *const *kinds, const char *kind) {
    return text_find(kinds, kind) >= 0 || refuse(&call->error, call->place, "there is no table '%s'; %s",
                                                 kind, text_advise(&table->arena, kinds, kind));
}

static void fill_from_snapshot(Table *table, const Simulation *simulation, const Survey *survey) {
    const Scene *scene = simulation->scene;
    Snapshot snapshot = {scene, &simulation->controls, .span = last_span(scene, simulation->ledger.clock)};
    snapshot_gather(&snapshot, &simulation->domain, survey != NULL);
    if (survey) {
        add_columns(table, survey->headings);
        survey->list(&snapshot, add_row, table);
    } else {
        EntryNames entries = entry_names_of(scene, &table->arena);
        add_particle_columns(table, &entries, body_columns_used(scene));
        for (size_t i = scene->bodies.count; i < snapshot.bodies.count; i++)
            add_particle(table, &snapshot.bodies.at[i]);
    }
    snapshot_free(&snapshot);
}

static void fill_from_log(Table *table, Simulation *simulation, LogKind kind) {
    const Scene *scene = simulation->scene;
    size_t rows = kind == LOG_BODIES ? scene->bodies.count : kind == LOG_JOINTS ? scene->joints.count : 1;
    bool has_names = kind == LOG_BODIES || kind == LOG_JOINTS;
    if (has_names)
        add_column(table, "name",
                   kind == LOG_BODIES ? list_names(&table->arena, scene->bodies.at, rows, sizeof(BodyEntry))
                                      : list_names(&table->arena, scene->joints.at, rows, sizeof(JointEntry)),
                   rows);
    add_columns(table, log_columns[kind]);
    LogSource source = simulation_log_source(simulation);
    double *values = log_all_rows(&source, kind, rows);
    size_t columns = 0;
    while (log_columns[kind][columns])
        columns++;
    for (size_t row = 0; row < rows; row++) {
        add_numbers(table, &(double){(double)row}, has_names);
        add_numbers(table, values + row * MOST_LOG_COLUMNS, columns);
    }
    free(values);
}

TalusStatus talus_simulation_table(TalusSimulation *simulation, const char *kind, TalusTable **table,
                                   TalusError *error) {
    Call call = call_begin(__func__);
    Table *made = memory_zeroed(1, sizeof *made);
    if (call_check_same(&call, &simulation->comm, hash_text(0, kind), "the kind of table") &&
        check_kind(&call, made,
                   KEYS("particles", "contacts", "stress", "bonds", "bodies", "joints", "cell", "steps"),
                   kind)) {
        int log = text_find(log_names, kind);
        if (log >= 0)
            fill_from_log(made, &simulation->run.simulation, (LogKind)log);
        else
            fill_from_snapshot(made, &simulation->run.simulation, survey_named(kind));
    }
    return hand_over(&call, made, table, error);
}

TalusStatus talus_simulation_measure(TalusSimulation *simulation, const char *name, TalusTable **table,
                                     TalusError *error) {
    Call call = call_begin(__func__);
    Table *made = memory_zeroed(1, sizeof *made);
    size_t index = 0;
    if (FIND_ENTRY(&call, simulation, "measure", name, measures, &index)) {
        const MeasureType *type = measure_type_of(&simulation->scene.measures.at[index]);
        const Sample *sample = &simulation->run.simulation.samples.at[index];
        if (type->log) {
            add_columns(made, type->columns);
            add_numbers(made, sample->values, sample->rows * sample->columns);
        } else {
            (void)refuse(&call.error, call.place, "the measure '%s' has no log; read its file", name);
        }
    }
    return hand_over(&call, made, table, error);
}

static void fill_from_stored_particles(Table *table, const RunDirectory *run, int64_t frame, Error *error) {
    StoredState state;
    if (stored_state_open(&state, run, frame, error)) {
        add_particle_columns(table, &state.checkpoint.entries, stored_state_columns(&state));
        stored_particles_visit(&state, add_particle, table, error);
    }
    stored_state_close(&state);
}

TalusStatus talus_run_table(const char *directory, const char *kind, int64_t frame, TalusTable **table,
                            TalusError *error) {
    Call call = call_begin(__func__);
    Table *made = memory_zeroed(1, sizeof *made);
    RunDirectory run = run_directory_at(directory);
    const Survey *survey = survey_named(kind);
    if (survey) {
        add_columns(made, survey->headings);
        survey_stored(&run, frame, survey, add_row, made, &call.error);
    } else if (check_kind(&call, made, KEYS("particles", "contacts", "stress", "bonds"), kind)) {
        fill_from_stored_particles(made, &run, frame, &call.error);
    }
    run_directory_close(&run);
    return hand_over(&call, made, table, error);
}
