/* How the surfaces at a contact of the step's own table move on each other. It holds until the bodies have
 * moved. */
#pragma once

#include "measure/view.h"

/* The host's velocities less the guest's, as the step began, and as a mean of that and their next. */
Vec3 approach_at(const StepView *view, size_t contact);
Twist mean_motion_at(const StepView *view, size_t contact);

/* Their mean slip; 0 unless it is surely no error of the solver, and no stretch of a spring. */
Vec3 slip_at(const StepView *view, size_t contact);
