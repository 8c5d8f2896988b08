/* Reads an entry of a scene's `measures` by the keys of its type. */
#include "measure/measure.h"

#define ADDRESS(name) &name##_measure,
#define NAME(name) #name,
const MeasureType *const measure_types[MEASURE_TYPES] = {EACH_MEASURE(ADDRESS)};
static const char *const type_names[] = {EACH_MEASURE(NAME) NULL};

static const Field *keys_of(size_t type) {
    return measure_types[type]->keys;
}

static bool read_measure(const SceneIo *io, const Node *node, void *value) {
    int index = 0;
    if (!read_type(io, node, type_names, &index))
        return false;
    const MeasureType *type = measure_types[index];
    MeasureEntry *entry = arena_zeroed(io->arena, 1, type->settings_size);
    *entry = (MeasureEntry){
        .type = index, .settings = entry, .quantities = type->log ? type->columns : NULL, .log = type->log};
    if (!fields_read(io, node, type->keys, entry))
        return false;
    if (type->check && !type->check(io, node, entry))
        return false;
    entry->rows = type->rows ? type->rows(entry) : 1;
    entry->needs_ages = type->needs_ages;
    entry->own_words = type->kept_words ? type->kept_words(io->scene, entry) : 0;
    for (size_t column = 0; entry->mean && type->columns[column]; column++)
        entry->mean_words += entry->rows + (column == 0);
    *(MeasureEntry *)value = *entry;
    return true;
}

static Node *show_measure(const SceneIo *io, const void *value) {
    const MeasureEntry *measure = value;
    return show_typed(io, type_names[measure->type], measure_type_of(measure)->keys, measure->settings);
}

static const ValueType measure_type = {
    read_measure, show_measure, {FORM_TYPED_MAP, "measure", .words = type_names, .table_at = keys_of}};
LIST_TYPE(, measures_type, MeasureEntry, measure_type, "a list of entries, each with a name and a type",
          HIDDEN_EMPTY);

int64_t measure_body(const Scene *scene, Word name) {
    return name.text ? scene_body_called(scene, name.text) : -1;
}

bool measure_check_body(const SceneIo *io, Word name) {
    return !name.text || measure_body(io->scene, name) >= 0 ||
           refuse(io->error, name.place, "there is no body '%s'; name one of 'bodies'", name.text);
}

size_t measure_index(const Scene *scene, const void *settings) {
    size_t index = 0;
    while (scene->measures.at[index].settings != settings)
        index++;
    return index;
}

const double *measure_totals(const void *settings, const StepView *view) {
    return view->ledger->totals[measure_index(view->step->scene, settings)];
}

double *measure_kept(const void *settings, const StepView *view) {
    return view->ledger->kept +
           ledger_first_kept(view->step->scene, measure_index(view->step->scene, settings));
}

bool measure_is_due(const MeasureEntry *measure, const Step *step) {
    return measure->every > 0 ? step_ends_on(step, measure->every)
                              : (step->number + 1) % measure_type_of(measure)->interval == 0;
}

bool measure_was_due(const MeasureEntry *measure, const Step *step) {
    return measure->every > 0 ? step_starts_on(step, measure->every)
                              : step->number % measure_type_of(measure)->interval == 0;
}
