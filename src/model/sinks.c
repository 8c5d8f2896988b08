#include "model/sinks.h"

#include <stdio.h>

static bool is_outside(const DomainSettings *domain, Vec3 point) {
    Vec3 beyond = vec3_times(free_axes(domain->periodic | domain->walled),
                             bounds_offset(&(Bounds){domain->min, domain->max}, point));
    return domain->given && vec3_dot(beyond, beyond) > 0;
}

const SinkEntry *sink_at(const Step *step, const Body *body) {
    const Scene *scene = step->scene;
    for (size_t i = 0; i < scene->sinks.count; i++)
        if (!step->controls->sink_removed[i] && range_has(scene->sinks.at[i].taken, body->entry) &&
            region_holds(&scene->sinks.at[i].region, body->position))
            return &scene->sinks.at[i];
    return NULL;
}

bool body_leaves(const Step *step, const Body *body) {
    const Scene *scene = step->scene;
    return !scene_entry_is_named(scene, body->entry) &&
           (step->controls->types[body->entry].removed ||
            (!body_is_held(body) && (sink_at(step, body) || is_outside(&scene->domain, body->position))));
}

/* Bodies lie by tile, so a run of them is close together. */
enum { BODIES_AT_ONCE = 128 };

static bool may_lose_any(const Step *step, const Body *bodies, size_t count) {
    const Scene *scene = step->scene;
    Bounds centres = bounds_empty();
    bool may = false;
    for (size_t i = 0; i < count; i++) {
        centres = bounds_with(centres, bodies[i].position);
        may |= step->controls->types[bodies[i].entry].removed;
    }
    for (size_t i = 0; i < scene->sinks.count && !may; i++) {
        Bounds sink = region_loose_bounds(&scene->sinks.at[i].region);
        may = bounds_overlap(&centres, &sink);
    }
    return may || is_outside(&scene->domain, centres.low) || is_outside(&scene->domain, centres.high);
}

bool *list_leavers(const Step *step, const Body *bodies, size_t count) {
    bool *leaves = memory_zeroed(count, sizeof(bool));
    for (size_t first = 0, end = 0; first < count; first = end) {
        end = first + BODIES_AT_ONCE < count ? first + BODIES_AT_ONCE : count;
        if (may_lose_any(step, bodies + first, end - first))
            for (size_t i = first; i < end; i++)
                leaves[i] = body_leaves(step, &bodies[i]);
    }
    return leaves;
}

void warn_of_stray(const Step *step, int rank, const Body *body, Vec3 was_at) {
    const DomainSettings *domain = &step->scene->domain;
    bool speaks = !tile_is_global(body->tile) || rank == 0;
    if (speaks && is_outside(domain, body->position) && !is_outside(domain, was_at))
        fprintf(stderr, "warning: %s has left the domain at time %g; a named body is kept, and goes on\n",
                scene_label(step->scene, body).text, step->time);
}
