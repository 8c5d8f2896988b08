/* The vectors of a problem as blocks of lanes in the host's memory. Tiles and stored rows both use them. */
#pragma once

#include "problem/problem.h"
#include "tiled/kernels.h"

struct VectorLayout {
    const Kernels *kernels;
    Cones cones; /* but for what a Problem says itself */
    size_t blocks;
    const Span *spans; /* sums are formed over each, and then added exactly, whatever the ranks */
    size_t span_count;
};

/* In double precision. The caller counts the contacts. */
Problem block_problem(const ProblemOperations *operations, void *source, const VectorLayout *layout,
                      Communicator *comm, FrictionLaw law, const double *offset);

static inline size_t block_entry_bytes(const Problem *problem) {
    return problem->is_single && !problem->has_joints ? sizeof(float) : sizeof(double);
}

static inline size_t block_vector_bytes(const Problem *problem) {
    return problem->length * block_entry_bytes(problem);
}

static inline Cones problem_cones(const Problem *problem) {
    Cones cones = problem->layout->cones;
    cones.law = problem->law;
    cones.friction = problem->bounds ? problem->bounds : cones.friction;
    cones.resisted.frozen = problem->pressures;
    return cones;
}

/* Adds what the compliance of contacts and joints gives to N x. */
void block_add_compliance(const Problem *problem, const Vector *impulse, Vector *velocity);
