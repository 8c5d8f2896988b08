/* Pairs the bodies that have been gathered for one tile. */
#pragma once

#include "contact/balls.h"

/* The tile's bodies are the first of the broad phase's items, and the rest are the other bodies within reach,
   apart from the search's `walls`. */
void list_tile_pairs(const TileSearch *job);
