/* The memory that the vector kernels work on.

   Contacts come in blocks of sixteen, one to a lane, on every processor. A vector over the contacts is laid
   out as [block][row][lane]. Its rows are the normal and the two tangents of vec3_tangents, or the normal
   alone without friction. A spare lane has no friction, unit mobility, and zeros in every vector.

   A single-precision problem has the same arrays in single precision, and in units of its own. The entries
   of joints are the exception: they stay as they are, and where they are. */
#pragma once

#include <stdint.h>

#include "model/body_type.h"
#include "model/cell.h"
#include "model/friction_law.h"
#include "problem/vector.h"

enum { LANES = 16 };

/* Where a contact's normal entry lies in a vector. Each further row lies LANES later. */
static inline size_t vector_index(size_t lane, int rows) {
    return lane / LANES * LANES * (size_t)rows + lane % LANES;
}

/* A run of blocks. */
typedef struct Span {
    size_t first, end;
} Span;

static inline bool span_has_blocks(Span span) {
    return span.first < span.end;
}

static inline bool span_has_lane(Span span, size_t lane) {
    return lane / LANES >= span.first && lane / LANES < span.end;
}

/* The blocks that hold the rows of joints. Each has one impulse, within bounds of its own. */
typedef struct Bounded {
    Span blocks;
    GLOBAL double *low, *high;       /* by lane, from the first of these blocks */
    GLOBAL const double *compliance; /* likewise; it adds to N's diagonal */
} Bounded;

/* How far a loop over those fetches ahead. */
enum { JOINT_BLOCKS_AHEAD = 4 };

/* The twins of the contacts' blocks, which hold their resisting torques. */
typedef struct Resisted {
    Span blocks;
    GLOBAL const void
        *at;              /* the Resistances of each block of contacts, in the problem's precision, or null */
    const Vector *frozen; /* the impulses that set their bounds; null for those in hand */
} Resisted;

/* Those of a single-precision problem, which keep its numbers within the range of a float. */
typedef struct Units {
    double speed, mass;
} Units;

/* The share of the loads below which a single-precision problem cannot tell its errors from rounding. */
#define SINGLE_NOISE 2e-6

/* An impulse with this share of its bound has reached it, but for rounding. */
#define AT_BOUND (1 - 1e-12)

/* The bounds of a weld's twin, and that twin's friction. The weld's own friction is this times its weight. */
#define WELDED (-1.0)

/* What every method needs to know of each contact, as vectors of one row. */
typedef struct Cones {
    FrictionLaw law;
    const Vector *friction;           /* the coefficient or, under a law with fixed bounds, the bound */
    const Vector *mobility;           /* the normal entry on N's diagonal */
    const Vector *tangent_mobility;   /* the mean of the two tangential ones */
    const Vector *compliance;         /* what the contacts add to that normal entry, or null */
    const Vector *tangent_compliance; /* and with it, to the tangential ones */
    Resisted resisted;
    Bounded bounded;
    Units units;
} Cones;

/* One copy of a body: the change of velocity that the impulses cause. It fills one cache line. Slot 0 stands
   for all fixed bodies, and stays zero. */
typedef struct Slot {
    double linear[3], inverse_mass; /* of this copy's share */
    double rim[3], share; /* the angular part, as a Response has it; for a sphere, times the radius */
} Slot;

/* The contacts of a block. No slot but 0 occurs twice in it. */
typedef struct Batch {
    int32_t slot[2][LANES]; /* host and guest */
    double normal[3][LANES];
} Batch;

/* A batch is round if its moving bodies are all free spheres, and restrained if one cannot slide freely. */
typedef enum BatchKind { BATCH_ROUND, BATCH_GENERAL, BATCH_RESTRAINED, BATCH_KINDS } BatchKind;

/* What a batch that is not round has besides. */
typedef struct Levers {
    double arm[2][3][3][LANES]; /* the rows for the rim velocities, by side, row and axis */
    double block[6][LANES]; /* the lower triangle of each contact's own block of N, with the copies' masses */
} Levers;

/* And a restrained one: 1 for each free axis, by side. */
typedef struct Slides {
    double free[2][3][LANES];
} Slides;

/* What each batch has in a scene with rolling or spinning friction. A lane without them has no bounds. */
typedef struct Resistances {
    double spinning[LANES], rolling[LANES]; /* the bounds of the twin's rows, over the normal impulse */
    double lever[2][LANES]; /* of a sphere: the pair's size over its radius, and negative for a guest */
    /* For spheres, with the copies' masses: the twin's diagonal of N, and how a tangential force turns them.
     */
    double mobility[LANES], coupling[LANES];
} Resistances;

