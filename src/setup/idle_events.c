#include "setup/idle_events.h"

#include "base/text.h"
#include "formats/document.h"
#include "protocol/events.h"

static bool is_unpoured_entry(const Scene *scene, const char *path) {
    for (size_t i = 0; i < scene->particles.count; i++) {
        const char *rest = text_after(path, scene->particles.at[i].name.text);
        if (rest && rest[0] == '.' && !strchr(rest + 1, '.'))
            return scene->particles.at[i].rate == 0;
    }
    return false;
}

static bool any_event_sets(const Scene *scene, const char *path) {
    for (size_t i = 0; i < scene->events.count; i++)
        if (node_child(scene->events.at[i].set, path))
            return true;
    return false;
}

bool check_setting_acts(const Scene *scene, const Controls *controls, const char *key, Place place,
                        Error *error) {
    const char *entry = text_after(key, "particles.");
    if (entry && is_unpoured_entry(scene, entry))
        return refuse(error, place,
                      "setting %s would do nothing, since it acts only on particles that are still to be "
                      "poured; remove it, or give the entry a 'rate'",
                      key);
    if (strcmp(key, "time.max_step") == 0 && controls->step > 0 && !any_event_sets(scene, "time.step"))
        return refuse(error, place,
                      "setting time.max_step would do nothing, since time.step is given; set time.step");
    return true;
}

bool check_events_act(const Scene *scene, Error *error) {
    for (const EventEntry *event = scene->events.at; event < scene->events.at + scene->events.count;
         event++) {
        if (event->set && event->set->count == 0)
            return refuse(error, event->place, "this event's 'set' is empty; give it a key, or remove it");
        for (const Node *value = event->set ? event->set->first : NULL; value; value = value->next)
            if (!check_setting_acts(scene, &scene->initial, value->key, value->key_place, error))
                return false;
    }
    return true;
}

bool check_events_lie_ahead(const Ledger *ledger, size_t first, const Step *next, Error *error) {
    const Scene *scene = next->scene;
    double now = scene_has_auto_step(scene) ? next->time * (1 + SAME_TIME) : next->time + next->length / 2;
    for (size_t i = first; i < scene->events.count; i++) {
        /* A condition could have held before, but it is judged from now on. */
        if (!scene->events.at[i].when.keys && event_due_time(scene, ledger, i) <= now)
            return refuse(
                error, scene->events.at[i].place,
                "this event is new, and is due at time %g, but the run has reached %g; make it later, "
                "or start a new run with 'from'",
                event_due_time(scene, ledger, i), next->time);
    }
    return true;
}
