/* The keys of an entry of `events`. */
#include <fnmatch.h>

#include "model/log_columns.h"
#include "model/removal.h"
#include "scene/fields.h"
#include "scene/scene_file.h"

static const Field condition_fields[] = {
    {"rest", &positive_type, offsetof(Condition, below), OPTIONAL,
     "Holds if the run's `speed` is below this."},
    FIELD(Condition, measure, name_type, "the whole run", "A region or a flow of `measures`."),
    FIELD(Condition, log, name_type, OPTIONAL,
          "A log, such as `bodies`, `cell` or `regions`. It is then judged in every step."),
    FIELD(Condition, name, name_type, "the only one",
          "The body, joint or measure whose row of that log it reads."),
    FIELD(Condition, bin, whole_type, PRESET(0), "Which of a profile's rows, from 0."),
    FIELD(Condition, quantity, name_type, OPTIONAL,
          "A column of the log or the measure, or else the run's `kinetic_energy`, `particles` or `speed`."),
    FIELD(Condition, above, number_type, OPTIONAL, "Holds if the quantity is above this."),
    FIELD(Condition, below, number_type, OPTIONAL, "Holds if it is below this. With both, either will do."),
    {"for", &non_negative_type, offsetof(Condition, duration), "20 steps for rest, and otherwise 0",
     "The time for which it must hold."},
    END_OF_FIELDS};

static bool read_condition(const SceneIo *io, const Node *node, void *value) {
    Condition *when = value;
    bool word = node->kind == NODE_SCALAR;
    *when = (Condition){node,
                        word || node_child(node, "rest"),
                        .above = NAN,
                        .below = NAN,
                        .duration = NAN,
                        .measure_index = NO_ENTRY,
                        .log_kind = NO_ENTRY,
                        .quantity_index = RUN_SPEED};
    if (word)
        return strcmp(node->text, "rest") == 0 ||
               refuse_value(io, node, "rest, or a map such as {measure: bed, quantity: packing, above: 0.6}");
    if (!fields_read(io, node, condition_fields, when))
        return false;
    if (when->rest)
        return check_absent(io, node, KEYS("measure", "log", "name", "bin", "quantity", "above", "below"),
                            "beside 'rest'");
    if (when->log.text ? !check_absent(io, node, KEYS("measure"), "beside 'log'; write 'name'")
                       : !check_absent(io, node, KEYS("name"), "without 'log'"))
        return false;
    return (when->quantity.text && !(isnan(when->above) && isnan(when->below))) ||
           refuse(io->error, node->place,
                  "a condition needs 'rest', or a 'quantity' with 'above' or 'below'");
}

/* For a value that begins with the node that it was read from. */
static Node *show_as_written(const SceneIo *io, const void *value) {
    const Node *node = *(const Node *const *)value;
    return node ? node_copy(io->arena, node) : NULL;
}

static bool may_be_set(const char *key) {
    static const char *const patterns[] = {"gravity",
                                           "materials.*.*",
                                           "pairs.*.*",
                                           "bodies.*.drive*",
                                           "bodies.*.force*",
                                           "bodies.*.torque*",
                                           "bodies.*.surface*",
                                           "bodies.*.stress*",
                                           "bodies.*.ignore",
                                           "bodies.*.temperature*",
                                           "joints.*.motor*",
                                           "joints.*.spring*",
                                           "joints.*.turn*",
                                           "particles.*.velocity",
                                           "particles.*.stop",
                                           "domain.stress*",
                                           "domain.strain_rate*",
                                           "domain.hold*",
                                           "time.step",
                                           "time.max_step",
                                           "solver.*"};
    bool allowed = false;
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        allowed |= fnmatch(patterns[i], key, 0) == 0;
    return allowed && fnmatch("materials.*.density", key, 0) != 0 && fnmatch("pairs.*.between*", key, 0) != 0;
}

