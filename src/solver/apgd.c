/* Accelerated projected gradient descent (Mazhar et al. 2015), with backtracking and restarts. It works in
   the metric of N's diagonal, so that mixed masses do not set the step, and so that the first guess at the
   Lipschitz constant can be 1. N is linear, so the gradient is extrapolated with the impulses: one product an
   iteration. */
#include "base/vec3.h"
#include "problem/shell.h"
#include "solver/method.h"

enum { LIPSCHITZ_DECAY };

/* Once the iterates stand still, nothing else would keep the constant from decaying to zero. */
#define LEAST_LIPSCHITZ 1e-3

typedef struct Point {
    ShellVector impulse, velocity;
} Point;

typedef struct Apgd {
    Solve *solve;
    Shell shell;
    Point last, next, ahead; /* `ahead` is the extrapolated point, y */
    double lipschitz;
} Apgd;

static Point new_point(Apgd *apgd) {
    ShellVector impulse = shell_vector(&apgd->shell, solve_vector(apgd->solve));
    return (Point){impulse, shell_vector(&apgd->shell, solve_vector(apgd->solve))};
}

/* The test compares curvatures. Comparing objectives is the same, but cancels near the solution. */
static TrialSums step_with_backtracking(Apgd *apgd, ErrorSums *error) {
    Problem *problem = apgd->solve->problem;
    Trial trial = {apgd->ahead.impulse.vector, apgd->ahead.velocity.vector, apgd->next.impulse.vector,
                   apgd->next.velocity.vector, apgd->last.impulse.vector};
    for (;;) {
        problem_descend(problem, METRIC_DIAGONAL, 1 / apgd->lipschitz, trial.base, trial.base_velocity,
                        apgd->next.impulse.vector);
        shell_velocities(&apgd->shell, apgd->next.impulse, apgd->next.velocity);
        TrialSums sums = problem->vectors->measure(problem, trial, error);
        /* No curvature exceeds the trace; beyond that there is only rounding. */
        if (!(sums.curvature > apgd->lipschitz * sums.length) ||
            apgd->lipschitz > 3 * (double)problem->contacts)
            return sums;
        apgd->lipschitz *= 2;
    }
}

/* Advances Nesterov's theta, which is 1 at a start or a restart, and returns the factor for the next step. */
static double momentum_advance(double *theta) {
    double now = *theta;
    *theta = now * (sqrt(now * now + 4) - now) / 2;
    return now * (1 - now) / (now * now + *theta);
}

static void look_ahead(Apgd *apgd, double factor) {
    const Problem *problem = apgd->solve->problem;
    Point next = apgd->next, last = apgd->last;
    problem->vectors->extrapolate(problem, next.impulse.vector, last.impulse.vector, factor,
                                  apgd->ahead.impulse.vector);
    problem->vectors->extrapolate(problem, next.velocity.vector, last.velocity.vector, factor,
                                  apgd->ahead.velocity.vector);
    apgd->last = next;
    apgd->next = last;
}

static void run(Solve *solve) {
    Apgd apgd = {.solve = solve, .lipschitz = 1};
    shell_open(&apgd.shell, solve->problem);
    apgd.last = new_point(&apgd);
    apgd.next = new_point(&apgd);
    apgd.ahead = new_point(&apgd);
    solve_copy(solve, apgd.next.impulse.vector, solve->impulse);
    shell_velocities(&apgd.shell, apgd.next.impulse, apgd.next.velocity);
    look_ahead(&apgd, 0);

    double theta = 1, least = INFINITY;
    for (bool goes_on = true; goes_on;) {
        ErrorSums error;
        bool uphill = step_with_backtracking(&apgd, &error).slope > 0;
        solve_count(solve, apgd.next.impulse.vector);
        goes_on = solve_keep_best(solve, apgd.next.impulse.vector, error, &least);
        if (uphill)
            theta = 1;
        look_ahead(&apgd, uphill ? 0 : momentum_advance(&theta));
        apgd.lipschitz = greater(apgd.lipschitz * solve->solver->options[LIPSCHITZ_DECAY], LEAST_LIPSCHITZ);
    }
    shell_close(&apgd.shell);
    solve_finish(solve, solve->impulse);
}

const Method apgd_method = {.name = "apgd",
                            .laws = CONVEX_LAWS,
                            .takes_joints = true,
                            .stand_ins = STAND_INS_WITHOUT_JOINTS,
                            .device_vectors = 12,
                            .settings = {[LIPSCHITZ_DECAY] = {"lipschitz_decay", 0.9, 0, 1, NULL}},
                            .run = run};
