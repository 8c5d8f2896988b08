/* Where a ContactSystem lies on the device. It is private to the files of the backend. */
#pragma once

#include "device/device.h"
#include "tiled/contact_system.h"
#include "tiled/device/job.h"

/* What a solver's vectors point to. */
typedef struct Vectors {
    HeapPlace offset, impulse, pressures;
} Vectors;

enum { EXACT, SINGLE_PRECISION, PRECISIONS };

typedef struct Backend Backend;

struct Backend {
    Device device;
    ContactSystem *system;
    uint64_t used; /* of the heap */
    PrecisePlaces precise[PRECISIONS];
    SharedPlaces shared;
    Vectors vectors[PRECISIONS];
    HeapPlace work[MOST_WORK_VECTORS];
    bool single_is_current;

    /* The host's lists, as the kernels want them. */
    Indices tile_order, groups, group_starts, offered, mover_copies, mover_starts;
    size_t shared_tiles, local_groups; /* the first so many of each */

    ARRAY(Slot) outgoing;
    Doubles velocity;
};

static inline HeapPlace place_of(const Vector *vector) {
    return vector ? *(const HeapPlace *)vector : 0;
}

static inline Vector *vector_at(HeapPlace *place) {
    return (Vector *)place;
}

/* Lays out the heap, and sends all that an assembly has fixed. */
bool mirror_load(Backend *backend, size_t work_vectors, Error *error);

/* The rows of each block's figures. */
size_t mirror_figure_rows(const ContactSystem *system);
