/* Sorts a tile's contacts into colours, such that no two of one colour share a slot. */
#pragma once

#include "tiled/contact_system.h"

/* A group is the contacts of one colour, kind of batch and warmth. */
enum { COLOURS = 64, GROUPS_IN_COLOUR = BATCH_KINDS * WARMTHS, ALL_GROUPS = COLOURS * GROUPS_IN_COLOUR };

/* Of the warm ones. The others follow. */
static inline size_t first_group(size_t colour, size_t kind) {
    return GROUPS_IN_COLOUR * colour + WARMTHS * kind;
}

/* Takes the system's placings with bodies in them, and leaves them with slots, and with groups for lanes.
   Returns how many colours that took. Only their groups get a size, since a sparse tile has few. */
size_t colour_tile(ContactSystem *system, size_t sizes[ALL_GROUPS]);
