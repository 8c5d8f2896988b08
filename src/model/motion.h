/* What is known, during one step, about where a body is going. */
#pragma once

#include "model/body.h"

typedef struct Motion {
    Twist next;    /* the latest estimate of the velocity over the step */
    Vec3 planned;  /* the travel for which its neighbours were searched */
    double margin; /* how far its surface may stray from that plan before the search is stale */
} Motion;

typedef ARRAY(Motion) Motions;

/* Around each body's planned path, with its margin. */
typedef ARRAY(Bounds) SweptBounds;