bool check_may_be_set(const char *key, Place place, Error *error) {
    return may_be_set(key) ||
           refuse(error, place,
                  "an event cannot set '%s'; it can set gravity, contact laws, drives, forces, "
                  "stresses, temperatures, strain rates, what the cell holds, motors, springs, the step and "
                  "the solver",
                  key);
}

static bool read_settings(const SceneIo *io, const Node *node, void *value) {
    if (node->kind != NODE_MAP)
        return refuse_value(io, node, "a map, such as {materials.glass.friction: 0.5}");
    for (const Node *child = node->first; child; child = child->next)
        if (!check_may_be_set(child->key, child->key_place, io->error))
            return false;
    *(const Node **)value = node;
    return true;
}

static bool read_removed(const SceneIo *io, const Node *node, void *value) {
    Words *names = value;
    if (node->kind != NODE_SCALAR)
        return names_type.read(io, node, value);
    *names = (Words){arena_zeroed(io->arena, 1, sizeof(Word)), 1};
    return name_type.read(io, node, names->at);
}

static Node *show_removed(const SceneIo *io, const void *value) {
    return names_type.show(io, value);
}

/* A bare `stop:` means it. */
static bool read_order(const SceneIo *io, const Node *node, void *value) {
    *(bool *)value = true;
    return node_is_null(node) || flag_type.read(io, node, value);
}

static Node *show_order(const SceneIo *io, const void *value) {
    return *(const bool *)value ? flag_type.show(io, value) : NULL;
}

/* A name is one part of a path. */
static bool read_checkpoint(const SceneIo *io, const Node *node, void *value) {
    Word *folder = value;
    if (node_is_null(node) || (node->kind == NODE_SCALAR && strcmp(node->text, "false") == 0)) {
        folder->text = node_is_null(node) ? OWN_CHECKPOINT : NULL;
        return true;
    }
    return name_type.read(io, node, folder) &&
           ((!strchr(folder->text, '/') && folder->text[0] != '.') ||
            refuse_value(io, node, "true, or a name without a slash or a leading dot"));
}

static Node *show_checkpoint(const SceneIo *io, const void *value) {
    const char *folder = ((const Word *)value)->text;
    return folder && strcmp(folder, OWN_CHECKPOINT) == 0 ? flag_type.show(io, &(bool){true})
                                                         : name_type.show(io, value);
}

static const ValueType checkpoint_type = {
    read_checkpoint, show_checkpoint, {EITHER(&flag_type, &name_type, ONLY_FORM(.kind = FORM_EMPTY))}};
static const ValueType condition_type = {read_condition,
                                         show_as_written,
                                         {EITHER(ONLY_FORM(WORD_OF(KEYS("rest"))),
                                                 ONLY_FORM(MAP_OF("condition", condition_fields)))}},
                       settings_type = {read_settings, show_as_written, {BY_NAME(&ignored_type)}},
                       removed_type = {read_removed, show_removed, {EITHER(&name_type, &names_type)}},
                       order_type = {
                           read_order, show_order, {EITHER(&flag_type, ONLY_FORM(.kind = FORM_EMPTY))}};

static const Field event_fields[] = {
    FIELD(EventEntry, name, name_type, OPTIONAL, "For `after`, for `--set` and for the log."),
    FIELD(EventEntry, at, non_negative_type, OPTIONAL, "A time, from 0 or from the event in `after`."),
    FIELD(EventEntry, when, condition_type, OPTIONAL, "A condition to wait for."),
    FIELD(EventEntry, after, name_type, OPTIONAL, "An earlier event to wait for."),
    FIELD(EventEntry, remove, removed_type, OPTIONAL, "Bodies, particle entries, joints or sinks."),
    FIELD(EventEntry, set, settings_type, OPTIONAL, "New values by dotted key, as for `--set`."),
    FIELD(EventEntry, bond, order_type, PRESET(false),
          "Makes bonds between the bodies that are within range."),
    FIELD(EventEntry, stop, order_type, PRESET(false), "Ends the run, as finished."),
    FIELD(EventEntry, checkpoint, checkpoint_type, PRESET(false),
          "Takes a checkpoint. With a name, the state is kept in `states/NAME`, for `from`."),
    FIELD(EventEntry, repeat, optional_flag_type, PRESET(false),
          "Whether it fires again: each time that `when` becomes true, or else that `after` fires, or else "
          "every `at`."),
    END_OF_FIELDS};

