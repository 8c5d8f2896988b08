/* How much each entry of particles pours, and when. */
#include "model/scene.h"

static double poured_by_step(const Scene *scene, const ParticleEntry *entry, double stop, int64_t step) {
    int64_t last = stop > 0 && scene_steps(scene, stop) < step ? scene_steps(scene, stop) : step;
    return entry->rate * scene->time.step * (double)(last - scene_steps(scene, entry->start));
}

static double poured_by_time(const ParticleEntry *entry, double stop, double time) {
    return entry->rate * ((stop > 0 ? lesser(stop, time) : time) * (1 + SAME_TIME) - entry->start);
}

double scene_pour_due(const Scene *scene, const ParticleEntry *entry, double stop, int64_t step,
                      double time) {
    double poured = entry->mass_rate ? scene_mass_due(entry, stop, time) / scene_mean_mass(scene, entry)
                    : scene_has_auto_step(scene) ? poured_by_time(entry, stop, time)
                                                 : poured_by_step(scene, entry, stop, step);
    /* A count that is whole but for rounding is due. */
    double due = floor(poured * (1 + 1e-12));
    return entry->most_poured > 0 ? lesser(due, (double)entry->most_poured) : due;
}

double scene_pour_total(const Scene *scene, const ParticleEntry *entry) {
    int64_t steps = scene_has_auto_step(scene) ? 0 : scene_steps(scene, scene->time.end);
    return scene_pour_due(scene, entry, entry->initial.stop, steps, scene->time.end);
}

double scene_mass_due(const ParticleEntry *entry, double stop, double time) {
    double duration = (stop > 0 ? lesser(stop, time) : time) - entry->start,
           due = duration > 0 ? duration * signal_mean(entry->mass_rate, entry->start, duration) : 0;
    return particle_share(entry) * (entry->mass > 0 ? lesser(entry->mass, due) : due);
}

double scene_mean_mass(const Scene *scene, const ParticleEntry *entry) {
    return scene->materials.at[entry->material].density * entry->shape.solid.volume *
           sizes_moment(&entry->scale, 3);
}

bool scene_feeds_by_mass(const Scene *scene) {
    bool feeds = false;
    for (size_t i = 0; i < scene->particles.count; i++)
        feeds |= scene->particles.at[i].mass_rate != NULL;
    return feeds;
}

/* A fill that spans a periodic cell has no faces there to keep away from. */
void scene_open_fills(Scene *scene) {
    for (ParticleEntry *entry = scene->particles.at; entry < scene->particles.at + scene->particles.count;
         entry++) {
        Region *region = &entry->region;
        if (!particle_is_fill(entry) || region->type != REGION_BOX || region->orientation)
            continue;
        for (int axis = 0; axis < 3; axis++)
            if (vec3_component(region->min, axis) == vec3_component(scene->domain.min, axis) &&
                vec3_component(region->max, axis) == vec3_component(scene->domain.max, axis))
                region->open |= scene->domain.periodic & 1U << axis;
    }
}
