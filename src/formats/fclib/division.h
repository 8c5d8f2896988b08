/* Cuts a stored problem's contacts into tiles, and puts them in the order of those. A contact's place is its
   index in that order. None of it depends on the ranks. */
#pragma once

#include "formats/fclib/incidence.h"

/* Sums are formed over this many contacts. Tiles begin at multiples of it, and so do the ranks. */
enum { SPAN_CONTACTS = 32 };

typedef struct Division {
    Indices contact_at, place_of;
    Indices tile_starts; /* as places, and then the end */
} Division;

/* A problem of one tile keeps the file's order, as the contacts within any tile do. */
Division division_make(const Incidence *incidence);
void division_free(Division *division);
