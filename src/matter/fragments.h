/* Gives each body its `fragment`. That follows from the bonds alone, so it is found again when they change.
 */
#pragma once

#include "model/step.h"
#include "parallel/domain.h"

/* Collective, between steps. `labelled` is a hash of what the labels were last found for. */
void label_fragments(uint64_t *labelled, Domain *domain, const Step *next);
