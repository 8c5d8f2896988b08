/* Solves a problem that is given by its matrices. */
#pragma once

#include "formats/fclib/stored_problem.h"
#include "parallel/communicator.h"
#include "talus/problem.h"

/* Collective. Only rank 0 needs more of the problem than its sizes. `source` names the problem in messages.
 */
bool solve_stored(Communicator *comm, const StoredProblem *stored, const char *source,
                  const TalusSolveDef *def, TalusSolveReport *report, Error *error);
