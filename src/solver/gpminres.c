/* Gradient projection with MINRES, for frictionless contact. Projected gradient steps find the contacts that
   carry load; PETSc's MINRES then minimises over those alone; and a projected search takes as much of its
   answer as lowers the objective. Each product with N is one iteration. */
#include <petscksp.h>

#include "base/vec3.h"
#include "problem/shell.h"
#include "solver/method.h"

enum { INNER_TOLERANCE, INNER_ITERATIONS, PROJECTION_PROGRESS };
enum { MOST_HALVINGS = 30, MOST_PROJECTIONS = 20 };

/* Armijo's share of the first-order decrease. */
#define SUFFICIENT_DECREASE 0.01

typedef struct Gpminres {
    Solve *solve;
    Shell shell;
    Vector impulse, velocity, trial, trial_velocity;
    Vector scale; /* 1 / sqrt(N_ii) on the free contacts, and 0 on the rest */
    Vector scaled, right_side, direction;
    ErrorSums error;
    double gradient_step;
    KSP krylov;
} Gpminres;

/* The reduced operator S N S. Masking instead of compacting keeps the vectorised product. */
static PetscErrorCode multiply_reduced(Mat matrix, Vec x, Vec result) {
    Gpminres *self = NULL;
    PetscCall(MatShellGetContext(matrix, &self));
    const Problem *problem = self->solve->problem;
    const double *in = NULL;
    double *out = NULL;
    PetscCall(VecGetArrayRead(x, &in));
    problem->kernels->times(problem_length(problem), self->scale.at, in, self->scaled.at);
    PetscCall(VecRestoreArrayRead(x, &in));
    PetscCall(MatMult(self->shell.matrix, self->scaled.vec, result));
    PetscCall(VecGetArray(result, &out));
    problem->kernels->times(problem_length(problem), self->scale.at, out, out);
    PetscCall(VecRestoreArray(result, &out));
    self->solve->report.iterations++;
    return 0;
}

static void swap_vectors(Vector *a, Vector *b) {
    Vector kept = *a;
    *a = *b;
    *b = kept;
}

/* Halves `step` until the projected step against `direction` lowers the objective enough, and takes it.
   Returns the decrease, or 0. */
static double search(Gpminres *self, const double *direction, double *step) {
    Solve *solve = self->solve;
    for (int i = 0; i < MOST_HALVINGS && solve_goes_on(solve, self->error); i++) {
        problem_descend(solve->problem, METRIC_DIAGONAL, *step, self->impulse.at, direction, self->trial.at);
        shell_velocities(&self->shell, self->trial, self->trial_velocity);
        solve->report.iterations++;
        ErrorSums error;
        Trial trial = {self->impulse.at, self->velocity.at, self->trial.at, self->trial_velocity.at,
                       self->impulse.at};
        TrialSums sums = problem_measure(solve->problem, trial, &error);
        double change = sums.slope + sums.curvature / 2;
        if (sums.slope <= 0 && change <= SUFFICIENT_DECREASE * sums.slope) {
            swap_vectors(&self->impulse, &self->trial);
            swap_vectors(&self->velocity, &self->trial_velocity);
            self->error = error;
            return -change;
        }
        *step /= 2;
    }
    return 0;
}

/* Gradient steps, for as long as each gains a fair share of what the best of them did. */
static void project_gradient(Gpminres *self) {
    double best = 0;
    self->gradient_step = lesser(2 * self->gradient_step, 1);
    for (int i = 0; i < MOST_PROJECTIONS; i++) {
        double decrease = search(self, self->velocity.at, &self->gradient_step);
        if (decrease <= self->solve->solver->options[PROJECTION_PROGRESS] * best)
            return;
        best = greater(best, decrease);
    }
}

/* With redundant contacts the reduced system is singular and may be inconsistent. MINRES then reports
   nonsense, so its verdict is ignored: the search judges its answer. */
static void minimise_on_face(Gpminres *self) {
    Solve *solve = self->solve;
    const double *mobility = solve->problem->cones.mobility, *options = solve->solver->options;
    size_t length = problem_length(solve->problem);
    double left = (double)(solve->solver->settings.max_iterations - solve->report.iterations - 1);
    if (left < 1 || !solve_goes_on(solve, self->error))
        return;
    double *right_side = NULL;
    PETSC_MUST(VecGetArray(self->right_side.vec, &right_side));
    for (size_t i = 0; i < length; i++) {
        self->scale.at[i] = self->impulse.at[i] > 0 ? 1 / sqrt(mobility[i]) : 0;
        right_side[i] = self->scale.at[i] * self->velocity.at[i];
    }
    PETSC_MUST(VecRestoreArray(self->right_side.vec, &right_side));
    PETSC_MUST(KSPSetTolerances(self->krylov, options[INNER_TOLERANCE], 0, PETSC_DEFAULT,
                                (PetscInt)ceil(lesser(options[INNER_ITERATIONS], left))));
    PETSC_MUST(KSPSolve(self->krylov, self->right_side.vec, self->direction.vec));
    for (size_t i = 0; i < length; i++) {
        double change = self->direction.at[i] * self->scale.at[i];
        self->direction.at[i] = isfinite(change) ? change * mobility[i] : 0;
    }
    double step = 1;
    search(self, self->direction.at, &step);
}

static void create_krylov(Gpminres *self) {
    Mat reduced = shell_like(&self->shell, self, multiply_reduced);
    PC preconditioner = NULL;
    PETSC_MUST(KSPCreate(self->solve->problem->team->comm, &self->krylov));
    PETSC_MUST(KSPSetOperators(self->krylov, reduced, reduced));
    PETSC_MUST(KSPSetType(self->krylov, KSPMINRES));
    PETSC_MUST(KSPGetPC(self->krylov, &preconditioner));
    PETSC_MUST(PCSetType(preconditioner, PCNONE));
    PETSC_MUST(KSPSetFromOptions(self->krylov));
    PETSC_MUST(MatDestroy(&reduced));
}

static void run(Solve *solve) {
    Gpminres self = {.solve = solve, .gradient_step = 0.5};
    shell_open(&self.shell, solve->problem);
    Vector *vectors[] = {&self.impulse, &self.velocity, &self.trial,      &self.trial_velocity,
                         &self.scale,   &self.scaled,   &self.right_side, &self.direction};
    for (size_t i = 0; i < COUNT_OF(vectors); i++)
        *vectors[i] = shell_vector(&self.shell, solve_vector(solve));
    create_krylov(&self);

    problem_descend(solve->problem, METRIC_DIAGONAL, 0, solve->impulse, solve->problem->offset,
                    self.impulse.at);
    shell_velocities(&self.shell, self.impulse, self.velocity);
    self.error = problem_error(solve->problem, self.impulse.at, self.velocity.at);
    while (solve_goes_on(solve, self.error)) {
        project_gradient(&self);
        minimise_on_face(&self);
    }
    PETSC_MUST(KSPDestroy(&self.krylov));
    shell_close(&self.shell);
    solve_finish(solve, self.impulse.at);
}

const Method gpminres_method = {.name = "gpminres",
                                .laws = LAW_BIT(LAW_NONE),
                                .settings = {[INNER_TOLERANCE] = {"inner_tolerance", 0.1, 0, 0.99},
                                             [INNER_ITERATIONS] = {"inner_iterations", 50, 0, 1e6},
                                             [PROJECTION_PROGRESS] = {"projection_progress", 0.25, 0, 1}},
                                .run = run};
