/* A box against a box or a tube has no contacts yet. A run may go on for as long as they provably stay apart.
 */
#pragma once

#include "collision/narrow_phase.h"

/* A lower bound on the distance between the two during the step. */
double box_reach_clearance(Collider box, Collider other, double step);
