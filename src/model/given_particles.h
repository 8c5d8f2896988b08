/* Particles that a program supplies, in place of a file. Every rank has them all. */
#pragma once

#include "model/body.h"

typedef struct GivenParticles {
    const char *entry;
    const Body *bodies; /* with their poses, velocities and radii */
    size_t count;
    const struct GivenParticles *next;
} GivenParticles;

/* Null if there are none for that entry. */
static inline const GivenParticles *given_particles_of(const GivenParticles *list, const char *entry) {
    while (list && strcmp(list->entry, entry) != 0)
        list = list->next;
    return list;
}
