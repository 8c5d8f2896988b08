/* What a method provides, and what all methods share: work vectors and the rule for stopping. */
#pragma once

#include "solver/solver.h"

/* One solve in progress. */
typedef struct Solve {
    const Solver *solver;
    Workspace *workspace;
    Problem *problem;
    double *impulse;
    double squares_at_zero; /* |e(0)|^2 */
    size_t vectors_taken;
    SolveReport report;
} Solve;

typedef struct MethodSetting {
    const char *key;
    double preset, above, at_most;
} MethodSetting;

#define LAW_BIT(law) (1U << (law))

struct Method {
    const char *name;
    unsigned laws;
    MethodSetting settings[MOST_METHOD_SETTINGS];
    /* It counts report.iterations, and ends with solve_verify on what it leaves in `impulse`. */
    void (*run)(Solve *solve);
};

extern const Method accelerated_gs_method, gauss_seidel_method, jacobi_method, apgd_method, gpminres_method;

/* A zeroed vector that lasts for the solve. */
double *solve_vector(Solve *solve);

void solve_copy(const Solve *solve, double *to, const double *from);

/* How many times too large the error is. At most 1 means converged; NaN means that nothing will help. */
double solve_excess(const Solve *solve, ErrorSums error);

/* Whether to iterate once more, at this error. */
bool solve_goes_on(const Solve *solve, ErrorSums error);

/* Collective. Recomputes the velocities and the residual from `impulse`, into the report. Returns the excess.
 */
double solve_verify(Solve *solve, const double *impulse);

/* Makes `impulse` the result, and verifies it. */
void solve_finish(Solve *solve, const double *impulse);
