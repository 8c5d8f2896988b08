/* The kernels that see contacts but no bodies. They replace BLAS, whose last bits depend on the split. */
#pragma once

#include "tiled/kernels/torques.h"

TEMPLATE void descend_span(Span span, const Cones *cones, FrictionLaw law, StepMetric metric, double step,
                           const Vector *impulse, const Vector *velocity, Vector *result) {
    const int rows = law_rows(law);
    FOR_LANES (block, lane, span) {
        Real normal = lanes_load(cones->mobility, block, lane),
             tangent = lanes_load(cones->tangent_mobility, block, lane);
        if (metric == METRIC_TRACE && rows > 1)
            normal = tangent = real_fma(real_of(2), tangent, normal) * real_of(1.0 / 3);
        Triple wish = rows_sub_scaled(rows_load(impulse, block, lane, rows), real_of(step) / normal,
                                      real_of(step) / tangent, rows_load(velocity, block, lane, rows));
        Real friction = lanes_load(cones->friction, block, lane), pressure = real_max(wish.at[0], real_of(0));
        Triple bounded = law == LAW_RELAXED ? project_on_cone(wish, friction, tangent / normal)
                                            : clamp_to_section(law, pressure, wish, friction);
        rows_store(result, block, lane, rows, unless_welded(bounded, friction, wish));
    }
}

/* The error e of the one residual. The cone is the same at any scale, so it is projected in speeds. */
TEMPLATE Triple contact_error(FrictionLaw law, Real friction, Real mobility, Triple impulse,
                              Triple velocity) {
    if (law == LAW_COULOMB)
        velocity.at[0] += friction * tangent_length(velocity);
    Triple speed = triple_scale(mobility, impulse), wish = triple_sub(speed, velocity);
    if (law == LAW_NONE)
        return (Triple){{real_min(speed.at[0], velocity.at[0]), real_of(0), real_of(0)}};
    if (law == LAW_COULOMB || law == LAW_RELAXED)
        return triple_sub(speed, project_on_cone(wish, friction, real_of(1)));
    if (law_has_fixed_bounds(law))
        friction *= mobility;
    return triple_sub(speed, clamp_to_section(law, real_max(wish.at[0], real_of(0)), wish, friction));
}

TEMPLATE ErrorTerms force_error_terms(const Cones *cones, FrictionLaw law, size_t block, size_t lane,
                                      const Vector *impulse, const Vector *velocity) {
    const int rows = law_rows(law);
    Real mobility = lanes_load(cones->mobility, block, lane);
    Real friction = lanes_load(cones->friction, block, lane);
    Triple own = rows_load(impulse, block, lane, rows), rate = rows_load(velocity, block, lane, rows),
           error = contact_error(law, friction, mobility, own, rate);
    Real load = own.at[0];
    if (cones->resisted.at) {
        error = unless_welded(error, friction, rate);
        load = load_of(own, friction);
    }
    return (ErrorTerms){rows_dot(error, error, rows), mobility * load};
}

TEMPLATE LaneErrors error_span(Span span, const Cones *cones, FrictionLaw law, const Vector *impulse,
                               const Vector *velocity) {
    LaneErrors errors = {0};
    FOR_LANES (block, lane, span)
        errors_add(&errors, lane, force_error_terms(cones, law, block, lane, impulse, velocity));
    if (law_rows(law) > 1 && cones->resisted.at)
        errors = torques_add_errors(errors, span, cones, impulse, velocity);
    return errors;
}

/* Of a trial step, or of a scaling. */
typedef struct LaneSlopes {
    LaneSums curvature, length, slope;
} LaneSlopes;

TEMPLATE TrialSums trial_total(LaneSlopes sums, const Cones *cones) {
    return (TrialSums){sums_energy(sums.curvature, cones), sums_energy(sums.length, cones),
                       sums_energy(sums.slope, cones)};
}

TEMPLATE ScalingSums scaling_total(LaneSlopes sums, const Cones *cones) {
    TrialSums total = trial_total(sums, cones);
    return (ScalingSums){total.slope, total.curvature, total.length};
}

