/* Takes the samples of a scene's measures, and keeps the latest. */
#pragma once

#include "measure/view.h"

typedef struct Sample {
    bool taken, is_due; /* in this step; a condition may need one that is not due for the log */
    size_t rows, columns;
    double *values;
} Sample;

typedef struct Samples {
    Sample *at; /* by measure */
    Arena arena;
} Samples;

Samples samples_open(const Scene *scene, const Ledger *ledger);

/* Marks those that the step ends with. Returns whether any needs the contacts' geometry. */
bool samples_schedule(Samples *samples, const EventState *events, const Step *step);

/* Collective, and in the order of a step. The last is called before the exchange of particles, and after. */
void samples_observe(const StepView *view);
void samples_accumulate(Ledger *ledger, StepView view);
void samples_take(Samples *samples, StepView view, Halo *halo, bool after_exchange);

/* What a condition reads of a measure. It is not a number if the last step did not sample it. */
double samples_watched(const Samples *samples, const Scene *scene, const Condition *when);
