/* Which particles leave: through a sink, beyond the ends of a bounded domain, or because an event says so. */
#pragma once

#include "model/step.h"

/* The first that takes the body, or null. */
const SinkEntry *sink_at(const Step *step, const Body *body);

bool body_leaves(const Step *step, const Body *body);

/* Warns if a named body has just left the domain. One rank speaks for a global body. */
void warn_of_stray(const Step *step, int rank, const Body *body, Vec3 was_at);

/* body_leaves for each, at a cost that hardly grows with the sinks. The caller frees the list. */
bool *list_leavers(const Step *step, const Body *bodies, size_t count);
