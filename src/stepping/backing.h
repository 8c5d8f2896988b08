/* A heavy body can crush only a grain that has something behind it. One that is deep in a bed, or in flight,
   gives way. */
#pragma once

#include "contact/search.h"

/* Of the bodies that would not give way to a grain, and are near it or near a short chain of grains from it:
   their greatest id, and their least with its sign turned. Both are minus infinity if there is none. */
typedef struct Backing {
    double greatest, least_negated;
} Backing;

/* Collective. For each of the search's bodies. The caller frees them. */
Backing *backings_find(Search *search);

/* Whether anything but `heavy` holds the light body. */
bool is_backed(const Backing *backings, const Search *search, int32_t light, const Body *heavy);
