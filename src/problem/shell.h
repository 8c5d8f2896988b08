/* A problem in PETSc's terms: N as a matrix-free MatShell, and Vecs over Talus's own aligned storage. */
#pragma once

#include <petscmat.h>

#include "problem/problem.h"

/* The kernels work on `at`, and PETSc on `vec`. They are the same memory. */
typedef struct Vector {
    double *at;
    Vec vec;
} Vector;

typedef struct Shell {
    Problem *problem;
    PetscInt global_length;
    Mat matrix; /* has MatMult and MatMultAdd */
    Vector offset;
    ARRAY(Vector) made;
} Shell;

/* All are collective. */
void shell_open(Shell *shell, Problem *problem);
void shell_close(Shell *shell);

/* It lasts until the shell is closed. */
Vector shell_vector(Shell *shell, double *storage);

/* Another square MatShell of the same size, which the caller destroys. */
Mat shell_like(const Shell *shell, void *context, PetscErrorCode (*multiply)(Mat, Vec, Vec));

/* velocity = N impulse + r. */
void shell_velocities(const Shell *shell, Vector impulse, Vector velocity);
