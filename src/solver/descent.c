#include "solver/descent.h"

#include "problem/face.h"

/* Armijo's share of the first-order decrease. */
#define SUFFICIENT_DECREASE 0.01

/* A projection on a disc rounds the objective by about this share. Below that, the error has to judge a step.
 */
#define ROUNDING 1e-15

Vector descent_vector(Descent *descent) {
    return shell_vector(&descent->shell, solve_vector(descent->solve));
}

static void refresh(Descent *descent) {
    shell_velocities(&descent->shell, descent->impulse, descent->velocity);
    descent->error = problem_error(descent->solve->problem, descent->impulse.at, descent->velocity.at);
}

void descent_open(Descent *descent, Solve *solve, bool counts_products) {
    *descent = (Descent){.solve = solve, .diagonal = solve_vector(solve), .counts_products = counts_products};
    shell_open(&descent->shell, solve->problem);
    Vector *vectors[] = {&descent->impulse, &descent->velocity, &descent->trial, &descent->trial_velocity};
    for (size_t i = 0; i < COUNT_OF(vectors); i++)
        *vectors[i] = descent_vector(descent);
    face_diagonal(solve->problem, descent->diagonal);
    problem_descend(solve->problem, METRIC_DIAGONAL, 0, solve->impulse, solve->problem->offset,
                    descent->impulse.at);
    refresh(descent);
    face_products(solve->problem, &(Product){descent->impulse.at, solve->problem->offset, NULL}, 1,
                  &descent->objective_size);
    descent->objective_size = fabs(descent->objective_size);
}

void descent_close(Descent *descent) {
    shell_close(&descent->shell);
    solve_finish(descent->solve, descent->impulse.at);
}

static void swap_vectors(Vector *a, Vector *b) {
    Vector kept = *a;
    *a = *b;
    *b = kept;
}

/* The change of the objective comes from the step, because a difference of objectives cancels. */
static double try_step(Descent *descent, const double *direction, double step) {
    const Problem *problem = descent->solve->problem;
    problem_descend(problem, METRIC_DIAGONAL, step, descent->impulse.at, direction, descent->trial.at);
    shell_velocities(&descent->shell, descent->trial, descent->trial_velocity);
    ErrorSums error;
    Trial trial = {descent->impulse.at, descent->velocity.at, descent->trial.at, descent->trial_velocity.at,
                   descent->impulse.at};
    TrialSums sums = problem_measure(problem, trial, &error);
    double change = sums.slope + sums.curvature / 2;
    bool falls = sums.slope <= 0 && change <= SUFFICIENT_DECREASE * sums.slope;
    if (fabs(change) < ROUNDING * descent->objective_size && error.squares < descent->error.squares)
        falls = true;
    if (!falls)
        return NAN;
    descent->objective_size += fabs(change);
    swap_vectors(&descent->impulse, &descent->trial);
    swap_vectors(&descent->velocity, &descent->trial_velocity);
    descent->error = error;
    return fabs(change);
}

double descent_search(Descent *descent, const double *direction, double *step, int tries) {
    for (; tries > 0 && descent_goes_on(descent); tries--) {
        double decrease = try_step(descent, direction, *step);
        if (descent->counts_products)
            solve_count(descent->solve, descent->impulse.at);
        if (!isnan(decrease))
            return decrease;
        *step /= 2;
    }
    return 0;
}

void descent_smooth(Descent *descent, int sweeps) {
    Problem *problem = descent->solve->problem;
    if (sweeps == 0)
        return;
    problem_start_sweeps(problem, descent->impulse.at);
    for (int i = 0; i < sweeps; i++)
        problem_sweep(problem, sweep_in_place(descent->impulse.at));
    refresh(descent);
}
