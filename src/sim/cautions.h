/* The usual mistakes that `talus check` warns of. All is collective. */
#pragma once

#include "sim/simulation.h"

/* Both need the scene's scale, and the particles that were read as the domain's loose bodies. The second
   takes those to their tiles. */
void warn_of_long_step(const Simulation *simulation);
void warn_of_overlap(Simulation *simulation);
