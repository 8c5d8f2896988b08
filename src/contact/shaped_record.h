/* What a search's rounds know of a pair that is not met by the closed forms of a sphere. */
#pragma once

#include "collision/convex.h"

typedef struct ShapedRecord {
    size_t pair; /* in the search */
    Separation start;
    double size, sinkage;
    double drift;          /* of one centre against the other, along the searched paths */
    double end_gap;        /* at most the gap at the excursions' ends; minus infinity until they are known */
    uint32_t first, count; /* of its points */
    bool is_pending;       /* whether those are still to be found */
    bool is_of_clusters;
    bool has_cuts;   /* whether it may have, so that they are worth looking for */
    bool has_passed; /* whether the last check found no contact missing */
} ShapedRecord;
