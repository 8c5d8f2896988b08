/* What events do: they give a run new controls. Nothing here is collective. */
#pragma once

#include "model/ledger.h"
#include "model/step.h"
#include "scene/changes.h"
#include "solver/solver.h"

typedef struct EventEffects {
    Changes changes;
    bool has_begun; /* and so has replayed what a program had set before a resume */
    double applied; /* when the last event fired, as EventState counts */
    Arena arena;    /* of the present controls */
    Arena earlier;  /* of those before, which the results of the last step may point into */
} EventEffects;

/* Tries each event's settings, after those of the events that it is known to follow. */
bool event_effects_open(EventEffects *effects, const Scene *scene, Error *error);
void event_effects_close(EventEffects *effects);

/* Before the step `next`: applies the events that have fired since the last call, which on a resume are all,
   and configures the solver for the new controls. */
bool apply_events(EventEffects *effects, Controls *controls, Solver *solver, const EventState *states,
                  const Step *next, Error *error);

/* The same for one key that a program sets. If it is refused, nothing has changed. */
bool apply_setting(EventEffects *effects, Controls *controls, Solver *solver, const Scene *scene,
                   const char *key, const Node *value, Error *error);
