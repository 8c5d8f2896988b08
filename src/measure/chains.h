/* The force chains that a frame draws. */
#pragma once

#include "model/body.h"

/* A contact as a line. Its `impulse` is the force. */
typedef struct Chain {
    CachedContact cached;
    Vec3 ends[2];
    int64_t bonded;
} Chain;

typedef ARRAY(Chain) Chains;

struct StepView;

/* Those that bear load, or without `output.contacts` the bonds alone. */
void list_chains(Chains *chains, const struct StepView *view);
