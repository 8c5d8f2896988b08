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

void warn_of_stray(const Step *step, int rank, const Body *body, Vec3 was_at) {
    const DomainSettings *domain = &step->scene->domain;
    bool speaks = !tile_is_global(body->tile) || rank == 0;
    if (speaks && is_outside(domain, body->position) && !is_outside(domain, was_at))
        fprintf(stderr, "warning: %s has left the domain at time %g; a named body is kept, and goes on\n",
                scene_label(step->scene, body).text, step->time);
}
