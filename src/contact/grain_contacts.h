/* Most contacts are between two spherical particles. Each is a long chain of divisions and roots, with turns
   that cannot be foreseen, so they are made a batch at a time. */
#pragma once

#include "contact/tile_selection.h"

/* Sorts the tile's pairs into the narrow phase's `grains`, which will each have a contact, and its `others`,
   which are still to be looked at. Grains are two spherical particles, under no pull. Their contacts round
   differently, so nothing that is only output may decide between the two. */
void choose_grains(const Selection *selection, size_t tile);

/* Adds the contacts of those grains that come before a pair of the search, and have not been added yet. */
void add_grains_before(const Selection *selection, size_t pair);
