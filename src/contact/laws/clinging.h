/* For the laws whose pull begins when two bodies touch, and ends when they have parted far enough. */
#pragma once

#include "contact/laws/law.h"

typedef struct Clinging {
    const NewContact *nearest;
    double radius; /* R*, there */
    double gap;    /* not below 0 */
    double rate;   /* at which that opened in the last step */
    bool is_new;
} Clinging;

/* False unless the pair has touched, and has kept the history `feature` since. */
bool clinging_of(const PairPoints *pair, int32_t feature, Clinging *clinging);

static inline bool clinging_has_bounced(const Clinging *clinging) {
    return clinging->is_new && clinging->gap > 0 && clinging->rate > 0;
}

/* Whether the bodies would still be parting after a pull had done that work on them. */
static inline bool clinging_escapes(const PairPoints *pair, const Clinging *clinging, double work) {
    return clinging->rate > 0 && clinging->rate * clinging->rate > 2 * work * pair->mobility;
}

/* A pull that lasted a whole long step would take more energy from bodies that fly apart than it can do work
   on the way. This is `force`, or else what takes just that `work`. Bodies that have bounced, and should
 have stuck, are brought back no faster than they left. */
double clinging_force(const PairPoints *pair, const Clinging *clinging, double force, double work);

/* Keeps the history for the step's further rounds, and beyond them unless it `ends`. */
void clinging_remember(const PairPoints *pair, int32_t feature, bool ends);
void clinging_age(const SolvedPair *pair, PairHistory *history);
