/* A copy of all that a checkpoint holds, from before the step in progress, so that a failure costs only that
   step. */
#pragma once

#include "model/step.h"
#include "output/saving.h"
#include "parallel/joint_states.h"

typedef struct LastGood {
    bool was_due; /* at any step since it was freed; unlike `held`, it is the same on all ranks */
    bool held;
    Progress progress;
    Bodies bodies;
    ContactCache cache;
    NumberedJoints joints;
    Doubles ledger; /* without the sums of other ranks' named bodies */
} LastGood;

/* Between two steps. A rank with a very large share takes no copy, to spare its memory. */
void last_good_take(LastGood *last, SavedParts parts);

/* Whether an earlier copy may stand for this step's. While nearly all that touch are sleepers, a copy would
   cost about as much as the step, which is soon made again. In a large bed it does not fit the cache. */
bool last_good_will_do(const LastGood *last, const StepReport *report, int64_t step);

/* Collective. Puts the copy back if every rank has one. The simulation can then be saved, but cannot step. */
bool last_good_restore(const LastGood *last, SavedParts parts);

void last_good_free(LastGood *last);
