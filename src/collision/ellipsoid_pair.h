/* Two ellipsoids, or one and a sphere. GJK and EPA gain a bit or two a step on curved surfaces, where
   Newton's method doubles the digits. */
#pragma once

#include "collision/simplex.h"

/* As `probe_distance`. False, with the probe as it was, for other cores and for an overlap so deep that it
   may have a shorter way out elsewhere. */
bool probe_ellipsoids(Probe *probe, Vec3 guess);
