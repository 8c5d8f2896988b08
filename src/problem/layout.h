/* The memory that the vector kernels work on.

   Contacts come in blocks of eight, one to a lane, on every processor. A vector over the contacts is laid
   out as [block][row][lane]. Its rows are the normal and the two tangents of vec3_tangents, or the normal
   alone without friction. A spare lane has no friction, unit mobility, and zeros in every vector. */
#pragma once

#include <stdint.h>

#include "base/memory.h"
#include "base/vec3.h"
#include "model/solver_settings.h"

enum { LANES = 8, BLOCKS_AT_ONCE = 6 };

typedef ARRAY(double) Doubles;

/* Lengthens the array to `count`, with `value` in the new places. */
static inline void doubles_extend(Doubles *array, size_t count, double value) {
    size_t first = array->count;
    array_resize(array, count);
    for (size_t i = first; i < count; i++)
        array->at[i] = value;
}

/* One lane's vector, from three rows of a block. */
static inline Vec3 lane_vector(const double rows[3][LANES], size_t lane) {
    return (Vec3){rows[0][lane % LANES], rows[1][lane % LANES], rows[2][lane % LANES]};
}

static inline int law_rows(FrictionLaw law) {
    return law == LAW_NONE ? 1 : 3;
}

/* Where a contact's normal entry lies in a vector. Each further row lies LANES later. */
static inline size_t vector_index(size_t lane, int rows) {
    return lane / LANES * LANES * (size_t)rows + lane % LANES;
}

/* A run of blocks. */
typedef struct Span {
    size_t first, end;
} Span;

/* What every method needs to know of each contact, by lane. */
typedef struct Cones {
    FrictionLaw law;
    const double *friction;         /* the coefficient or, under a law with fixed bounds, the bound */
    const double *mobility;         /* the normal entry on N's diagonal */
    const double *tangent_mobility; /* the mean of the two tangential ones */
} Cones;

/* One copy of a body: the change of velocity that the impulses cause. It fills one cache line. Slot 0 stands
   for all fixed bodies, and stays zero. */
typedef struct Slot {
    double linear[3], inverse_mass; /* of this copy's share */
    double rim[3], share;           /* the angular part, times the enclosing radius */
} Slot;

/* Of a solid sphere: the radius squared over the moment of inertia, at unit mass. */
#define SPHERE_RESPONSE 2.5

/* The contacts of a block. No slot but 0 occurs twice in it. */
typedef struct Batch {
    int32_t slot[2][LANES]; /* host and guest */
    double normal[3][LANES];
} Batch;

/* The angular rows of a batch whose moving bodies are not all spheres, by side, row, axis and lane. */
typedef struct Levers {
    double arm[2][3][3][LANES];      /* the arm crossed with the row's direction, over the radius */
    double response[2][3][3][LANES]; /* the same, times the inverse inertia at unit mass and radius */
} Levers;

/* Batches of one kind, in the order in which they are swept. */
typedef struct BatchRun {
    Span blocks;
    const Batch *batches; /* of the whole rank */
    const uint8_t *alike; /* likewise: how many blocks from each on have its colour, up to BLOCKS_AT_ONCE */
    const Levers *levers; /* of this run alone; null if it is made of spheres */
} BatchRun;
