#include "protocol/mass_feeds.h"

#include "protocol/insertion.h"

typedef struct Ingredient {
    size_t index;     /* among the entries of particles */
    double due, mass; /* the second includes the particles that are queued */
    int64_t count;
    Body next;
} Ingredient;

typedef ARRAY(Ingredient) Mixture;

static bool mixes_with(const Step *step, size_t index, const ParticleEntry *other) {
    const Scene *scene = step->scene;
    return scene->particles.at[index].mass_rate &&
           !step->controls->types[scene->bodies.count + index].removed &&
           region_equals(&scene->particles.at[index].region, &other->region);
}

static Mixture mixture_of(const Ledger *ledger, size_t first, const Step *step) {
    const ParticleEntry *entries = step->scene->particles.at;
    Mixture mixture = {0};
    for (size_t i = 0; i < step->scene->particles.count; i++) {
        if (!mixes_with(step, i, &entries[first]))
            continue;
        if (i < first)
            break;
        int64_t count = (int64_t)ledger->poured[i];
        *array_push(&mixture) =
            (Ingredient){i, scene_mass_due(&entries[i], step->controls->pours[i].stop, step->time),
                         ledger->kept[i], count, draw_poured(step, i, count)};
    }
    return mixture;
}

/* The one that is furthest behind; null if none has half of its next particle due. */
static Ingredient *most_urgent(const Mixture *mixture, const Scene *scene) {
    Ingredient *urgent = NULL;
    double least = 1;
    for (Ingredient *one = mixture->at; one < mixture->at + mixture->count; one++) {
        int64_t most = scene->particles.at[one->index].most_poured;
        double progress = (one->mass + one->next.mass / 2) / one->due;
        if (one->due > 0 && progress < least && (most == 0 || one->count < most)) {
            least = progress;
            urgent = one;
        }
    }
    return urgent;
}

/* A face is as deep as its particles need. */
static const ParticleEntry *roomiest(const Mixture *mixture, const Scene *scene) {
    const ParticleEntry *best = &scene->particles.at[mixture->at->index];
    for (size_t i = 1; i < mixture->count; i++)
        if (region_volume(&scene->particles.at[mixture->at[i].index].region) > region_volume(&best->region))
            best = &scene->particles.at[mixture->at[i].index];
    return best;
}

static bool check_backlog(const Mixture *mixture, const Ledger *ledger, const Step *step, Error *error) {
    double filled = 0, behind = 0;
    for (const Ingredient *one = mixture->at; one < mixture->at + mixture->count; one++) {
        const ParticleEntry *entry = &step->scene->particles.at[one->index];
        double mass = entry->most_poured == 0 || ledger->poured[one->index] < (double)entry->most_poured
                          ? one->due - ledger->kept[one->index]
                          : 0,
               largest = scene_particle_mass(step->scene, entry, entry->scale.max * entry->shape.enclosing);
        behind += mass;
        filled += greater(mass - LEAST_BACKLOG * largest, 0) /
                  (scene_mean_mass(step->scene, entry) * particle_capacity(entry));
    }
    Word name = step->scene->particles.at[mixture->at->index].name;
    if (filled > RANDOM_FILL)
        error_set(error, TALUS_FAILED, name.place,
                  "at time %g the feed of '%s' is a mass of %.3g behind, because its region cannot take it "
                  "so fast; lower the mass_rate, widen the region, or give it a velocity",
                  step->time, name.text, behind);
    return error->status == TALUS_OK;
}

bool feed_by_mass(Domain *domain, const Ledger *ledger, size_t entry, int64_t *next_id, const Step *step,
                  Error *error) {
    const Scene *scene = step->scene;
    Mixture mixture = mixture_of(ledger, entry, step);
    if (mixture.count == 0)
        return true;
    Bodies queue = {0};
    for (Ingredient *one = NULL; queue.count < MOST_AT_ONCE && (one = most_urgent(&mixture, scene));) {
        *array_push(&queue) = one->next;
        one->mass += one->next.mass;
        one->next = draw_poured(step, one->index, ++one->count);
    }
    size_t placed = insertion_find_room(
        domain, step, &roomiest(&mixture, scene)->region,
        hash_text((uint64_t)scene->seed, scene->particles.at[entry].name.text), queue.at, queue.count);
    for (Body *body = queue.at; body < queue.at + placed; body++) {
        size_t index = (size_t)body->entry - scene->bodies.count;
        ledger->poured[index]++;
        ledger->kept[index] += body->mass;
        body->id = (*next_id)++;
        feed_body(domain, *body);
    }
    bool keeps_up = check_backlog(&mixture, ledger, step, error);
    free_all(mixture.at, queue.at);
    return keeps_up;
}
