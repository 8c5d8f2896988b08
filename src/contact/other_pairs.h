/* The first look at a tile's pairs that are not of two grains. */
#pragma once

#include "contact/tile_selection.h"

/* Gives the narrow phase's `others` their reach and, after a new search, their records. It drops those that
   can have no contact. */
void sift_other_pairs(const Selection *selection);
