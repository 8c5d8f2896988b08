#include "solver/load_scaling.h"

#include "base/vec3.h"

/* The sweeps in between mend the balance of each grain, which a scaling upsets. */
enum { SWEEPS_BETWEEN_SCALINGS = 20 };

#define LARGEST_FACTOR 2

/* Of the curvature that the contacts would have each alone. Above the first, sweeps find the size of the
   loads within about 50 by themselves. Below the second the forces all but cancel, as on a grain that is
   pinched, and would be doubled without end. */
#define MOST_CURVATURE 4e-4
#define LEAST_CURVATURE 1e-7

/* The load on a cemented body grows by little in a step, and all that is not found of it is lost stiffness.
 */
#define MOST_WITH_WELDS 0.02

/* A bed that yields bears what its strength allows, and the sweeps undo any scaling. It is given up once they
   leave less than this share of one. */
#define LEAST_KEPT 0.25

LoadScaling load_scaling_start(const Solve *solve) {
    const Problem *problem = solve->problem;
    bool possible = solve->solver->settings.load_tolerance > 0 && !problem->has_joints &&
                    (problem->law == LAW_COULOMB || problem->law == LAW_NONE);
    return (LoadScaling){.due = possible ? SWEEPS_BETWEEN_SCALINGS : INT64_MAX};
}

static bool was_undone(const LoadScaling *self, double load) {
    return self->intended != 0 && (load - self->load) / self->intended < LEAST_KEPT;
}

static void scale(Problem *problem, Vector *impulse, Vector *earlier, double factor) {
    problem->vectors->scale(problem, impulse, factor);
    problem->vectors->scale(problem, earlier, factor);
    problem_start_sweeps(problem, impulse);
}

bool load_scaling_apply(LoadScaling *self, Solve *solve, int64_t sweeps, Vector *impulse, Vector *earlier) {
    if (sweeps < self->due)
        return false;
    Problem *problem = solve->problem;
    problem_multiply(problem, impulse, problem->offset, solve->report.velocity);
    ScalingSums sums = problem->vectors->scaling(problem, impulse, solve->report.velocity);
    double load = sqrt(sums.length), curvature = sums.curvature / sums.length,
           change = clamp(-sums.slope / sums.curvature, 1.0 / LARGEST_FACTOR - 1, LARGEST_FACTOR - 1);
    bool is_small = fabs(change) < solve->solver->settings.load_tolerance;
    if (was_undone(self, load) || !(curvature < (problem->has_welds ? MOST_WITH_WELDS : MOST_CURVATURE) &&
                                    curvature > LEAST_CURVATURE)) {
        *self = (LoadScaling){.due = 4 * sweeps};
    } else if (is_small) {
        *self = (LoadScaling){.due = sweeps + sweeps / 8 + SWEEPS_BETWEEN_SCALINGS};
    } else {
        *self = (LoadScaling){sweeps + SWEEPS_BETWEEN_SCALINGS, load, change * load};
        scale(problem, impulse, earlier, 1 + change);
    }
    return true;
}