TEMPLATE LaneSlopes measure_span(Span span, const Cones *cones, int rows, Trial trial) {
    LaneSums curvature = {0}, length = {0}, slope = {0};
    FOR_LANES (block, lane, span) {
        Triple point = rows_load(trial.trial, block, lane, rows);
        Triple gradient = rows_load(trial.base_velocity, block, lane, rows);
        Triple step = triple_sub(point, rows_load(trial.base, block, lane, rows));
        Triple bend = triple_sub(rows_load(trial.trial_velocity, block, lane, rows), gradient);
        Triple scaled = rows_scale(lanes_load(cones->mobility, block, lane),
                                   lanes_load(cones->tangent_mobility, block, lane), step);
        sums_add(&curvature, lane, rows_dot(step, bend, rows));
        sums_add(&length, lane, rows_dot(step, scaled, rows));
        sums_add(&slope, lane,
                 rows_dot(gradient, triple_sub(point, rows_load(trial.last, block, lane, rows)), rows));
    }
    return (LaneSlopes){curvature, length, slope};
}

TEMPLATE LaneSlopes scaling_span(Span span, const Cones *cones, bool has_slope, const Vector *impulse,
                                 const Vector *velocity, const Vector *offset) {
    const int rows = law_rows(cones->law);
    LaneSums slope = {0}, curvature = {0}, length = {0};
    FOR_LANES (block, lane, span) {
        Triple own = rows_load(impulse, block, lane, rows), rate = rows_load(velocity, block, lane, rows);
        sums_add(&curvature, lane,
                 rows_dot(own, triple_sub(rate, rows_load(offset, block, lane, rows)), rows));
        Real friction = lanes_load(cones->friction, block, lane);
        if (!has_slope) {
            sums_add(&slope, lane, real_if_negative(friction, rows_dot(own, rate, rows), real_of(0)));
            continue;
        }
        Real bound = real_of(NEARLY_SLIDING) * friction * own.at[0],
             sticks = real_if_negative(friction, real_of(1),
                                       real_if_negative(bound - tangent_length(own), real_of(0), real_of(1)));
        sums_add(&slope, lane, rows_dot(own, rows_scale(real_of(1), sticks, rate), rows));
        sums_add(&length, lane, lanes_load(cones->mobility, block, lane) * own.at[0] * own.at[0]);
    }
    return (LaneSlopes){curvature, length, slope};
}

static void comply(Span span, const Cones *cones, const Vector *impulse, Vector *velocity) {
    size_t rows = (size_t)law_rows(cones->law);
    FOR_LANES (block, lane, span)
        for (size_t row = 0; row < rows; row++)
            rows_store(velocity, block * rows + row, lane, 1,
                       triple_add_scaled(
                           rows_load(velocity, block * rows + row, lane, 1),
                           lanes_load(row == 0 ? cones->compliance : cones->tangent_compliance, block, lane),
                           rows_load(impulse, block * rows + row, lane, 1)));
}

static void extrapolate(size_t count, GLOBAL const void *x, GLOBAL const void *y, double factor,
                        GLOBAL void *result) {
    size_t i = 0;
#ifdef SLOT_KERNELS
    /* A tile's slots may begin in the middle of a line, and every register would then lie across two. */
    i = count > 0 && (uintptr_t)result % sizeof(Real) != 0 ? SLOT_NUMBERS : 0;
    SLOT_KERNELS.extrapolate(i, x, y, factor, result);
#endif
    for (; i + WIDTH <= count; i += WIDTH) {
        Real newer = lanes_load(x, 0, i);
        real_store((Stored *)result + i, real_fma(real_of(factor), newer - lanes_load(y, 0, i), newer));
    }
#ifdef SLOT_KERNELS
    SLOT_KERNELS.extrapolate(count - i, (const Number *)x + i, (const Number *)y + i, factor,
                             (Number *)result + i);
#endif
}

static void scale(size_t count, GLOBAL void *x, double factor) {
    for (size_t i = 0; i < count; i += WIDTH)
        real_store((Stored *)x + i, real_of(factor) * lanes_load(x, 0, i));
}

static void narrow(size_t count, GLOBAL const double *exact, double scale, GLOBAL float *single) {
    for (size_t i = 0; i < count; i++)
        single[i] = (float)(scale * exact[i]);
}

static void widen(size_t count, GLOBAL const float *single, double scale, GLOBAL double *exact) {
    for (size_t i = 0; i < count; i++)
        exact[i] = scale * (double)single[i];
}
