/* Particles that come and go: pours, sinks, and the ends of a bounded domain. */
#pragma once

#include "model/ledger.h"
#include "model/step.h"
#include "parallel/domain.h"

/* Collective, before the step `next`. A migration must follow. Poured particles use up ids. */
bool exchange_particles(Domain *domain, const Ledger *ledger, int64_t *next_id, const Step *next,
                        Error *error);
