/* The named bodies as a frame shows them: polygons for walls and boxes, then a point for each sphere. */
#pragma once

#include "geometry/outline.h"
#include "model/scene.h"
#include "parallel/domain.h"

typedef struct Scenery {
    Outline outline;
    Bodies points; /* each is its body, moved to a corner and with radius 0, or a whole sphere */
} Scenery;

/* Collective; every rank gets the same. */
Scenery scenery_build(const Domain *domain, const Scene *scene);
void scenery_free(Scenery *scenery);
