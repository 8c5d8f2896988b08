/* What the host tells a kernel. A place is an offset in the device's heap, and 0 stands for null. */
#pragma once

#include "tiled/joint_blocks.h"

typedef uint64_t HeapPlace;

/* The size of a work-group, but for those that take a tile, and those that take the lanes of a span. */
enum { PLAIN_GROUP = 32 };

/* The arrays that are there in either precision. */
typedef struct PrecisePlaces {
    HeapPlace batches, levers, slides, resistances, torque_levers, images;
    HeapPlace slots, earlier_slots;
    HeapPlace friction, mobility, tangent_mobility, compliance, tangent_compliance;
} PrecisePlaces;

typedef struct SharedPlaces {
    HeapPlace tiles, colours, spans, alike, asleep;
    HeapPlace tile_order; /* those that have slots; the ones that other ranks wait for come first */
    HeapPlace groups, group_starts;
    HeapPlace offered, outgoing;          /* the slots that other ranks fetch, and room for their values */
    HeapPlace mover_copies, mover_starts; /* slots, by mover */
    HeapPlace joint_blocks, joint_tile_starts, joint_rows, joint_starts, joint_matrix, joint_factor,
        joint_work;
    HeapPlace joint_flags, joint_low, joint_high, joint_compliance;
    HeapPlace figures, terms, tallies;
} SharedPlaces;

/* A kernel that works in parallel cannot keep its sums in the processor's order. So it leaves each contact's
   figures, in rows of a block, and another adds them up. */
enum { FIGURE_SQUARE, FIGURE_LOAD, FIGURE_CHANGE, FIGURE_DOWNHILL, FIGURES };
enum {
    FORCE_FIGURES = 0,
    TORQUE_FIGURES = FIGURES,
    CELL_FIGURES = 2 * FIGURES,
    MOST_FIGURES = CELL_FIGURES + CELL_FREEDOMS
};

enum { MOST_TERMS = SWEEP_TERMS + CELL_FREEDOMS, MOVER_TALLIES = 6 };

typedef enum PassKind { PASS_PUSH, PASS_STEP_BACK, PASS_SWEEP, PASS_PULL } PassKind;
typedef enum SpanSum { SUM_ERROR, SUM_TRIAL, SUM_SCALING } SpanSum;

/* All members are whole words, so both compilers lay them out alike. */
typedef struct Job {
    PrecisePlaces own;
    SharedPlaces shared;
    HeapPlace double_slots;
    uint64_t first_resisted, first_bounded, blocks; /* the twins lie between the first two */
    uint64_t figure_rows, first_mover;
    uint64_t law;
    Units units;
    double least_load;
    HeapPlace offset, pressures;

    uint64_t flow, gradient;
    double rates[CELL_FREEDOMS];

    /* Of this launch. */
    uint64_t kind; /* a PassKind, a SpanSum or a StepMetric */
    uint64_t first, count;
    HeapPlace vectors[5];
    double factor;
    uint64_t whole_cone, skips_cold;
    uint64_t term_count;                       /* of each span or tile, of which there are `count` */
    uint64_t record, first_scaled, end_scaled; /* in numbers */
} Job;
