/* A body's margin is how far it may stray from its path before the search is stale. */
#pragma once

#include "contact/search.h"
#include "model/step.h"

/* Collective. Plans the paths, and lists the pairs that may come within the envelope. */
bool search_pairs(Search *search, const Step *step, Error *error);
