/* A contact problem as a file or a program gives it: local, as u = W r + q, or global, as
   M v = H r + f and u = H^T v + w. */
#pragma once

#include "base/error.h"
#include "formats/fclib/mass_factor.h"

typedef struct StoredProblem {
    int32_t contacts, freedoms; /* a local problem has no freedoms */
    bool global;
    double *friction, *offset; /* q, or w */
    Sparse contact_rows;       /* W, or H^T, without stored zeros */
    MassFactor mass, mass_transposed;
    Sparse mass_columns; /* M^T */
    double *momentum;    /* f */
    Arena arena;
} StoredProblem;

/* These check the problem and derive the rest, once it has W in `contact_rows`, or its freedoms. */
bool stored_problem_finish_local(const StoredProblem *problem, Place place, Error *error);
bool stored_problem_finish_global(StoredProblem *problem, Sparse *mass, Place place, Error *error);

/* Factors `mass`, whose transpose is in `mass_columns`. False unless it is positive definite. */
bool stored_problem_factor(StoredProblem *problem, const Sparse *mass);

/* Leaves its sizes and its form. */
void stored_problem_free(StoredProblem *problem);

/* Gives u for the impulses r and, for a global problem, v, which the caller frees. */
double *stored_problem_velocities(const StoredProblem *problem, const double *impulses, double *velocities);
