/* How much memory a run will take, and how many ranks it can use. */
#pragma once

#include "model/scene.h"
#include "parallel/team.h"

/* The peak, over all ranks. Particles from files are taken to form a bed. */
double footprint_bytes(const Scene *scene, int64_t bodies, int ranks);

int64_t footprint_useful_ranks(const Scene *scene, int64_t bodies);

/* Collective. Refuses a scene whose share does not fit on one of the nodes. */
bool footprint_check(const Scene *scene, Team *team, int64_t bodies, Error *error);

/* Of this process so far. */
int64_t footprint_peak_bytes(void);
