/* A frictional contact problem of the program's own, as FCLIB states it. Each contact has three rows: its
   normal, and two tangents. The impulses r and the velocities u obey the friction law, and

     locally,  u = W r + q;     or globally,  M v = H r + f  and  u = H^T v + w.

   Every rank gives the whole problem and gets the whole solution. Rank 0 keeps the matrices, and the ranks
   share the work (docs/solvers.md). */
#ifndef TALUS_PROBLEM_H
#define TALUS_PROBLEM_H

#include <stdbool.h>
#include <stdint.h>

#include "talus/runtime.h"

typedef struct TalusProblem TalusProblem;

typedef struct TalusEntry {
    int32_t row, column; /* from 0 */
    double value;
} TalusEntry;

/* Entries come in any order, and repeats add up. */
typedef struct TalusMatrix {
    const TalusEntry *entries;
    size_t count;
} TalusMatrix;

/* All are null or 0 by default. */
typedef struct TalusProblemDef {
    int32_t contacts;
    const double *friction; /* one for each contact */
    const double *offset;   /* q or w; three for each */
    TalusMatrix delassus;   /* W */

    int32_t freedoms;       /* the length of v; 0 for a local problem */
    TalusMatrix mass;       /* M, or one triangle of it */
    TalusMatrix jacobian;   /* H, with a row for each freedom */
    const double *momentum; /* f */
} TalusProblemDef;

/* All are null or 0 by default, which means accelerated-gs with Coulomb's law, to a residual of 1e-6. */
typedef struct TalusSolveDef {
    /* Keys of a scene's `solver`, as in "type=apgd", "friction=relaxed" or "tolerance=1e-10". */
    const char *const *settings;
    size_t setting_count;

    /* For each contact, three numbers. The solve starts from `impulses`, or from zero, and overwrites them.
     */
    double *impulses, *velocities;
    double *body_velocities; /* v, of a global problem */

    /* The files of `talus solve`: -o, --history and --reference. */
    const char *solution_path, *history_path, *reference_path;
} TalusSolveDef;

typedef struct TalusSolveReport {
    const char *solver, *friction; /* their names, which last for ever */
    int64_t contacts, iterations;
    int64_t corrections, corrections_accepted; /* multigrid's coarse ones */
    double sweeps, residual, objective, seconds;
    bool converged;
} TalusSolveReport;

TALUS_API TalusProblemDef talus_problem_def(void);
TALUS_API TalusSolveDef talus_solve_def(void);

/* Collective over `comm`, which Talus duplicates. The second reads an FCLIB file. */
TALUS_API TalusStatus talus_problem_create(const TalusRuntime *runtime, MPI_Comm comm,
                                           const TalusProblemDef *def, TalusProblem **problem,
                                           TalusError *error);
TALUS_API TalusStatus talus_problem_load(const TalusRuntime *runtime, MPI_Comm comm, const char *path,
                                         TalusProblem **problem, TalusError *error);

/* Collective. */
TALUS_API void talus_problem_free(TalusProblem *problem);

TALUS_API int32_t talus_problem_contacts(const TalusProblem *problem);

/* The length of v; 0 for a local problem. */
TALUS_API int32_t talus_problem_freedoms(const TalusProblem *problem);

/* Collective. With TALUS_NOT_CONVERGED too, it has given the last iterate and filled in the report. */
TALUS_API TalusStatus talus_problem_solve(TalusProblem *problem, const TalusSolveDef *def,
                                          TalusSolveReport *report, TalusError *error);

#endif
