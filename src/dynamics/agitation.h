/* The rms speed with which the bodies that contacts acted on have come into the step. It sets how closely a
   solve must find their loads. */
#pragma once

#include "mechanics/machinery.h"
#include "parallel/domain.h"

enum { AGITATION_SQUARES, AGITATED_BODIES, AGITATION_SUMS };

typedef struct Agitation {
    Tally sums[AGITATION_SUMS];
} Agitation;

/* Again whenever bodies have woken. The sums ride on the next all-reduce, and have no meaning before it. */
void agitation_measure(Agitation *agitation, const Domain *domain, const Machinery *machinery);

double agitation_speed(const Agitation *agitation);
