/* Kucera's method for separable convex constraints. Conjugate gradient steps minimise on the present face,
   expansion steps add to the active set, and proportioning steps release from it. It works in the metric of
   N's diagonal. */
#include "base/vec3.h"
#include "problem/face.h"
#include "solver/descent.h"

enum { PROPORTION, STEP, POWER_ITERATIONS };

typedef struct Kucera {
    Descent descent;
    Vector direction, bend; /* bend is N times the direction */
    double *free, *held, *free_gradient, *projected;
    double step;
} Kucera;

/* By the power method, from below. The method converges with steps of up to twice the inverse. */
static double estimate_norm(Kucera *self) {
    Descent *descent = &self->descent;
    const Problem *problem = descent->solve->problem;
    double *x = self->direction.at, sums[2] = {0, 1}, norm = 1;
    solve_copy(descent->solve, self->bend.at, problem->offset);
    for (int round = 0; round < descent->solve->solver->options[POWER_ITERATIONS]; round++) {
        for (size_t i = 0; i < problem_length(problem); i++)
            x[i] = self->bend.at[i] / (descent->diagonal[i] * norm);
        PETSC_MUST(MatMult(descent->shell.matrix, self->direction.vec, self->bend.vec));
        face_products(problem, (Product[]){{x, self->bend.at, NULL}, {x, x, descent->diagonal}}, 2, sums);
        norm = greater(sums[0] / sums[1], 1);
    }
    return norm;
}

/* Splits the gradient at the present point. Returns whether the free part dominates. */
static bool split_gradient(Kucera *self) {
    const Descent *descent = &self->descent;
    const Problem *problem = descent->solve->problem;
    const double *gradient = descent->velocity.at;
    face_free(problem, descent->impulse.at, self->free);
    problem_descend(problem, METRIC_DIAGONAL, self->step, descent->impulse.at, gradient, self->projected);
    for (size_t i = 0; i < problem_length(problem); i++) {
        self->held[i] = 1 - self->free[i];
        self->free_gradient[i] = self->free[i] * gradient[i] / descent->diagonal[i];
        self->projected[i] = descent->impulse.at[i] - self->projected[i];
    }
    double parts[2], proportion = descent->solve->solver->options[PROPORTION];
    face_products(
        problem,
        (Product[]){{self->projected, gradient, self->held}, {self->projected, gradient, self->free}}, 2,
        parts);
    return parts[0] <= proportion * proportion * parts[1];
}

/* The projected gradient step on the entries of `mask` alone. */
static void step_on(Kucera *self, const double *mask) {
    Descent *descent = &self->descent;
    const Problem *problem = descent->solve->problem;
    problem->kernels->times(problem_length(problem), mask, descent->velocity.at, self->projected);
    problem_descend(problem, METRIC_DIAGONAL, self->step, descent->impulse.at, self->projected,
                    descent->impulse.at);
    shell_velocities(&descent->shell, descent->impulse, descent->velocity);
}

/* Returns the curvature along the direction, or 0 if the step left the face and became an expansion. */
static double step_along_direction(Kucera *self) {
    Descent *descent = &self->descent;
    const Problem *problem = descent->solve->problem;
    const double *direction = self->direction.at;
    PETSC_MUST(MatMult(descent->shell.matrix, self->direction.vec, self->bend.vec));
    double sums[2];
    face_products(problem,
                  (Product[]){{direction, descent->velocity.at, NULL}, {direction, self->bend.at, NULL}}, 2,
                  sums);
    double best = sums[1] > 0 ? greater(sums[0], 0) / sums[1] : INFINITY;
    double longest = face_longest_step(problem, descent->impulse.at, direction), step = lesser(best, longest);
    for (size_t i = 0; i < problem_length(problem) && isfinite(step); i++) {
        descent->impulse.at[i] -= step * direction[i];
        descent->velocity.at[i] -= step * self->bend.at[i];
    }
    if (best < longest && best > 0)
        return sums[1];
    step_on(self, self->free);
    return 0;
}

static void conjugate(Kucera *self, double curvature) {
    const Problem *problem = self->descent.solve->problem;
    double overlap = 0;
    if (curvature > 0)
        face_products(problem, &(Product){self->free_gradient, self->bend.at, NULL}, 1, &overlap);
    double factor = curvature > 0 ? overlap / curvature : 0;
    for (size_t i = 0; i < problem_length(problem); i++)
        self->direction.at[i] = self->free_gradient[i] - factor * self->free[i] * self->direction.at[i];
}

static void run(Solve *solve) {
    Kucera self = {0};
    Descent *descent = &self.descent;
    descent_open(descent, solve, false);
    self.direction = descent_vector(descent);
    self.bend = descent_vector(descent);
    double **vectors[] = {&self.free, &self.held, &self.free_gradient, &self.projected};
    for (size_t i = 0; i < COUNT_OF(vectors); i++)
        *vectors[i] = solve_vector(solve);
    if (descent_goes_on(descent))
        self.step = solve->solver->options[STEP] / estimate_norm(&self);

    for (double curvature = 0; descent_goes_on(descent);) {
        if (split_gradient(&self)) {
            conjugate(&self, curvature);
            curvature = step_along_direction(&self);
        } else {
            step_on(&self, self.held);
            curvature = 0;
        }
        solve_count(solve, descent->impulse.at);
        descent->error = problem_error(solve->problem, descent->impulse.at, descent->velocity.at);
    }
    descent_close(descent);
}

const Method kucera_method = {.name = "kucera",
                              .laws = BOX_LAWS | LAW_BIT(LAW_CYLINDER),
                              .settings = {[PROPORTION] = {"proportion", 1, 0, 1e6, NULL},
                                           [STEP] = {"step", 1, 0, 2, NULL},
                                           [POWER_ITERATIONS] = {"power_iterations", 10, 0, 1000, NULL}},
                              .run = run};
