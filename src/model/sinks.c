#include "model/sinks.h"

#include <stdio.h>

static bool is_outside(const DomainSettings *domain, Vec3 point) {
    Vec3 beyond = vec3_times(free_axes(domain->periodic | domain->walled),
                             bounds_offset(&(Bounds){domain->min, domain->max}, point));
    return domain->given && vec3_dot(beyond, beyond) > 0;
}

static bool sink_takes(const Step *step, size_t sink, const Body *body) {
    const SinkEntry *entry = &step->scene->sinks.at[sink];
    return !step->controls->sink_removed[sink] && range_has(entry->taken, body->entry) &&
           region_holds(&entry->region, body->position);
}

const SinkEntry *sink_at(const Step *step, const Body *body) {
    for (size_t i = 0; i < step->scene->sinks.count; i++)
        if (sink_takes(step, i, body))
            return &step->scene->sinks.at[i];
    return NULL;
}

static bool leaves_if_sunk(const Step *step, const Body *body, bool is_sunk) {
    const Scene *scene = step->scene;
    return !scene_entry_is_named(scene, body->entry) &&
           (step->controls->types[body->entry].removed ||
            (!body_is_held(body) && (is_sunk || is_outside(&scene->domain, body->position))));
}

bool body_leaves(const Step *step, const Body *body) {
    return leaves_if_sunk(step, body, sink_at(step, body));
}

/* Bodies lie by tile, so a run of them is close together. */
enum { BODIES_AT_ONCE = 128 };

static void mark_leavers(const Step *step, const Bounds *sinks, const Body *bodies, size_t count,
                         bool *leaves) {
    const Scene *scene = step->scene;
    Bounds centres = bounds_empty();
    bool may = false;
    for (size_t i = 0; i < count; i++) {
        centres = bounds_with(centres, bodies[i].position);
        may |= step->controls->types[bodies[i].entry].removed;
    }
    for (size_t sink = 0; sink < scene->sinks.count; sink++) {
        if (!bounds_overlap(&centres, &sinks[sink]))
            continue;
        may = true;
        for (size_t i = 0; i < count; i++)
            leaves[i] |= sink_takes(step, sink, &bodies[i]);
    }
    if (may || is_outside(&scene->domain, centres.low) || is_outside(&scene->domain, centres.high))
        for (size_t i = 0; i < count; i++)
            leaves[i] = leaves_if_sunk(step, &bodies[i], leaves[i]);
}

bool *list_leavers(const Step *step, const Body *bodies, size_t count) {
    bool *leaves = memory_zeroed(count, sizeof(bool));
    Bounds *sinks = memory_zeroed(step->scene->sinks.count, sizeof(Bounds));
    for (size_t i = 0; i < step->scene->sinks.count; i++)
        sinks[i] = region_loose_bounds(&step->scene->sinks.at[i].region);
    for (size_t first = 0; first < count; first += BODIES_AT_ONCE)
        mark_leavers(step, sinks, bodies + first,
                     count - first < BODIES_AT_ONCE ? count - first : BODIES_AT_ONCE, leaves + first);
    free(sinks);
    return leaves;
}

void warn_of_stray(const Step *step, int rank, const Body *body, Vec3 was_at) {
    const DomainSettings *domain = &step->scene->domain;
    bool speaks = !tile_is_global(body->tile) || rank == 0;
    if (speaks && is_outside(domain, body->position) && !is_outside(domain, was_at))
        fprintf(stderr, "warning: %s has left the domain at time %g; a named body is kept, and goes on\n",
                scene_label(step->scene, body).text, step->time);
}
