/* Projected Jacobi (Tasora and Anitescu 2011): x <- x + lambda (P(x - omega eta (N x + r)) - x), where eta is
   the number of a contact's rows over the trace of its block of N. */
#include "problem/shell.h"
#include "solver/method.h"
#include "solver/relaxation.h"

enum { OMEGA, LAMBDA };

#define USUAL_OMEGA 0.3
#define DIVERGING 9

static void run(Solve *solve) {
    Problem *problem = solve->problem;
    Shell shell;
    shell_open(&shell, problem);
    ShellVector impulse = shell_vector(&shell, solve->impulse),
                velocity = shell_vector(&shell, solve->report.velocity);
    double lambda = solve->solver->options[LAMBDA];
    Relaxation relaxation = relaxation_start(solve->solver->options[OMEGA], USUAL_OMEGA, DIVERGING);
    Vector *projected = lambda < 1 ? solve_vector(solve) : impulse.vector;

    /* The old impulses may lie outside the new cones. */
    problem_descend(problem, METRIC_TRACE, 0, impulse.vector, problem->offset, impulse.vector);
    for (;; solve_count(solve, impulse.vector)) {
        shell_velocities(&shell, impulse, velocity);
        ErrorSums error = problem_error(problem, impulse.vector, velocity.vector);
        if (!solve_goes_on(solve, error))
            break;
        relaxation_watch(&relaxation, error.squares);
        problem_descend(problem, METRIC_TRACE, relaxation.omega, impulse.vector, velocity.vector, projected);
        if (lambda < 1)
            problem->vectors->extrapolate(problem, impulse.vector, projected, -lambda, impulse.vector);
    }
    shell_close(&shell);
    solve_finish(solve, impulse.vector);
}

const Method jacobi_method = {
    .name = "jacobi",
    .laws = ALL_LAWS,
    .takes_joints = true,
    .stand_ins = STAND_INS_WITHOUT_JOINTS,
    .device_vectors = 7,
    .settings = {[OMEGA] = {"omega", USUAL_OMEGA, 0, 2, NULL}, [LAMBDA] = {"lambda", 1, 0, 1, NULL}},
    .run = run};
