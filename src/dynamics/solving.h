/* Runs the solvers of a step, on the processor or on a device. All is collective. */
#pragma once

#include "dynamics/agitation.h"
#include "solver/solver.h"
#include "tiled/device/backend.h"

typedef struct Solving {
    Solver solver;
    Workspace workspace;
    Backend *backend;       /* null for the processor */
    Agitation agitation;    /* of the step in hand, under the load rule */
    Doubles first_impulses; /* of a solve that may have to begin again */

    /* Totals for this job. */
    Traffic traffic, separation_traffic;
    int64_t iterations, corrections, corrections_accepted;
} Solving;

typedef enum DeviceKind { DEVICE_CPU, DEVICE_GPU, DEVICE_OPENCL } DeviceKind;

/* Both take one of the names of `--device`. Only the second looks for the device. */
bool solving_read_device(const char *name, DeviceKind *kind, Communicator *comm, Error *error);
bool solving_choose_device(Solving *solving, ContactSystem *system, Communicator *comm, const char *name,
                           Error *error);
void solving_free(Solving *solving);

/* After each assembly. It fails if the device is too small. */
bool solving_follow_assembly(Solving *solving, Error *error);

/* Gives back the pages of a large solve's scratch space, but for one vector, which may be null. */
void solving_release(Solving *solving, ContactSystem *system, const Vector *kept);

/* As solver_run, for a problem of the contact system. Its velocity lasts only until the next assembly is
 * followed, or the next solve. */
SolveReport solving_run(Solving *solving, const Solver *solver, const Problem *problem, double *impulse);
