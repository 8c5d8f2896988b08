/* The line of a distance joint turns even if its bodies do not. */
#pragma once

#include "model/step.h"
#include "parallel/domain.h"

/* Between steps. In radians per unit of time, among this rank's joints. */
double fastest_swinging(const Domain *domain, const Step *step);
