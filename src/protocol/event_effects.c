#include "protocol/event_effects.h"

#include "dynamics/impulses.h"
#include "model/removal.h"
#include "model/roster.h"
#include "scene/journal.h"
#include "solver/method_change.h"

/* A new method drops the options of the last. */
static void put_method(Changes *changes, const Node *type, Error *error) {
    if (type && type->text) {
        Node *solver = node_copy(&changes->arena, node_child(changes->root, "solver"));
        method_change(solver, method_named_in(solver), type->text, NULL);
        changes_put(changes, "solver", solver, error);
    }
}

static bool put_settings(Changes *changes, const EventEntry *event, Error *error) {
    put_method(changes, node_child(event->set, "solver.type"), error);
    for (const Node *value = event->set ? event->set->first : NULL; value; value = value->next)
        if (!changes_put(changes, value->key, value, error))
            return false;
    return true;
}

static bool put_setting(Changes *changes, const Scene *scene, const char *key, const Node *value,
                        Error *error) {
    if (!changes->root)
        changes_open(changes, scene);
    put_method(changes, strcmp(key, "solver.type") == 0 ? value : NULL, error);
    return changes_put(changes, text_format(&changes->arena, "%s", key), value, error);
}

/* The events whose settings are in the document. Each comes after the one before it. */
typedef struct PutEvent {
    int event;
    const Edit *edits_before;
} PutEvent;
typedef ARRAY(PutEvent) Lineage;

/* Leaves the document with the settings of an event, and of those that it is known to follow. */
static bool lead_up_to(Changes *changes, const Scene *scene, int last, Lineage *lineage, Error *error) {
    ARRAY(int) missing = {0};
    for (int event = last;; event = scene->events.at[event].after_index) {
        while (lineage->count > 0 && lineage->at[lineage->count - 1].event > event)
            document_undo(&changes->edits, lineage->at[--lineage->count].edits_before);
        if (event == NO_ENTRY || (lineage->count > 0 && lineage->at[lineage->count - 1].event == event))
            break;
        *array_push(&missing) = event;
    }
    bool valid = true;
    while (valid && missing.count > 0) {
        int event = missing.at[--missing.count];
        *array_push(lineage) = (PutEvent){event, changes->edits};
        valid = put_settings(changes, &scene->events.at[event], error);
    }
    array_free(&missing);
    return valid;
}

bool event_effects_open(EventEffects *effects, const Scene *scene, Error *error) {
    Changes *changes = &effects->changes;
    Lineage lineage = {0};
    for (int event = 0; (size_t)event < scene->events.count && error->status == TALUS_OK; event++) {
        if (!scene->events.at[event].set)
            continue;
        if (!changes->root)
            changes_open(changes, scene);
        Controls tried;
        Arena arena = {0};
        if (lead_up_to(changes, scene, event, &lineage, error) &&
            changes_read(changes, scene, scene->events.at[event].place, &tried, &arena, error))
            configure_solver(&(Solver){0}, scene, &tried, error);
        arena_free(&arena);
    }
    document_undo(&changes->edits, NULL);
    array_free(&lineage);
    return error->status == TALUS_OK;
}

void event_effects_close(EventEffects *effects) {
    arena_free(&effects->changes.arena);
    arena_free(&effects->arena);
    arena_free(&effects->earlier);
}

typedef ARRAY(const EventEntry *) Fired;

/* After `moment`, in the order in which they did. */
static Fired fired_after(const Scene *scene, const EventState *states, double moment) {
    Fired fired = {0};
    for (size_t event = 0; event < scene->events.count; event++) {
        if (states[event].fired <= moment)
            continue;
        size_t place = fired.count;
        (void)array_push(&fired); // NOLINT(bugprone-sizeof-expression): the items are pointers.
        for (; place > 0 && states[fired.at[place - 1] - scene->events.at].fired > states[event].fired;
             place--)
            fired.at[place] = fired.at[place - 1];
        fired.at[place] = &scene->events.at[event];
    }
    return fired;
}

static void adopt_controls(EventEffects *effects, Controls *controls, const Scene *scene, Controls renewed,
                           Arena arena) {
    arena_free(&effects->earlier);
    effects->earlier = effects->arena;
    effects->arena = arena;
    remove_like(scene, &renewed, controls);
    renewed.roster = roster_of(scene, &renewed);
    renewed.bonding = controls->bonding;
    renewed.stopped = controls->stopped;
    *controls = renewed;
}

static bool renew_controls(EventEffects *effects, Controls *controls, const Scene *scene, Place place,
                           Error *error) {
    Controls renewed;
    Arena arena = {0};
    bool valid = changes_read(&effects->changes, scene, place, &renewed, &arena, error) &&
                 configure_solver(&(Solver){0}, scene, &renewed, error);
    if (valid)
        adopt_controls(effects, controls, scene, renewed, arena);
    else
        arena_free(&arena);
    return valid;
}

/* With the journal's entries from `setting` on, each at its moment. */
static bool put_fired(Changes *changes, const Scene *scene, const EventState *states, Fired fired,
                      const Node *setting, Place *place, Error *error) {
    for (size_t i = 0; i <= fired.count; i++) {
        double moment = i < fired.count ? states[fired.at[i] - scene->events.at].fired : INFINITY;
        for (; setting && journal_moment(setting) < moment; setting = setting->next)
            if (!put_setting(changes, scene, journal_key(setting), journal_value(setting), error))
                return false;
        if (i < fired.count && !put_settings(changes, fired.at[i], error))
            return false;
        *place = i < fired.count && (fired.at[i]->set || i == 0) ? fired.at[i]->place : *place;
    }
    return true;
}

bool apply_setting(EventEffects *effects, Controls *controls, Solver *solver, const Scene *scene,
                   const char *key, const Node *value, Error *error) {
    const Edit *before = effects->changes.edits;
    if (put_setting(&effects->changes, scene, key, value, error) &&
        renew_controls(effects, controls, scene, value->place, error))
        return configure_solver(solver, scene, controls, error);
    document_undo(&effects->changes.edits, before);
    return false;
}

bool apply_events(EventEffects *effects, Controls *controls, Solver *solver, const EventState *states,
                  const Step *next, Error *error) {
    const Scene *scene = next->scene;
    Fired fired = fired_after(scene, states, effects->applied);
    controls->bonding = step_has_no_past(next);
    const Node *journal = effects->has_begun ? NULL : node_item(scene->journal, 0);
    effects->has_begun = true;
    if (fired.count == 0 && !journal)
        return true;
    Place place = {scene->path, 0};
    effects->applied = (double)next->number + 1;
    bool valid = put_fired(&effects->changes, scene, states, fired, journal, &place, error) &&
                 renew_controls(effects, controls, scene, place, error);
    for (size_t i = 0; valid && i < fired.count; i++) {
        const EventEntry *event = fired.at[i];
        for (size_t k = 0; k < event->remove.count; k++)
            remove_by_name(scene, controls, event->remove.at[k].text);
        controls->stopped |= event->stop;
        controls->bonding |= event->bond && states[event - scene->events.at].fired == effects->applied;
    }
    controls->roster = roster_of(scene, controls);
    array_free(&fired);
    return valid && configure_solver(solver, scene, controls, error);
}
