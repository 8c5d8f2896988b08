/* Sorts a tile's contacts into colours, within which none shares a slot with another. */
#pragma once

#include "problem/contact_system.h"

/* Each kind of batch has COLOURS of its own. */
enum { COLOURS = 64, ALL_COLOURS = BATCH_KINDS * COLOURS };

/* Fills the system's `placings`, appends the tile's slots to its `origins`, and counts each colour. */
void colour_tile(ContactSystem *system, const NewContact *contacts, size_t count, size_t sizes[ALL_COLOURS]);
