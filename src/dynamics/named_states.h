/* Sets the NamedState of the bodies that a rank has in a step. The other entries mean nothing. */
#pragma once

#include "mechanics/machinery.h"
#include "parallel/halo.h"

/* Both are collective. The first begins a step, for the owned and the global bodies. The second follows a
   search. */
void begin_named_bodies(Machinery *machinery, const Domain *domain, const Step *step);
void begin_named_ghosts(Machinery *machinery, Halo *halo, const Domain *domain);
