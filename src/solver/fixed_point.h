/* Friction laws that a method reaches through simpler ones. Both functions are collective. */
#pragma once

#include "solver/method.h"

/* The law that the method itself is given when `law` is asked for, or LAW_COUNT if there is none. */
FrictionLaw method_route(const Method *method, FrictionLaw law);

/* Runs the method on the solve's problem, inside a fixed-point iteration if it does not take that law. */
void run_by_route(Solve *solve);

/* For a law with fixed bounds: gives the problem those, in place of its friction coefficients. */
void fix_friction_bounds(Solve *solve);
