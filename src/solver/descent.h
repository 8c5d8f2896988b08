/* A feasible iterate whose objective only falls: what GPMINRES, Newton and multigrid have in common. Their
   subproblems can give poor directions, and this takes no more of one than helps. All is collective. */
#pragma once

#include "problem/shell.h"
#include "solver/method.h"

typedef struct Descent {
    Solve *solve;
    Shell shell;
    Vector impulse, velocity, trial, trial_velocity;
    double *diagonal; /* of N */
    ErrorSums error;
    double objective_size;
    bool counts_products; /* whether each product with N is an iteration */
} Descent;

/* Starts from the solve's impulses, projected. Closing hands back the result, verified. */
void descent_open(Descent *descent, Solve *solve, bool counts_products);
void descent_close(Descent *descent);

Vector descent_vector(Descent *descent);

static inline bool descent_goes_on(const Descent *descent) {
    return solve_goes_on(descent->solve, descent->error);
}

/* Tries the projection of impulse - step * direction / diagonal, halving `step` until the objective falls
   enough, at most `tries` times. Returns the decrease, or 0 if it took no step. */
double descent_search(Descent *descent, const double *direction, double *step, int tries);

/* Gauss-Seidel sweeps, which never raise the objective either. */
void descent_smooth(Descent *descent, int sweeps);
