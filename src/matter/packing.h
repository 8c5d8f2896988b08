/* The share of the space around each particle that others fill. */
#pragma once

#include "model/scene.h"
#include "parallel/domain.h"

/* Collective. For the global and the owned bodies; 0 for a named one. The caller frees it. */
double *local_packings(const Domain *domain, const Scene *scene, double spacing);
