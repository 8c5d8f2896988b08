#include "problem/problem.h"

#include <assert.h>

void workspace_free(Workspace *workspace) {
    for (size_t i = 0; workspace->release && i < MOST_WORK_VECTORS; i++)
        workspace->release(workspace->vectors[i]);
    *workspace = (Workspace){0};
}

double *problem_entries(const Problem *problem, Vector *vector) {
    assert(problem_has_entries(problem));
    (void)problem;
    return (double *)vector;
}

void problem_multiply(Problem *problem, const Vector *x, const Vector *add, Vector *result) {
    problem->operations->multiply(problem, x, add, result);
    problem->sweeps += 1;
}

void problem_start_sweeps(Problem *problem, const Vector *impulse) {
    problem->operations->start_from(problem, impulse);
    problem->sweeps += 0.5;
}

void problem_recall_earlier(Problem *problem, Sweep coming) {
    if (problem->operations->recall)
        problem->operations->recall(problem, coming);
    problem->sweeps += 0.5;
}

SweepSums problem_sweep(Problem *problem, Sweep sweep) {
    SweepSums sums = problem->operations->sweep(problem, sweep);
    problem->sweeps += 1;
    if (sweep.sums == SUMS_LATE)
        problem->late = sums;
    return sums;
}

SweepSums problem_late_sums(const Problem *problem) {
    return problem->operations->late_sums ? problem->operations->late_sums(problem) : problem->late;
}

void problem_descend(const Problem *problem, StepMetric metric, double step, const Vector *impulse,
                     const Vector *velocity, Vector *result) {
    problem->vectors->descend(problem, metric, step, impulse, velocity, result);
}

ErrorSums problem_error(const Problem *problem, const Vector *impulse, const Vector *velocity) {
    return problem->vectors->error(problem, impulse, velocity);
}

double problem_dot(const Problem *problem, const Vector *x, const Vector *y) {
    double sum = 0;
    problem->vectors->products(problem, &(Product){x, y, NULL}, 1, &sum);
    return sum;
}
