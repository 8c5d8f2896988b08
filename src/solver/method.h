/* What a method provides, and what all methods share: work vectors and the rule for stopping. */
#pragma once

#include "solver/settling.h"
#include "solver/solver.h"

/* One solve in progress. */
typedef struct Solve {
    const Solver *solver;
    Workspace *workspace;
    Problem *problem;
    Vector *impulse;
    double squares_at_zero; /* |e(0)|^2 */
    const Problem *stated;  /* what was asked, if `problem` is a step on the way to it */
    double stated_squares;
    bool bounds_fell_short;    /* the frictionless solve for fixed bounds missed the tolerance */
    const struct Solve *outer; /* whose problem this one stands in for, if any */
    Vector *observed;          /* room for a vector of that problem, if there is an observer */
    Settling settling;
    size_t vectors_taken;
    SolveReport report;
} Solve;

typedef struct MethodSetting {
    const char *key;
    double preset, above, at_most;
    const char *const *choices; /* if it is a word; its value is then the position of that */
} MethodSetting;

#define LAW_BIT(law) (1U << (law))
#define ALL_LAWS (LAW_BIT(LAW_COUNT) - 1)
#define BOX_LAWS (LAW_BIT(LAW_NONE) | LAW_BIT(LAW_BOX))
#define CONVEX_LAWS (BOX_LAWS | LAW_BIT(LAW_RELAXED) | LAW_BIT(LAW_PRISM) | LAW_BIT(LAW_CYLINDER))

/* A method may take stand-ins if it needs no vector's entries, and no operation that is for double precision
 * only. */
typedef enum StandIns { STAND_INS_NEVER, STAND_INS_WITHOUT_JOINTS, STAND_INS_ALWAYS } StandIns;

struct Method {
    const char *name;
    unsigned laws; /* those that it solves itself; fixed_point.h leads to others */
    bool takes_joints;
    bool stops_on_load; /* whether it follows `load_tolerance` */
    StandIns stand_ins;
    size_t device_vectors; /* the most work vectors of a solve on a device, by any route; 0 if it takes no
                              device */
    MethodSetting settings[MOST_METHOD_SETTINGS];
    /* It calls solve_count for each iteration, and ends with solve_verify on what it leaves in `impulse`. */
    void (*run)(Solve *solve);
};

/* The registry's methods in order; null past the last. */
const Method *method_at(size_t index);

/* Runs the solver's method, first on the problem's stand-in if it may. */
void solve_run_method(Solve *solve);

/* An iterate of a stand-in as the stated problem lays it out. */
const Vector *solve_stated_impulse(const Solve *solve, const Vector *impulse);

/* A zeroed vector that lasts for the solve. */
Vector *solve_vector(Solve *solve);

void solve_copy(const Solve *solve, Vector *to, const Vector *from);

void solve_count(Solve *solve, const Vector *impulse);

/* How many times too large the error is. At most 1 means converged; NaN means that nothing will help. */
double solve_excess_at(const Solve *solve, ErrorSums error, int64_t iterations);

/* The same, as if no single contact's error had a bound. */
double solve_overall_excess_at(const Solve *solve, ErrorSums error, int64_t iterations);

static inline double solve_excess(const Solve *solve, ErrorSums error) {
    return solve_excess_at(solve, error, solve->report.iterations);
}

/* Whether to iterate once more, at this error. */
bool solve_goes_on(const Solve *solve, ErrorSums error);

/* For methods whose error rises and falls: keeps the best iterate as the solve's `impulse`, with its squared
   error in `least`. Returns whether to go on. */
bool solve_keep_best(Solve *solve, const Vector *impulse, ErrorSums error, double *least);

/* Collective. Recomputes the velocities and the residual from `impulse`, into the report. */
ErrorSums solve_verify(Solve *solve, const Vector *impulse);

/* Makes `impulse` the result, and verifies it. */
void solve_finish(Solve *solve, const Vector *impulse);
