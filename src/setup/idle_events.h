/* Events that would do nothing, or come too late. */
#pragma once

#include "model/ledger.h"
#include "model/step.h"

bool check_setting_acts(const Scene *scene, const Controls *controls, const char *key, Place place,
                        Error *error);

/* For a fresh run only: one that has begun with such an event can still be resumed. */
bool check_events_act(const Scene *scene, Error *error);

/* For the events from `first` on, which were added to a run that has come as far as `next`. */
bool check_events_lie_ahead(const Ledger *ledger, size_t first, const Step *next, Error *error);
