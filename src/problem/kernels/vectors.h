/* The kernels that see contacts but no bodies. They stand in for BLAS, whose last bits depend on the split.
 */
#pragma once

#include "problem/kernels/sections.h"

TEMPLATE void descend_span(Span span, const Cones *cones, FrictionLaw law, StepMetric metric, double step,
                           const double *impulse, const double *velocity, double *result) {
    const int rows = law_rows(law);
    FOR_LANES (block, lane, span) {
        size_t at = block * LANES + lane;
        Real normal = real_load(cones->mobility + at), tangent = real_load(cones->tangent_mobility + at);
        if (metric == METRIC_TRACE && rows > 1)
            normal = tangent = (normal + 2.0 * tangent) * (1.0 / 3);
        Triple wish =
            triple_sub(rows_load(impulse, block, lane, rows),
                       rows_scale(step / normal, step / tangent, rows_load(velocity, block, lane, rows)));
        Real friction = real_load(cones->friction + at), pressure = real_max(wish.at[0], real_all(0));
        rows_store(result, block, lane, rows,
                   law == LAW_RELAXED ? project_on_cone(wish, friction, tangent / normal)
                                      : clamp_to_section(law, pressure, wish, friction));
    }
}

/* The error e of the one residual. The cone is the same at any scale, so it is projected in speeds. */
TEMPLATE Triple contact_error(FrictionLaw law, Real friction, Real mobility, Triple impulse,
                              Triple velocity) {
    if (law == LAW_COULOMB)
        velocity.at[0] += friction * tangent_length(velocity);
    Triple speed = triple_scale(mobility, impulse), wish = triple_sub(speed, velocity);
    if (law == LAW_NONE)
        return (Triple){{real_min(speed.at[0], velocity.at[0]), real_all(0), real_all(0)}};
    if (law == LAW_COULOMB || law == LAW_RELAXED)
        return triple_sub(speed, project_on_cone(wish, friction, real_all(1)));
    if (law_has_fixed_bounds(law))
        friction *= mobility;
    return triple_sub(speed, clamp_to_section(law, real_max(wish.at[0], real_all(0)), wish, friction));
}

TEMPLATE ErrorSums error_span(Span span, const Cones *cones, FrictionLaw law, const double *impulse,
                              const double *velocity) {
    const int rows = law_rows(law);
    LaneSums squares = {0}, largest = {0};
    FOR_LANES (block, lane, span) {
        size_t at = block * LANES + lane;
        Triple error =
            contact_error(law, real_load(cones->friction + at), real_load(cones->mobility + at),
                          rows_load(impulse, block, lane, rows), rows_load(velocity, block, lane, rows));
        sums_add(&squares, lane, rows_dot(error, error, rows));
        sums_raise(&largest, lane, rows_dot(error, error, rows));
    }
    return (ErrorSums){sums_total(squares), sums_largest(largest, 0)};
}

TEMPLATE TrialSums measure_span(Span span, const Cones *cones, int rows, Trial trial) {
    LaneSums curvature = {0}, length = {0}, slope = {0};
    FOR_LANES (block, lane, span) {
        size_t at = block * LANES + lane;
        Triple point = rows_load(trial.trial, block, lane, rows);
        Triple gradient = rows_load(trial.base_velocity, block, lane, rows);
        Triple step = triple_sub(point, rows_load(trial.base, block, lane, rows));
        Triple bend = triple_sub(rows_load(trial.trial_velocity, block, lane, rows), gradient);
        Triple scaled =
            rows_scale(real_load(cones->mobility + at), real_load(cones->tangent_mobility + at), step);
        sums_add(&curvature, lane, rows_dot(step, bend, rows));
        sums_add(&length, lane, rows_dot(step, scaled, rows));
        sums_add(&slope, lane,
                 rows_dot(gradient, triple_sub(point, rows_load(trial.last, block, lane, rows)), rows));
    }
    return (TrialSums){sums_total(curvature), sums_total(length), sums_total(slope)};
}

static void extrapolate(size_t count, const double *x, const double *y, double factor, double *result) {
    for (size_t i = 0; i < count; i += WIDTH)
        real_store(result + i, real_load(x + i) + factor * (real_load(x + i) - real_load(y + i)));
}

static void times(size_t count, const double *x, const double *y, double *result) {
    for (size_t i = 0; i < count; i += WIDTH)
        real_store(result + i, real_load(x + i) * real_load(y + i));
}
