/* A stored problem's rigid bodies as the tiles of a ContactSystem, which stands in for the rows of N. */
#pragma once

#include "formats/fclib/share.h"
#include "tiled/contact_system.h"

/* Where one of a share's contacts lies in the tiles, and how its tangents are turned there. */
typedef struct StoredPlace {
    int32_t lane; /* negative if nothing can move it */
    double tangents[2][2];
} StoredPlace;

typedef struct RigidTiles {
    ContactSystem system;
    StoredPlace *places; /* by the share's lane; null until they are open */
} RigidTiles;

/* Collective, for a share of whole tiles. Only the first call does the work. */
void rigid_tiles_open(RigidTiles *self, const Share *share, const Kernels *kernels, FrictionLaw law);
void rigid_tiles_free(RigidTiles *self);
