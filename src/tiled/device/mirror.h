/* Where the ContactSystems of a crew lie on its device. It is private to the files of the backend.

   The heap begins with all that crosses in bulk. The crew's commons have the same layout, so each rank copies
   its own arrays, and the leader sends them all at once. */
#pragma once

#include "device/device.h"
#include "tiled/device/border.h"
#include "tiled/device/part.h"

/* The arrays of the whole crew that are there in either precision. A solver's vectors point to these places.
 */
typedef struct Iterates {
    HeapPlace slots, earlier_slots;
    HeapPlace offset, impulse, pressures;
} Iterates;

typedef struct Backend Backend;

struct Backend {
    Device device;
    ContactSystem *system;
    PartLists lists;
    Border border;

    PartSizes total, most; /* over the parts */
    CrewPlaces places;
    Iterates iterates[PRECISIONS];
    HeapPlace work[MOST_WORK_VECTORS];
    HeapPlace sent_slots; /* where the commons have them; on the device the two arrays trade places */
    bool has_earlier_masses, single_is_current; /* of the latest assembly */

    ARRAY(Slot) means; /* with room for either precision */
};

static inline HeapPlace place_of(const Vector *vector) {
    return vector ? *(const HeapPlace *)vector : 0;
}

static inline Vector *vector_at(HeapPlace *place) {
    return (Vector *)place;
}

static inline void *mirror_commons(const Backend *backend, HeapPlace place) {
    return backend->device.crew.commons.at + place;
}

static inline const RankPart *mirror_part(const Backend *backend, int member) {
    return (const RankPart *)mirror_commons(backend, backend->places.parts) + member;
}

/* In the precision of the assembly: the host's, and the size of one. */
static inline void *mirror_host_slots(const ContactSystem *system) {
    return system->is_lean ? (void *)system->single.slots.at : system->slots.at;
}

static inline size_t mirror_slot_size(const ContactSystem *system) {
    return system->is_lean ? sizeof(SingleSlot) : sizeof(Slot);
}

/* Collective. Lays out the heap, and sends all that an assembly has fixed. */
bool mirror_load(Backend *backend, size_t work_vectors, Error *error);
