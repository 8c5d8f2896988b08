/* A stored problem, spread over the ranks. It is the source of the problem in `talus solve`. */
#pragma once

#include "stored/factored_product.h"
#include "stored/matrix_rows.h"
#include "tiled/rigid_tiles.h"

typedef struct MatrixSystem {
    Share share;
    ARRAY(Span) spans;
    ARRAY(bool) moves; /* by lane: whether anything can move the contact */
    Doubles friction, mobility, tangent_mobility, offset;
    VectorLayout layout;
    ARRAY(SweepSums) span_sums;

    /* Rigid bodies in several tiles do without the rows of N, unless those come to be swept. */
    MatrixRows matrix;
    FactoredProduct factored;
    RigidTiles bodies;
} MatrixSystem;

/* All are collective. Only rank 0 needs more of the problem than its sizes. With `stands_in`, the method
 * takes a stand-in if it is offered one. */
Problem matrix_system_open(MatrixSystem *system, Communicator *comm, const StoredProblem *whole,
                           FrictionLaw law, bool stands_in);
void matrix_system_close(MatrixSystem *system);

/* The sum of |x_n u_n|, where the relaxed law takes the whole product x . u. It is 0 at a solution. */
double matrix_system_complementarity(const Problem *problem, const Vector *impulse, const Vector *velocity);

/* Gives rank 0 three rows for each contact, in the file's order. */
void matrix_system_gather(const Problem *problem, const Vector *vector, double *whole);

/* Takes this rank's part of such a vector. Not collective. */
void matrix_system_scatter(const Problem *problem, const double *whole, Vector *vector);

/* Three rows for each of this rank's contacts, which the caller frees. Not collective. */
double *matrix_system_unpack(const Problem *problem, const Vector *vector);

extern const ProblemOperations matrix_operations;
