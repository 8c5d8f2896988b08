/* Conduction through contacts, and the heat of friction. */
#pragma once

#include "measure/view.h"

/* Collective. Once the step's impulses are known, and before the bodies move. It changes their temperatures,
   and gives `flows`, by measure, the heat that the body which it follows has supplied in a unit of time. */
void conduct_heat(double *flows, Domain *domain, Halo *halo, const StepView *view);
