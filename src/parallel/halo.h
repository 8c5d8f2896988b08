/* The ghost layer: copies of other ranks' bodies that this rank's contacts may touch, and the periodic images
   of any rank's. */
#pragma once

#include "parallel/neighbours.h"
#include "parallel/star_forest.h"

/* A periodic image of a global body. Every rank makes its own. */
typedef struct WallImage {
    int32_t body;
    Shift shift;
    unsigned alias; /* a bit for each axis along which it is to be the second nearest */
} WallImage;

typedef struct Halo {
    ARRAY(WallImage) wall_images; /* given before it is built; they become the last ghosts */
    Neighbours neighbours;
    StarForest forest;
    Address *origins; /* of each ghost */
    Shifts shifts;    /* likewise */
    Tiles tiles;      /* the runs of ghosts, by key */
} Halo;

/* Collective. Replaces the ghosts at the end of the domain's bodies, of `motions` and of `swept`. */
void halo_build(Halo *halo, Domain *domain, Motions *motions, SweptBounds *swept, double step);

/* Collective. Refreshes the ghosts' part of any array that runs parallel to the bodies. */
void halo_update(Halo *halo, const Domain *domain, void *records, size_t record_size);

/* The same for the bodies and for their latest velocities, with each image shifted. */
void halo_update_bodies(Halo *halo, Domain *domain);
void halo_update_motions(Halo *halo, const Domain *domain, Motion *motions);

/* The same for the bodies, but with each image where its body is. */
void halo_update_originals(Halo *halo, Domain *domain);

static inline size_t halo_first_wall_image(const Halo *halo, const Domain *domain) {
    return domain->bodies.count - halo->wall_images.count;
}

void halo_free(Halo *halo);
