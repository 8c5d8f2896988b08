/* Places particles in their regions without overlap, in the same spots on any number of ranks. */
#pragma once

#include "sim/search.h"

Body placement_draw_one(const Scene *scene, const ParticleEntry *entry, int64_t index);

/* Appends this rank's share of an entry, drawn at random and still overlapping. Ids count from 0. */
void placement_draw(const Scene *scene, const Team *team, const ParticleEntry *entry, Bodies *bodies);

/* Collective. Pushes the drawn particles off each other and off all other bodies, which stay where they are.
 */
bool placement_relax(Search *search, Error *error);
