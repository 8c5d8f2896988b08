/* Solves contact problems by a method that is chosen by name. */
#pragma once

#include "model/solver_settings.h"
#include "problem/problem.h"

enum { MOST_METHOD_SETTINGS = 8 };

typedef struct Method Method;

/* An iterate, with the problem as it was stated, although the method may be working on a simpler one. */
typedef struct Observation {
    const Problem *problem;
    const Vector *impulse;
    int64_t iteration;
    double sweeps, squares_at_zero;
} Observation;

/* Called on all ranks after each iteration. It may multiply only with problems that keep no velocities. */
typedef struct Observer {
    void (*observe)(void *context, Observation seen);
    void *context;
} Observer;

/* The methods that sweep give up once they have taken so many iterations, unless that is 0, and a contact's
   error is still over this speed. */
typedef struct Patience {
    int64_t iterations;
    double error;
} Patience;

typedef struct Solver {
    const Method *method;
    SolverSettings settings;
    double options[MOST_METHOD_SETTINGS]; /* in the order of the method's table */
    Observer observer;
    Patience patience;
} Solver;

typedef struct SolveReport {
    int64_t iterations;
    double sweeps, updates;
    double residual;        /* of the impulses returned, recomputed from them */
    double largest_error;   /* of any one contact, as a speed */
    double opening_squares; /* of the errors that the first sweep met, or the problem's if those are larger */
    bool converged;
    bool gave_up;                              /* by the solver's Patience */
    int64_t corrections, corrections_accepted; /* multigrid's coarse ones */
    Vector *velocity; /* N x + r; it is the caller's to use until the workspace's next solve */
} SolveReport;

/* Checks the method's name and settings, and that it takes `law`, which is the law in force. */
bool solver_configure(Solver *solver, const SolverSettings *settings, FrictionLaw law, Error *error);

/* Those that take joints also take resistances, and a cell under stress. */
bool solver_check_takes_joints(const Solver *solver, const char *what, Error *error);

/* Whether it needs no problem in double precision, under a law without fixed bounds. */
bool solver_takes_single(const Solver *solver);

bool solver_check_takes_device(const Solver *solver, Error *error);

/* All of the method's settings, with defaults filled in. */
MethodOptions solver_resolved_options(const Solver *solver, Arena *arena);

/* Collective. Improves `impulse` in place; the problem has then seen the result last. */
SolveReport solver_run(const Solver *solver, Workspace *workspace, const Problem *stated, Vector *impulse);
