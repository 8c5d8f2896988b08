/* A pair is dormant while both of its bodies sleep. The step leaves it out, and its records stay in the cache
   as they are. Nothing here is collective. */
#pragma once

#include "contact/search.h"
#include "model/step.h"

/* Leaves only those records in the domain's cache. */
void cache_keep_dormant(const Search *search);
bool may_have_dormant(const Search *search);

/* Drops the records of the sleepers that events have just removed, while the step's ghosts are still there.
 */
void cache_forget_removed(Domain *domain, const Step *next);
