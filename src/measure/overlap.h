/* How deep the bodies lie in each other. */
#pragma once

#include "contact/shaped_contacts.h"
#include "contact/table.h"

/* In radii of the smaller body: the overlap that counts as deep, for rigid and for compliant pairs. */
#define DEEP_OVERLAP 0.05
#define DEEP_SQUEEZE 0.5

/* Those of one tile. */
typedef struct ContactRun {
    const Contact *next, *end;
} ContactRun;

/* Of a tile's pairs. It adds the deep ones to `deep`. `next_record` is a place in the records of `shaped`. */
double deepest_overlap(const Search *search, ShapedContacts *shaped, size_t tile, size_t *next_record,
                       ContactRun contacts, double *deep);

/* Once the bodies have moved, and before that is asked of any tile. */
void overlaps_follow_movement(const Search *search, ShapedContacts *shaped);
