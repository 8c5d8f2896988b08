/* Solves a problem that is given by its matrices. */
#pragma once

#include "parallel/team.h"
#include "sparse/stored_problem.h"
#include "talus/problem.h"

/* Collective. `source` names the problem in messages. */
bool solve_stored(Team *team, const StoredProblem *stored, const char *source, const TalusSolveDef *def,
                  TalusSolveReport *report, Error *error);
