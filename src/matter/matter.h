/* What happens to the bodies themselves: they are bathed, warmed, cemented into lumps and broken. */
#pragma once

#include "matter/crushing.h"
#include "matter/fragments.h"
#include "matter/heat.h"
#include "matter/immersion.h"

/* None of it outlasts a step, or is needed by a checkpoint. */
typedef struct Matter {
    Baths baths;
    Breaks breaks;
    LargestForces largest_forces;
    double *heat_flows; /* by measure */
    uint64_t labelled;
} Matter;

static inline void matter_free(Matter *matter) {
    free_all(matter->baths.at, matter->breaks.at, matter->largest_forces.at, matter->heat_flows);
}