/* And one that is not round, besides. */
typedef struct TorqueLevers {
    double arm[2][3][3][LANES]; /* as in Levers, with the guest's sign */
    double mobility[2][LANES];  /* a diagonal bound on the twin's block of N: for spinning, and for rolling */
    double coupling[3][3][LANES]; /* the block of N between its rows and those of the forces */
} TorqueLevers;

/* What each batch has in a cell under stress: how many cells away each guest is, by axis. */
typedef struct Images {
    double shift[3][LANES];
} Images;

/* That cell, in the units of the kernels. They hold its rates fixed, and add up the impulses on it. */
typedef struct CellMotion {
    int flow, gradient;
    double rates[CELL_FREEDOMS], pushes[CELL_FREEDOMS];
} CellMotion;

typedef struct SingleSlot {
    float linear[3], inverse_mass, rim[3], share;
} SingleSlot;

/* The processor can scale an index that counts doubles, which saves a tenth of a sweep's instructions. */
enum { SINGLE_SLOT_STRIDE = sizeof(SingleSlot) / sizeof(double) };

typedef struct SingleBatch {
    int32_t slot[2][LANES]; /* times SINGLE_SLOT_STRIDE */
    float normal[3][LANES];
} SingleBatch;

typedef struct SingleLevers {
    float arm[2][3][3][LANES], block[6][LANES];
} SingleLevers;

typedef struct SingleSlides {
    float free[2][3][LANES];
} SingleSlides;

typedef struct SingleResistances {
    float spinning[LANES], rolling[LANES], lever[2][LANES], mobility[LANES], coupling[LANES];
} SingleResistances;

typedef struct SingleTorqueLevers {
    float arm[2][3][3][LANES], mobility[2][LANES], coupling[3][3][LANES];
} SingleTorqueLevers;

typedef struct SingleImages {
    float shift[3][LANES];
} SingleImages;

/* A flag in `alike`, for blocks whose contacts are all expected to stay open. */
enum { COLD_BLOCK = 128 };

/* Batches of one kind and either precision, in the order in which they are swept. */
typedef struct BatchRun {
    Span blocks;
    GLOBAL const void *batches;  /* of the whole rank */
    GLOBAL const uint8_t *alike; /* likewise: how many blocks from each on have its colour and its flag, up to
                                    one less than that */
    /* Likewise: how many from each on are cold and carry nothing, up to UCHAR_MAX. */
    GLOBAL uint8_t *asleep;
    GLOBAL const void *levers; /* of this run alone, or null; likewise the slides */
    GLOBAL const void *slides;
    GLOBAL const void *resistances;   /* of the whole rank, or null */
    GLOBAL const void *torque_levers; /* as the levers, if there are resistances */
    size_t first_resisted;            /* the twin of block 0 */
    GLOBAL const void *images;        /* of the whole rank; null unless the cell is under stress */
    CellMotion *cell;
    bool is_far; /* whether the problem is too large for the processor's caches, so that prefetching pays */
    size_t next_tile; /* for that: the first block of the tile that is swept next */
} BatchRun;

/* A tile's part of each array. */
typedef struct TileBlocks {
    size_t first_block[BATCH_KINDS + 1];
    size_t first_levers, first_slides;
    size_t first_colour, end_colour;
    size_t first_slot, end_slot;
    size_t first_contact, end_contact;
} TileBlocks;

static inline GLOBAL const void *record_at(GLOBAL const void *records, size_t index, size_t size) {
    return records ? (GLOBAL const char *)records + index * size : records;
}

/* Some of a tile's blocks of one kind. `all` has the arrays of the whole rank, from their starts. */
static inline BatchRun run_within(BatchRun all, GLOBAL const TileBlocks *tile, BatchKind kind, Span blocks,
                                  bool single) {
    size_t levers = tile->first_levers + (blocks.first - tile->first_block[BATCH_GENERAL]),
           slides = tile->first_slides + (blocks.first - tile->first_block[BATCH_RESTRAINED]),
           shrink = single ? sizeof(double) / sizeof(float) : 1;
    all.blocks = blocks;
    all.levers = record_at(kind != BATCH_ROUND ? all.levers : 0, levers, sizeof(Levers) / shrink);
    all.torque_levers =
        record_at(kind != BATCH_ROUND ? all.torque_levers : 0, levers, sizeof(TorqueLevers) / shrink);
    all.slides = record_at(kind == BATCH_RESTRAINED ? all.slides : 0, slides, sizeof(Slides) / shrink);
    return all;
}

static inline Span tile_blocks(GLOBAL const TileBlocks *tile, BatchKind kind) {
    return (Span){tile->first_block[kind], tile->first_block[kind + 1]};
}
