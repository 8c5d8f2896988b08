/* What is known, during one step, about where a body is going. */
#pragma once

#include "model/body.h"

typedef struct Motion {
    Twist next;    /* the latest estimate of the velocity over the step */
    Vec3 planned;  /* the travel for which its neighbours were searched */
    double margin; /* how far its surface may stray from that plan before the search is stale */
    Bounds bounds; /* around the planned path, with the margin */
} Motion;

typedef ARRAY(Motion) Motions;
