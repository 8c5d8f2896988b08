/* As single_stand_in.h, but made on the device from what is there already. */
#pragma once

#include "problem/problem.h"

bool device_stand_in(const Problem *problem, const Vector *impulse, double speed, StandIn *stand_in);
void device_take_back(const Problem *problem, const Vector *single, Vector *impulse);