static bool read_event(const SceneIo *io, const Node *node, void *value) {
    EventEntry *event = value;
    *event = (EventEntry){.place = node->place, .after_index = NO_ENTRY};
    if (!fields_read(io, node, event_fields, event))
        return false;
    if (!node_child(node, "at") && !event->when.keys && !event->after.text)
        return refuse(io->error, node->place, "this event has no moment; give it 'at', 'when' or 'after'");
    if (event->repeat && !event->when.keys && !event->after.text && event->at == 0)
        return refuse(io->error, node->place,
                      "this event would repeat without a pause; give it an 'at' above 0");
    return event->name.text || event->checkpoint.text || event->remove.count || event->set || event->stop ||
           event->bond ||
           refuse(io->error, node->place,
                  "this event does nothing; give it 'remove', 'set', 'bond', 'checkpoint' or 'stop', or a "
                  "name for others "
                  "to come after");
}

CHECKED_MAP_TYPE(event_type, "event", event_fields, read_event);
LIST_TYPE(, events_type, EventEntry, event_type, "a list of entries, such as {at: 1, remove: plug}",
          HIDDEN_EMPTY);

static bool find(const SceneIo *io, const char *const *names, Word name, const char *kind, int *index) {
    *index = text_find(names, name.text);
    return *index >= 0 || refuse(io->error, name.place, "there is no %s '%s'; %s", kind, name.text,
                                 names[0] ? text_advise(io->arena, names, name.text) : "add one");
}

static const char *const run_quantity_names[] = {"kinetic_energy", "particles", "speed", NULL};

/* Among `names`, in which those that are not in the log are empty. */
static bool find_row(const SceneIo *io, const Condition *when, const char **names, int *row) {
    size_t count = 0;
    for (const char **name = names; *name; name++)
        count += **name != 0;
    const char **logged = arena_zeroed(io->arena, count + 1, sizeof(char *));
    for (size_t i = 0, kept = 0; names[i]; i++)
        if (*names[i])
            logged[kept++] = names[i];
    if (!when->name.text && count != 1)
        return refuse(io->error, when->log.place,
                      "the log '%s' has rows for %zu names; say which with 'name'", when->log.text, count);
    if (when->name.text && !find(io, logged, when->name, "logged row", row))
        return false;
    *row = text_find(names, when->name.text ? when->name.text : logged[0]);
    return true;
}

static const char *log_stem(const SceneIo *io, const char *file) {
    return text_format(io->arena, "%.*s", (int)strcspn(file, "."), file);
}

static bool resolve_measure_log(const SceneIo *io, Condition *when) {
    const Scene *scene = io->scene;
    const char **names = NAMES_OF(io->arena, scene->measures),
               **logs = arena_zeroed(io->arena, LOG_KINDS + scene->measures.count + 1, sizeof(char *));
    size_t known = LOG_KINDS;
    memcpy(logs, log_names, LOG_KINDS * sizeof(char *));
    for (size_t i = 0; i < scene->measures.count; i++) {
        const char *log = scene->measures.at[i].log ? log_stem(io, scene->measures.at[i].log) : "";
        if (*log && text_find(logs, log) < 0)
            logs[known++] = log;
        names[i] = strcmp(log, when->log.text) == 0 ? names[i] : "";
    }
    return find(io, logs, when->log, "log", &(int){0}) && find_row(io, when, names, &when->measure_index);
}

