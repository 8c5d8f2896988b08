/* Removes overlap by moving bodies, not by giving them speed, so that it leaves no kinetic energy. The shift
   is the answer to a frictionless problem on the same contacts. It is solved only roughly, which also keeps
   a jammed packing, where it has no answer, from stalling the step. */
#pragma once

#include "dynamics/solving.h"
#include "model/step.h"
#include "tiled/shift.h"

/* In radii. It starts a correction. */
#define NOTICED_OVERLAP 5e-4

/* In radii a step, so that a body is not pushed through what is outside the envelope. */
#define LARGEST_SHIFT 0.05

/* After a round's solve. The second knows whether there is enough overlap to remove once that round has been
 * checked. */
void plan_separation(ShiftProblem *shift, const ContactSystem *system, const JointTable *joints,
                     const Step *step);

static inline bool separation_is_due(const ShiftProblem *shift) {
    return shift->deepest.largest >= NOTICED_OVERLAP;
}

/* Collective. Adds the cell's shift to `cell_rates`, and returns the sweeps. Until the system's next solve,
   the second gives a body's. */
double solve_separation(ShiftProblem *shift, ContactSystem *system, Solving *solving,
                        double cell_rates[CELL_FREEDOMS], const Step *step);
Twist separation_velocity(const ContactSystem *system, size_t body, const Step *step);

static inline Twist limited_shift(Twist shift, double radius, double step) {
    double speed = vec3_length(shift.linear) + radius * vec3_length(shift.angular);
    return twist_scale(lesser(LARGEST_SHIFT * radius / (step * speed), 1), shift);
}
