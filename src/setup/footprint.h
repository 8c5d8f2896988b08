/* How much memory a run will take, and how many ranks it can use. */
#pragma once

#include "model/scene.h"
#include "parallel/communicator.h"

/* How many particles the pours bring by the end; and whether nothing can take them out or end them early. */
int64_t footprint_poured(const Scene *scene);
bool footprint_pours_stay(const Scene *scene);

/* Peaks in bytes, over all ranks. What the crews share counts in `on_nodes` too. */
typedef struct Footprint {
    double on_nodes, shared, on_devices;
} Footprint;

/* Particles from files and pours are taken to form a bed. */
Footprint footprint_of(const Scene *scene, int64_t bodies, bool with_pours, int ranks);

int64_t footprint_useful_ranks(const Scene *scene, int64_t bodies);

/* Collective. Refuses a scene whose share does not fit on one of the nodes. */
bool footprint_check(const Scene *scene, Communicator *comm, int64_t bodies, bool with_pours, Error *error);

/* Collective. Whether these ranks are a batch job's, so that their memory is what a run would get. */
bool footprint_is_in_job(Communicator *comm);