static bool resolve_log(const SceneIo *io, Condition *when) {
    const Scene *scene = io->scene;
    int kind = text_find(log_names, when->log.text);
    if (kind < 0)
        return resolve_measure_log(io, when);
    when->log_kind = kind;
    if (kind == LOG_CELL && !(scene->domain.periodic | scene->domain.walled))
        return refuse(io->error, when->log.place,
                      "this scene has no cell; make its domain periodic, or give it walls");
    if (kind == LOG_CELL || kind == LOG_STEPS)
        return check_absent(io, when->keys, KEYS("name"), "for this log");
    const char **names =
        kind == LOG_BODIES ? NAMES_OF(io->arena, scene->bodies) : NAMES_OF(io->arena, scene->joints);
    for (size_t i = 0; names[i]; i++)
        names[i] =
            (kind == LOG_BODIES ? scene->bodies.at[i].initial.log : scene->joints.at[i].log) ? names[i] : "";
    return find_row(io, when, names, &when->row);
}

static bool resolve_condition(const SceneIo *io, Condition *when) {
    const Scene *scene = io->scene;
    if ((when->log.text && !resolve_log(io, when)) ||
        (when->measure.text &&
         !find(io, NAMES_OF(io->arena, scene->measures), when->measure, "measure", &when->measure_index)))
        return false;
    const MeasureEntry *measure =
        when->measure_index == NO_ENTRY ? NULL : &scene->measures.at[when->measure_index];
    const char *const *quantities = measure          ? measure->quantities
                                    : when->log.text ? log_columns[when->log_kind]
                                                     : run_quantity_names;
    size_t rows = measure ? measure->rows : 1;
    if (!quantities)
        return refuse(
            io->error, when->measure.place,
            "'%s' has no quantities that a condition can watch; name another measure, such as a region",
            when->measure.text);
    if ((size_t)when->bin >= rows || (rows > 1 && !node_child(when->keys, "bin")))
        return refuse(io->error, when->keys->place, "this has %zu rows at a time; give a 'bin' from 0 to %zu",
                      rows, rows - 1);
    return !when->quantity.text || find(io, quantities, when->quantity, "quantity", &when->quantity_index);
}

static bool check_distinct(const SceneIo *io, const void *entries, size_t count, size_t size) {
    const char **names = list_names(io->arena, entries, count, size);
    for (size_t i = 0; i < count; i++) {
        const Word *name = (const Word *)((const char *)entries + i * size);
        if (name->text && (size_t)text_find(names, name->text) < i)
            return refuse(io->error, name->place, "the name '%s' is taken; give each entry its own",
                          name->text);
    }
    return true;
}

static bool resolve_sinks(const SceneIo *io) {
    Scene *scene = io->scene;
    if (!check_distinct(io, scene->sinks.at, scene->sinks.count, sizeof(SinkEntry)) ||
        !check_distinct(io, scene->measures.at, scene->measures.count, sizeof(MeasureEntry)))
        return false;
    for (SinkEntry *sink = scene->sinks.at; sink && sink < scene->sinks.at + scene->sinks.count; sink++) {
        if (!check_particles_named(io, sink->only))
            return false;
        sink->taken = scene_particles_called(scene, sink->only.text);
    }
    return true;
}

bool scene_resolve_protocol(const SceneIo *io) {
    Scene *scene = io->scene;
    if (!resolve_sinks(io) || !check_distinct(io, scene->events.at, scene->events.count, sizeof(EventEntry)))
        return false;
    const char **earlier = arena_zeroed(io->arena, scene->events.count + 1, sizeof(char *));
    for (size_t i = 0; i < scene->events.count; i++) {
        EventEntry *event = &scene->events.at[i];
        if (event->after.text && !find(io, earlier, event->after, "earlier event", &event->after_index))
            return false;
        scene->step_varies |= node_child(event->set, "time.step") || node_child(event->set, "time.max_step");
        earlier[i] = event->name.text ? event->name.text : "(unnamed)";
        if (event->when.keys && !resolve_condition(io, &event->when))
            return false;
        for (size_t k = 0; k < event->remove.count; k++)
            if (!remove_by_name(scene, NULL, event->remove.at[k].text))
                return refuse(
                    io->error, event->remove.at[k].place,
                    "there is no body, particle entry, joint or sink '%s' to remove; give one of their names",
                    event->remove.at[k].text);
    }
    return true;
}
