/* A rank's own part of a device's heap: its ContactSystem, and its lists as the kernels want them. */
#pragma once

#include "tiled/contact_system.h"
#include "tiled/device/job.h"

typedef struct PartLists {
    Indices tile_order, groups, group_starts, mover_copies, mover_starts;
    size_t shared_tiles;
} PartLists;

/* Hands out places one after the other. Those that are sent lie at the same offsets in the crew's commons. */
typedef struct Loading {
    HeapPlace next_sent, next_room;
    char *commons; /* null while only the sizes are wanted */
} Loading;

HeapPlace heap_take(HeapPlace *next, size_t bytes);

/* Makes the lists for the latest assembly. */
PartSizes part_prepare(PartLists *lists, const ContactSystem *system);

/* Copies all that the assembly has fixed, but for the slots and the sources of the fetched ones. It leaves
   the sizes to the caller. */
RankPart part_lay_out(Loading *loading, const PartLists *lists, const ContactSystem *system);

void part_lists_free(PartLists *lists);
