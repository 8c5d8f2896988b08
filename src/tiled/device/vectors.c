#include "tiled/device/vectors.h"

#include <assert.h>

#include "tiled/device/launch.h"

static Job job_on(const Problem *problem, const Vector *first, const Vector *second, const Vector *third,
                  double factor) {
    Job job = job_of(problem);
    job.vectors[0] = place_of(first);
    job.vectors[1] = place_of(second);
    job.vectors[2] = place_of(third);
    job.factor = factor;
    return job;
}

static void launch_lanes(const Problem *problem, const char *kernel, int variant, Job job) {
    launch_items(problem, kernel, variant, &job, backend_of(problem)->most.blocks * LANES);
}

static Vector *zeroed(const Problem *problem, Workspace *workspace, size_t which) {
    (void)workspace;
    Backend *backend = backend_of(problem);
    assert(backend->work[which]);
    launch_copy(problem, backend->work[which], 0, backend->total.vector_bytes);
    return vector_at(&backend->work[which]);
}

static void copy(const Problem *problem, Vector *to, const Vector *from) {
    launch_copy(problem, place_of(to), place_of(from), backend_of(problem)->total.vector_bytes);
}

static void extrapolate(const Problem *problem, const Vector *x, const Vector *y, double factor,
                        Vector *result) {
    launch_lanes(problem, "extrapolate_lanes", FOR_PRECISION, job_on(problem, x, y, result, factor));
}

static void scale(const Problem *problem, Vector *x, double factor) {
    launch_lanes(problem, "scale_lanes", FOR_PRECISION, job_on(problem, x, NULL, NULL, factor));
}

static void descend(const Problem *problem, StepMetric metric, double step, const Vector *impulse,
                    const Vector *velocity, Vector *result) {
    Job job = job_on(problem, impulse, velocity, result, step);
    job.kind = metric;
    launch_lanes(problem, "descend_lanes", FOR_LAW, job);
}

static const Tally *sum_spans(const Problem *problem, Job job, SpanSum kind, size_t terms) {
    const Backend *backend = backend_of(problem);
    job.kind = kind;
    job.term_count = terms;
    job.count = backend->total.spans;
    launch_groups(problem, "sum_spans", FOR_LAW, &job, backend->most.spans);
    return launch_tallies(problem, &job, 0);
}

static ErrorSums total_error(const Problem *problem, const Vector *impulse, const Vector *velocity) {
    return tallied_error(
        sum_spans(problem, job_on(problem, impulse, velocity, NULL, 0), SUM_ERROR, ERROR_TERMS));
}

static TrialSums measure(const Problem *problem, Trial trial, ErrorSums *error) {
    Job job = job_on(problem, trial.trial, trial.trial_velocity, trial.base, 0);
    job.vectors[3] = place_of(trial.base_velocity);
    job.vectors[4] = place_of(trial.last);
    const Tally *tallies = sum_spans(problem, job, SUM_TRIAL, TRIAL_TERMS);
    *error = tallied_error(tallies);
    return tallied_trial(tallies);
}

static ScalingSums scaling(const Problem *problem, const Vector *impulse, const Vector *velocity) {
    return tallied_scaling(
        sum_spans(problem, job_on(problem, impulse, velocity, NULL, 0), SUM_SCALING, SCALING_TERMS));
}

static void freeze_bounds(const Problem *problem, const Vector *impulse, Vector *bounds) {
    launch_lanes(problem, "freeze_bounds", FOR_ANY, job_on(problem, impulse, bounds, NULL, 0));
}

static void add_slip(const Problem *problem, const Vector *velocity, Vector *offset) {
    launch_lanes(problem, "add_slip", FOR_ANY, job_on(problem, velocity, offset, NULL, 0));
}

const VectorOperations device_vectors = {.zeroed = zeroed,
                                         .copy = copy,
                                         .extrapolate = extrapolate,
                                         .descend = descend,
                                         .error = total_error,
                                         .measure = measure,
                                         .scaling = scaling,
                                         .scale = scale,
                                         .freeze_bounds = freeze_bounds,
                                         .add_slip = add_slip};
