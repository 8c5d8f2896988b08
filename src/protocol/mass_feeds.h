/* Pours that are given in mass. Those that have one region are a mixture, and are served in turn, so that
   they keep their shares even while the region holds them up. */
#pragma once

#include "model/step.h"
#include "parallel/domain.h"

/* Collective. It serves a whole mixture when it is called for the first of its entries. */
bool feed_by_mass(Domain *domain, const Ledger *ledger, size_t entry, int64_t *next_id, const Step *step,
                  Error *error);
