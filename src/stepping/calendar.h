/* Fits automatic steps to the appointments: frames, samples, events, the starts and stops of pours, and the
 * end. */
#pragma once

#include "model/ledger.h"

/* The first event or change of a pour after the clock's time; infinite if there is none. */
double next_change(const Ledger *ledger, const Scene *scene, const Controls *controls);

/* Sets the clock's `end` and `length`, from the length that it allows. */
void plan_step(Ledger *ledger, const Scene *scene, const Controls *controls, double pause);

/* Whether the planned step, in a run without a pause, may differ from the one that a later end would give. */
bool step_may_heed_end(const Ledger *ledger, const Scene *scene, const Controls *controls);
