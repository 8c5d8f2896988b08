/* The separation of two pieces by Newton's method, where one at least is an ellipsoid or a cylinder. A search
   with flat simplices needs dozens of steps on their curves. */
#pragma once

#include "collision/simplex.h"

/* Finishes the probe from a unit normal. Returns false, and leaves the probe as it was, for other pieces, if
   the method does not settle, or if they overlap so deeply that another way out may be shorter. */
bool probe_curved(Probe *probe, Vec3 guess);
