#include "protocol/event_effects.h"

#include "dynamics/impulses.h"
#include "model/removal.h"
#include "solver/method_change.h"

static bool put_settings(Changes *changes, const EventEntry *event, Error *error) {
    const Node *type = node_child(event->set, "solver.type");
    if (type && type->text) {
        Node *solver = node_copy(&changes->arena, node_child(changes->root, "solver"));
        method_change(solver, method_named_in(solver), type->text, NULL);
        changes_put(changes, "solver", solver, error);
    }
    for (const Node *value = event->set ? event->set->first : NULL; value; value = value->next)
        if (!changes_put(changes, value->key, value, error))
            return false;
    return true;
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

static bool renew_controls(EventEffects *effects, Controls *controls, const Scene *scene, Fired fired,
                           Error *error) {
    Place place = fired.at[0]->place;
    for (size_t i = 0; i < fired.count; i++) {
        place = fired.at[i]->set ? fired.at[i]->place : place;
        if (!put_settings(&effects->changes, fired.at[i], error))
            return false;
    }
    Controls earlier = *controls;
    arena_free(&effects->earlier);
    effects->earlier = effects->arena;
    if (!changes_read(&effects->changes, scene, place, controls, &effects->arena, error))
        return false;
    remove_like(scene, controls, &earlier);
    controls->bonding = earlier.bonding;
    return true;
}

bool apply_events(EventEffects *effects, Controls *controls, Solver *solver, const EventState *states,
                  const Step *next, Error *error) {
    const Scene *scene = next->scene;
    Fired fired = fired_after(scene, states, effects->applied);
    controls->bonding = step_has_no_past(next);
    if (fired.count == 0)
        return true;
    effects->applied = (double)next->number + 1;
    bool valid = renew_controls(effects, controls, scene, fired, error);
    for (size_t i = 0; valid && i < fired.count; i++) {
        const EventEntry *event = fired.at[i];
        for (size_t k = 0; k < event->remove.count; k++)
            remove_by_name(scene, controls, event->remove.at[k].text);
        controls->stopped |= event->stop;
        controls->bonding |= event->bond && states[event - scene->events.at].fired == effects->applied;
    }
    array_free(&fired);
    return valid && configure_solver(solver, scene, controls, error);
}
