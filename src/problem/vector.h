/* A problem's vectors, and what its operations take and give. Nothing here needs MPI. */
#pragma once

#include <stdbool.h>

#include "base/portable.h"

/* An entry for each row of this rank's contacts. The type is never completed: only the problem that made a
   vector knows the order of its entries, their precision, and whether they are in the host's memory. */
typedef GLOBAL struct Vector Vector;

/* When a sweep's sums are wanted. Late ones are reduced during the next sweep. */
typedef enum SumsWanted { SUMS_NOW, SUMS_LATE, SUMS_NEVER } SumsWanted;

/* A Gauss-Seidel sweep from y = impulse + momentum (impulse - earlier). The result replaces `earlier`, which
   may be `impulse` itself. */
typedef struct Sweep {
    const Vector *impulse;
    Vector *earlier;
    double momentum;
    bool whole_cone; /* for exact friction: project on the cone, instead of taking the normal impulse first */
    bool solves_blocks;   /* solve each contact exactly, where the law allows */
    double omega, lambda; /* scale the step before and after the projection */
    bool skips_cold;      /* may pass over cold contacts that the last sweep without this left unloaded */
    SumsWanted sums;
} Sweep;

static inline Sweep sweep_onward(const Vector *impulse, Vector *earlier, double momentum, bool whole_cone) {
    return (Sweep){impulse, earlier, momentum, whole_cone, false, 1, 1, false, SUMS_NOW};
}

static inline Sweep sweep_in_place(Vector *impulse) {
    return sweep_onward(impulse, impulse, 0, false);
}

static inline bool sweep_keeps_history(Sweep sweep) {
    return sweep.earlier != sweep.impulse;
}

/* Errors and loads are speeds: impulses times their contacts' mobilities. */
typedef struct ErrorSums {
    double squares, largest; /* of the contacts' errors: their sum, and the largest square */
    double loads;            /* the sum of the squares of the normal impulses */
    double relative;         /* the sum over all contacts of their tile's `squares` over its `loads` */
} ErrorSums;

typedef struct SweepSums {
    ErrorSums correction; /* of each contact as it was reached; an estimate of the error */
    double change;        /* |result - y|^2, in the metric of N's diagonal */
    double uphill;        /* (y - result) . (result - impulse), likewise */
    double idle;          /* after a sweep of all contacts: how many of them the next ones may pass over */
} SweepSums;

/* A step from `base` to `trial`, with the velocities N x + r at both. */
typedef struct Trial {
    const Vector *base, *base_velocity, *trial, *trial_velocity;
    const Vector *last; /* the iterate before */
} Trial;

typedef struct TrialSums {
    double curvature; /* d . N d, for d = trial - base */
    double length;    /* |d|^2, in the metric of N's diagonal */
    double slope;     /* base_velocity . (trial - last) */
} TrialSums;

/* How the objective changes as all impulses x grow in proportion. */
typedef struct ScalingSums {
    double slope;     /* x . u, without the friction of sliding contacts, which is no error */
    double curvature; /* x . N x */
    double length;    /* |x|^2 over the normal rows, in the metric of N's diagonal */
} ScalingSums;

typedef enum StepMetric { METRIC_DIAGONAL, METRIC_TRACE } StepMetric;

/* x . y, with each term times `weight` unless that is null. */
typedef struct Product {
    const Vector *x, *y, *weight;
} Product;

enum { MOST_PRODUCTS = 6 };
