/* Sums are formed over each span of blocks. Those become terms, which tallies add exactly, whatever the
 * ranks. */
#pragma once

#include "base/tally_digits.h"
#include "tiled/blocks.h"

/* Of one row or contact. */
static inline ErrorSums error_sums_of(double square, double load) {
    return (ErrorSums){square, square, load * load, 0};
}

/* Within a tile. */
static inline ErrorSums error_sums_add(ErrorSums a, ErrorSums b) {
    return (ErrorSums){a.squares + b.squares, greater(b.largest, a.largest), a.loads + b.loads, 0};
}

static inline void sweep_sums_add(SweepSums *sums, SweepSums more) {
    *sums = (SweepSums){error_sums_add(sums->correction, more.correction), sums->change + more.change,
                        sums->uphill + more.uphill, sums->idle + more.idle};
}

/* The terms of a sweep and of a trial step each follow those of an error. */
enum { TERM_SQUARES, TERM_LARGEST, TERM_LOADS, TERM_RELATIVE, ERROR_TERMS };
enum { TERM_CHANGE = ERROR_TERMS, TERM_UPHILL, TERM_IDLE, SWEEP_TERMS };
enum { TERM_CURVATURE = ERROR_TERMS, TERM_LENGTH, TERM_SLOPE, TRIAL_TERMS };
enum { SCALING_SLOPE, SCALING_CURVATURE, SCALING_LENGTH, SCALING_TERMS };

/* Each tile's errors are set against its own loads, so that a blow in one place excuses none elsewhere. */
static inline void error_terms(double terms[ERROR_TERMS], double least_load, Span span, ErrorSums error) {
    double lanes = (double)((span.end - span.first) * LANES),
           scale = error.loads + error.squares + lanes * least_load * least_load;
    terms[TERM_SQUARES] = error.squares;
    terms[TERM_LARGEST] = error.largest;
    terms[TERM_LOADS] = least_load > 0 ? error.loads : 0;
    terms[TERM_RELATIVE] = least_load > 0 && error.squares > 0 ? lanes * error.squares / scale : 0;
}

static inline void sweep_terms(double terms[SWEEP_TERMS], double least_load, Span span, SweepSums sums) {
    /* A tile of joints alone weighs as one block. */
    span.end += span.end == span.first;
    error_terms(terms, least_load, span, sums.correction);
    terms[TERM_CHANGE] = sums.change;
    terms[TERM_UPHILL] = sums.uphill;
    terms[TERM_IDLE] = sums.idle;
}

static inline void trial_terms(double terms[TRIAL_TERMS], TrialSums sums) {
    terms[TERM_CURVATURE] = sums.curvature;
    terms[TERM_LENGTH] = sums.length;
    terms[TERM_SLOPE] = sums.slope;
}

static inline void scaling_terms(double terms[SCALING_TERMS], ScalingSums sums) {
    terms[SCALING_SLOPE] = sums.slope;
    terms[SCALING_CURVATURE] = sums.curvature;
    terms[SCALING_LENGTH] = sums.length;
}

static inline ErrorSums tallied_error(const Tally tallies[ERROR_TERMS]) {
    return (ErrorSums){tally_sum(&tallies[TERM_SQUARES]), tallies[TERM_LARGEST].largest,
                       tally_sum(&tallies[TERM_LOADS]), tally_sum(&tallies[TERM_RELATIVE])};
}

static inline SweepSums tallied_sweep(const Tally tallies[SWEEP_TERMS]) {
    return (SweepSums){tallied_error(tallies), tally_sum(&tallies[TERM_CHANGE]),
                       tally_sum(&tallies[TERM_UPHILL]), tally_sum(&tallies[TERM_IDLE])};
}

static inline TrialSums tallied_trial(const Tally tallies[TRIAL_TERMS]) {
    return (TrialSums){tally_sum(&tallies[TERM_CURVATURE]), tally_sum(&tallies[TERM_LENGTH]),
                       tally_sum(&tallies[TERM_SLOPE])};
}

static inline ScalingSums tallied_scaling(const Tally tallies[SCALING_TERMS]) {
    return (ScalingSums){tally_sum(&tallies[SCALING_SLOPE]), tally_sum(&tallies[SCALING_CURVATURE]),
                         tally_sum(&tallies[SCALING_LENGTH])};
}
