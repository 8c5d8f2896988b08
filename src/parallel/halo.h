/* The ghost layer: copies of other ranks' bodies that this rank's contacts may touch, and the periodic images
 * of any rank's. */
#pragma once

#include "parallel/neighbours.h"
#include "parallel/star.h"

typedef struct Halo {
    Neighbours neighbours;
    Star star;
    Address *origins; /* of each ghost */
    Shifts shifts;    /* likewise */
    Tiles tiles;      /* the runs of ghosts, by key */
} Halo;

/* Collective. Replaces the ghosts at the end of the domain's bodies and of `motions`. */
void halo_build(Halo *halo, Domain *domain, Motions *motions, double step);

/* Collective. Refreshes the ghosts' part of any array that runs parallel to the bodies. */
void halo_update(Halo *halo, const Domain *domain, void *records, size_t record_size);

/* The same for the bodies and for their latest velocities, with each image shifted. */
void halo_update_bodies(Halo *halo, Domain *domain);
void halo_update_motions(Halo *halo, const Domain *domain, Motion *motions);

void halo_free(Halo *halo);
