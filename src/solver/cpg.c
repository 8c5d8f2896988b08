/* Conjugate projected gradients, in the metric of N's diagonal. The gradient and the last direction are both
   projected on the tangent cone, and then made conjugate.

   The usual form steps, projects, and then needs a second product for the gradient. This one projects a step
   of the expected length first, and minimises exactly along that. While no bound is met the two are the
   same; this one always takes one product, and never raises the objective. */
#include "base/vec3.h"
#include "problem/face.h"
#include "solver/descent.h"

typedef struct Cpg {
    Descent descent;
    Vector move, bend; /* the last projected step, and N times it */
    double *low, *high, *steepest;
    double curvature; /* along the last move; 0 to start afresh */
    double step;      /* expected */
} Cpg;

static double on_tangent_cone(const Cpg *cpg, size_t i, double way) {
    double x = cpg->descent.impulse.at[i];
    return (way < 0 && x <= cpg->low[i]) || (way > 0 && x >= cpg->high[i]) ? 0 : way;
}

static void choose_move(Cpg *cpg) {
    const Descent *descent = &cpg->descent;
    const Problem *problem = descent->solve->problem;
    size_t length = problem_length(problem);
    for (size_t i = 0; i < length; i++)
        cpg->steepest[i] = on_tangent_cone(cpg, i, -descent->velocity.at[i] / descent->diagonal[i]);
    double overlap = 0;
    face_products(problem, &(Product){cpg->steepest, cpg->bend.at, NULL}, 1, &overlap);
    double factor = cpg->curvature > 0 ? greater(-overlap / cpg->curvature, 0) : 0;
    for (size_t i = 0; i < length; i++) {
        double x = descent->impulse.at[i],
               way = cpg->steepest[i] + factor * on_tangent_cone(cpg, i, cpg->move.at[i]);
        cpg->move.at[i] = clamp(x + cpg->step * way, cpg->low[i], cpg->high[i]) - x;
    }
}

static void take_move(Cpg *cpg) {
    Descent *descent = &cpg->descent;
    const Problem *problem = descent->solve->problem;
    size_t length = problem_length(problem);
    PETSC_MUST(MatMult(descent->shell.matrix, cpg->move.vec, cpg->bend.vec));
    double sums[2];
    face_products(problem,
                  (Product[]){{cpg->move.at, descent->velocity.at, NULL}, {cpg->move.at, cpg->bend.at, NULL}},
                  2, sums);
    for (size_t i = 0; i < length; i++)
        cpg->steepest[i] = -cpg->move.at[i];
    /* Without curvature the objective falls for ever, and the problem has no solution. */
    double best = sums[0] >= 0 ? 0 : sums[1] > 0 ? -sums[0] / sums[1] : 1;
    double share = lesser(best, face_longest_step(problem, descent->impulse.at, cpg->steepest));
    for (size_t i = 0; i < length; i++) {
        descent->impulse.at[i] =
            clamp(descent->impulse.at[i] + share * cpg->move.at[i], cpg->low[i], cpg->high[i]);
        descent->velocity.at[i] += share * cpg->bend.at[i];
    }
    cpg->curvature = best > 0 ? sums[1] : 0;
    cpg->step = best > 0 ? cpg->step * best : 1;
}

static void run(Solve *solve) {
    Cpg cpg = {.step = 1, .low = solve_vector(solve)};
    Descent *descent = &cpg.descent;
    descent_open(descent, solve, false);
    cpg.move = descent_vector(descent);
    cpg.bend = descent_vector(descent);
    cpg.high = solve_vector(solve);
    cpg.steepest = solve_vector(solve);
    face_box(solve->problem, cpg.low, cpg.high);
    while (descent_goes_on(descent)) {
        choose_move(&cpg);
        take_move(&cpg);
        solve_count(solve, descent->impulse.at);
        descent->error = problem_error(solve->problem, descent->impulse.at, descent->velocity.at);
    }
    descent_close(descent);
}

const Method cpg_method = {.name = "cpg", .laws = BOX_LAWS, .run = run};
