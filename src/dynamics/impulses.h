/* Solves the assembled problem. */
#pragma once

#include "dynamics/solving.h"
#include "model/step.h"
#include "tiled/results.h"

/* Which velocities a solve is for: those that the bodies travel by, or those that they leave the step with.
 */
typedef enum SolveAim { AIM_TRAVEL, AIM_LEAVING } SolveAim;

/* Collective. Leaves the answer in the tables of contacts and joints, and returns whether it converged. */
bool solve_impulses(Solving *solving, ContactSystem *system, SolveAim aim, StepReport *report,
                    const Step *step);

/* Refuses a solver that cannot take the scene under these controls. */
bool configure_solver(Solver *solver, const Scene *scene, const Controls *controls, Error *error);
