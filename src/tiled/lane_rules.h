/* What is done to vectors lane by lane, and always in double precision. */
#pragma once

#include "tiled/sums.h"

static inline void lane_freeze_bound(size_t lane, GLOBAL const double *friction, GLOBAL const double *impulse,
                                     GLOBAL double *bounds) {
    bounds[lane] =
        friction[lane] < 0 ? friction[lane] : friction[lane] * greater(impulse[vector_index(lane, 3)], 0);
}

static inline void lane_add_slip(size_t lane, GLOBAL const double *friction, GLOBAL const double *velocity,
                                 GLOBAL double *offset) {
    size_t at = vector_index(lane, 3);
    double first = velocity[at + LANES], second = velocity[at + LANES + LANES];
    offset[at] += greater(friction[lane], 0) * sqrt(first * first + second * second);
}

/* The rest are for the lanes of joints. This is such a lane's index in the arrays of Bounded. */
static inline size_t bounded_index(const Cones *cones, size_t lane) {
    return lane - cones->bounded.blocks.first * LANES;
}

static inline double bounded_mobility(const Cones *cones, size_t lane) {
    return ((GLOBAL const double *)cones->mobility)[lane];
}

static inline void bounded_comply(const Cones *cones, size_t lane, GLOBAL const double *impulse,
                                  GLOBAL double *velocity) {
    size_t at = vector_index(lane, law_rows(cones->law));
    velocity[at] += cones->bounded.compliance[bounded_index(cones, lane)] * impulse[at];
}

static inline void bounded_descend(const Cones *cones, size_t lane, double step, GLOBAL const double *impulse,
                                   GLOBAL const double *velocity, GLOBAL double *result) {
    int rows = law_rows(cones->law);
    size_t at = vector_index(lane, rows), bound = bounded_index(cones, lane);
    result[at] = clamp(impulse[at] - step * velocity[at] / bounded_mobility(cones, lane),
                       cones->bounded.low[bound], cones->bounded.high[bound]);
    for (size_t row = 1; row < (size_t)rows; row++)
        result[at + row * LANES] = 0;
}

static inline ErrorSums bounded_error(Span span, const Cones *cones, GLOBAL const double *impulse,
                                      GLOBAL const double *velocity) {
    ErrorSums sums = {0};
    for (size_t lane = span.first * LANES; lane < span.end * LANES; lane++) {
        size_t at = vector_index(lane, law_rows(cones->law)), bound = bounded_index(cones, lane);
        double mobility = bounded_mobility(cones, lane);
        /* The same as the step to the projection, but a large impulse does not round it away. */
        double error = clamp(velocity[at], mobility * (impulse[at] - cones->bounded.high[bound]),
                             mobility * (impulse[at] - cones->bounded.low[bound]));
        sums = error_sums_add(
            sums, error_sums_of(isnan(velocity[at]) ? NAN : error * error, mobility * impulse[at]));
    }
    return sums;
}
