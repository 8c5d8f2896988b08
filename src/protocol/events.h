/* When events fire. */
#pragma once

#include "measure/log_rows.h"
#include "measure/sampling.h"

/* What conditions can watch, as the last step has left it. */
typedef struct Readings {
    LogSource logged;
    const Samples *samples;
} Readings;

/* Collective. Notes in the ledger the events that fire before the step `next`. */
void fire_events(Ledger *ledger, const Readings *readings, const Step *next);

/* With automatic steps: the time that an event is waiting for, which may be past; infinite if there is none.
 */
double event_due_time(const Scene *scene, const Ledger *ledger, size_t index);
