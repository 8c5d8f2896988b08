/* A contact problem as the methods see it: find impulses x in the friction cones that are complementary to
   the velocities u = N x + r. Products, sweeps and sums are collective, with the same bits on any ranks. */
#pragma once

#include <petscmat.h>

#include "model/friction_law.h"
#include "parallel/communicator.h"
#include "problem/vector.h"

typedef struct Problem Problem;
typedef struct StandIn StandIn;
typedef struct VectorLayout VectorLayout;

enum { MOST_WORK_VECTORS = 20 };

/* Room for vectors that is kept from solve to solve, and shared by problems that take turns. */
typedef struct Workspace {
    Vector *vectors[MOST_WORK_VECTORS];
    size_t capacities[MOST_WORK_VECTORS];
    void (*release)(void *vector);
} Workspace;

/* What involves N. The source keeps the bodies' velocities for the impulses that it saw last. */
typedef struct ProblemOperations {
    void (*start_from)(const Problem *problem, const Vector *impulse);
    void (*recall)(const Problem *problem, Sweep coming); /* null if it keeps no earlier velocities */
    void (*multiply)(const Problem *problem, const Vector *x, const Vector *add, Vector *result);
    SweepSums (*sweep)(const Problem *problem, Sweep sweep); /* sweep.impulse is those impulses */
    SweepSums (*late_sums)(const Problem *problem);          /* null if a sweep returns those too */
    Mat (*assemble)(const Problem *problem);                 /* N, with every diagonal entry stored */

    /* Offers a form of the problem that is cheaper to iterate on, if there is one, starting from `impulse`.
       `speed` is a typical one. The second brings a vector of its impulses back, and is not collective. */
    bool (*stand_in)(const Problem *problem, const Vector *impulse, double speed, StandIn *stand_in);
    void (*take_back)(const Problem *problem, const Vector *stood_in, Vector *impulse);
} ProblemOperations;

/* What involves each contact alone. A result may replace an argument. */
typedef struct VectorOperations {
    bool on_host;
    Vector *(*zeroed)(const Problem *problem, Workspace *workspace, size_t which);
    void (*copy)(const Problem *problem, Vector *to, const Vector *from);
    /* result = x + factor (x - y). Not for single precision with joints. */
    void (*extrapolate)(const Problem *problem, const Vector *x, const Vector *y, double factor,
                        Vector *result);
    void (*descend)(const Problem *problem, StepMetric metric, double step, const Vector *impulse,
                    const Vector *velocity, Vector *result);
    ErrorSums (*error)(const Problem *problem, const Vector *impulse, const Vector *velocity);
    /* Also gives the error at the trial point, in the same reduction. */
    TrialSums (*measure)(const Problem *problem, Trial trial, ErrorSums *error);
    /* These two are for exact friction or none, without joints. */
    ScalingSums (*scaling)(const Problem *problem, const Vector *impulse, const Vector *velocity);
    void (*scale)(const Problem *problem, Vector *x, double factor);

    /* The rest are for double precision only. This is y += factor x. */
    void (*add_scaled)(const Problem *problem, Vector *y, double factor, const Vector *x);
    /* One reduction for all. */
    void (*products)(const Problem *problem, const Product *products, size_t count, double *results);
    /* N's diagonal, with one mean for a contact's tangents, or for all its rows. `inverse` may be null. */
    void (*metric)(const Problem *problem, StepMetric metric, Vector *diagonal, Vector *inverse);

    /* The friction bounds that go with these impulses, for `bounds` below. */
    void (*freeze_bounds)(const Problem *problem, const Vector *impulse, Vector *bounds);
    /* Adds friction times the speed of slip to the normal rows of `offset`. */
    void (*add_slip)(const Problem *problem, const Vector *velocity, Vector *offset);

    /* 1 for each entry that can move either way, and 0 for the rest. A curved edge holds both tangents. */
    void (*find_free)(const Problem *problem, const Vector *impulse, Vector *free);
    /* For laws whose set is a box: the limits of each entry. */
    void (*box)(const Problem *problem, Vector *low, Vector *high);
    /* The longest step against `direction` that stays in the set, for laws with fixed bounds. */
    double (*longest_step)(const Problem *problem, const Vector *impulse, const Vector *direction);
} VectorOperations;

/* A copy may have another law with as many rows, and other vectors, over the same contacts. */
struct Problem {
    const ProblemOperations *operations;
    void *source;
    const VectorOperations *vectors;
    const VectorLayout *layout;
    Communicator *comm;

    FrictionLaw law;
    const Vector *offset;    /* r */
    const Vector *bounds;    /* under a law with fixed ones; null for those that the source has */
    const Vector *pressures; /* the impulses that bound resisting torques; null for those in hand */

    double least_load;      /* a speed that errors are relative to where there is no load */
    double agitation;       /* the rms speed with which the bodies in contact came, if it is known */
    double opening_squares; /* of the errors that an earlier round of the same solve began with, or 0 */

    size_t length;    /* the entries of a vector on this rank */
    int64_t contacts; /* and rows of joints, on all ranks */
    double sweeps;    /* the work done so far, */
    double skipped;   /* less these updates */
    SweepSums late;
    bool has_joints, has_resistance; /* on any rank */
    bool has_welds;
    bool is_single; /* in precision; its vectors fit in the room of the problem's that it stands in for */
};

/* Smaller problems cost too little to gain from a stand-in, and are then solved to the last digits. */
enum { FEWEST_CONTACTS_STOOD_IN = 200 };

struct StandIn {
    Problem problem;
    Vector *impulse;
};

void workspace_free(Workspace *workspace);

static inline bool problem_has_entries(const Problem *problem) {
    return problem->vectors->on_host && !problem->is_single;
}

/* The only way into a vector, if the problem has such entries. All its vectors have them in one order. */
double *problem_entries(const Problem *problem, Vector *vector);

/* For a problem that carries on another's work. */
static inline void problem_take_count(Problem *problem, const Problem *other) {
    problem->sweeps = other->sweeps;
    problem->skipped = other->skipped;
}

/* result = N x + add; `add` may be null. This and the next three count their work. */
void problem_multiply(Problem *problem, const Vector *x, const Vector *add, Vector *result);

void problem_start_sweeps(Problem *problem, const Vector *impulse);

/* Rebuilds the velocities of the iterate before the last, too. Were only one of the two rid of its rounding
   errors, the difference would be extrapolated, and grow with every rebuilding. */
void problem_recall_earlier(Problem *problem, Sweep coming);

/* The result means nothing unless the sums are wanted now. Late ones must be fetched before the next are. */
SweepSums problem_sweep(Problem *problem, Sweep sweep);
SweepSums problem_late_sums(const Problem *problem);

/* A projected step against the velocity. */
void problem_descend(const Problem *problem, StepMetric metric, double step, const Vector *impulse,
                     const Vector *velocity, Vector *result);

ErrorSums problem_error(const Problem *problem, const Vector *impulse, const Vector *velocity);

/* x . y, in double precision only. */
double problem_dot(const Problem *problem, const Vector *x, const Vector *y);
