/* The time of a run whose steps are automatic. Given steps need none, because their number tells it. */
#pragma once

#include <math.h>
#include <stdbool.h>

/* Times that differ by less than this share are one. It is well above what sums of steps lose by rounding. */
#define SAME_TIME 1e-13

typedef struct Clock {
    double time;
    double previous_time, previous_length, previous_span; /* of the step that has led to it */
    double end, length;                                   /* of the next */
    double allowed;         /* the length that accuracy allows the next, which an appointment may cut */
    double longest;         /* that has been allowed so far */
    double slowdown;        /* by which the solver's effort divides that; 0 counts as 1 */
    double scales_with_end; /* 1 if `allowed` is a share of the run's end, for want of any other time, or 0 */
    double cut_for; /* the end that steps may have heeded since the run saved its state before them, or 0 */
} Clock;

static inline bool time_has_reached(double time, double moment) {
    return time * (1 + SAME_TIME) >= moment;
}

static inline bool is_same_time(double a, double b) {
    return time_has_reached(a, b) && time_has_reached(b, a);
}

/* The whole ones from time 0. */
static inline double intervals_until(double time, double interval) {
    return floor(time * (1 + SAME_TIME) / interval);
}

/* Until another is planned, the next step is like the last. */
static inline void clock_advance(Clock *clock) {
    clock->previous_span = (clock->previous_length + clock->length) / 2;
    clock->previous_length = clock->length;
    clock->previous_time = clock->time;
    clock->time = clock->end;
    clock->end += clock->length;
}
