/* Pairs a tile's bodies with what is too wide to be sifted: planes, tubes and large meshes. */
#pragma once

#include "contact/balls.h"

/* Fills the search's `wall_pairs`, in order of their hosts. The last has a host beyond all. */
void list_wall_pairs(const TileSearch *job);
