/* The ghost layer: copies of other ranks' bodies that this rank's contacts may touch. */
#pragma once

#include "parallel/neighbours.h"
#include "parallel/star.h"

typedef struct Halo {
    Neighbours neighbours;
    Star star;
    Address *origins; /* of each ghost */
    Tiles tiles;      /* the runs of ghosts, by key */
} Halo;

/* Collective. Replaces the ghosts at the end of the domain's bodies and of `motions`. */
void halo_build(Halo *halo, Domain *domain, Motions *motions);

/* Collective. Refreshes the ghosts' part of any array that runs parallel to the bodies. */
void halo_update(Halo *halo, const Domain *domain, void *records, size_t record_size);

void halo_free(Halo *halo);
