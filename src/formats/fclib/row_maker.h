/* Forms the rows of N for a stored problem, contact by contact. */
#pragma once

#include "formats/fclib/stored_problem.h"

/* The 3 x 3 block of N by which another contact's impulse moves a contact. */
typedef struct Coupling {
    int32_t other;
    double block[3][3];
} Coupling;

typedef ARRAY(Coupling) Couplings;

typedef struct RowMaker {
    const StoredProblem *problem;
    Sparse transposed; /* of its contact rows */
    Couplings row;
    int32_t *position; /* in `row`, by contact, or -1 */
    double *response;  /* by place in the mass factor */
} RowMaker;

RowMaker row_maker_open(const StoredProblem *problem);
void row_maker_close(RowMaker *maker);

/* A contact's block row of N, valid until the next call. Its own block comes first. If one contact lists
   another, the other lists it. */
const Couplings *row_maker_row(RowMaker *maker, int32_t contact);
