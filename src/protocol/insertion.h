/* Draws particles, and finds room for them in a region while a run goes on, the same on any ranks. */
#pragma once

#include "model/step.h"
#include "parallel/domain.h"

/* Every rank holds the spots for all of a step's new bodies. A pour may lag by the second number of
 * particles, and by what would fill its region. */
enum { MOST_AT_ONCE = 4096, LEAST_BACKLOG = 10 };
/* The share of a region that bodies fill when they are dropped in at random. */
#define RANDOM_FILL 0.3

Quat draw_orientation(const ParticleEntry *entry, Random *random);

/* Both depend only on the seed, the entry's name and `index`. The particle may overlap others. */
uint64_t particle_key(const Scene *scene, const ParticleEntry *entry, int64_t index);
Body draw_particle(const Scene *scene, const ParticleEntry *entry, int64_t index);

/* Collective; every rank gives the same `bodies`. It places the first so many, and returns how many. */
size_t insertion_find_room(Domain *domain, const Step *step, const Region *region, uint64_t key, Body *bodies,
                           size_t count);

/* The next of an entry's pour, by its number among the entries of particles. */
Body draw_poured(const Step *step, size_t entry, int64_t index);

/* Every rank calls it alike. The body joins its tile, within any periodic cell, at the next migration. */
void feed_body(Domain *domain, Body body);
