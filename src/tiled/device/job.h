/* What the host tells a kernel. A place is an offset in the device's heap, and 0 stands for null.

   Each rank of a crew has a part there, which is its own ContactSystem as it is, with its own numbers for
   blocks and slots. A launch covers all the parts. All members of these structs are whole words, so both
   compilers lay them out alike. */
#pragma once

#include "tiled/joint_blocks.h"

typedef uint64_t HeapPlace;

enum { EXACT, SINGLE_PRECISION, PRECISIONS };

/* The arrays that are there in either precision. */
typedef struct PrecisePlaces {
    HeapPlace batches, levers, slides, resistances, torque_levers, images;
    HeapPlace friction, mobility, tangent_mobility, compliance, tangent_compliance;
} PrecisePlaces;

typedef struct SharedPlaces {
    HeapPlace tiles, colours, spans, alike, asleep;
    HeapPlace tile_order; /* those that have slots; the ones that other ranks wait for come first */
    HeapPlace groups, group_starts;
    HeapPlace sources;                    /* of the fetched slots, by the crew's numbers */
    HeapPlace mover_copies, mover_starts; /* slots, by mover */
    HeapPlace joint_blocks, joint_tile_starts, joint_rows, joint_starts, joint_matrix, joint_factor,
        joint_work;
    HeapPlace joint_flags, joint_low, joint_high, joint_compliance;
    HeapPlace contact_sums; /* of a sweep, by ordered tile, before those of the joints are added */
} SharedPlaces;

/* How many a part has of each. */
typedef struct PartSizes {
    uint64_t tiles, ordered_tiles, shared_tiles, spans, groups;
    uint64_t contact_blocks, unbounded_blocks, blocks; /* the twins lie between the first two */
    uint64_t levers, slides, resistances, torque_levers, images;
    uint64_t mechanisms, joint_rows;
    uint64_t slots, fetched, offered;
    uint64_t sent_bytes, room_bytes, vector_bytes;
} PartSizes;

typedef struct RankPart {
    PrecisePlaces precise[PRECISIONS];
    SharedPlaces shared;
    PartSizes sizes;
    /* Those of the earlier parts, since slots, terms and each vector are one array for the whole crew. */
    PartSizes before;
    uint64_t first_mover, first_fetched;
} RankPart;

/* The places that no part has to itself. */
typedef struct CrewPlaces {
    HeapPlace parts, terms, tallies;
    HeapPlace means;             /* a slot for each global body that moves */
    HeapPlace offered, outgoing; /* the slots that other crews fetch, and room for their values */
} CrewPlaces;

enum { MOST_TERMS = SWEEP_TERMS + CELL_FREEDOMS, MOVER_TALLIES = 6 };

/* A slot is moved as two vectors of four numbers: its linear half, and that of its rim. */
enum { SLOT_HALVES = 2 };

/* What a kernel is compiled for. Each variant is a program of its own, with only those kernels. */
#define FOR_ANY 0
#define FOR_PRECISION 1
#define FOR_LAW 2

typedef enum PassKind { PASS_PUSH, PASS_STEP_BACK, PASS_SWEEP, PASS_PULL } PassKind;
typedef enum TileChoice { ALL_TILES, SHARED_TILES, INTERIOR_TILES } TileChoice;
typedef enum SpanSum { SUM_ERROR, SUM_TRIAL, SUM_SCALING } SpanSum;

typedef struct Job {
    CrewPlaces crew;
    uint64_t parts, precision;
    HeapPlace slots, earlier_slots, double_slots;
    uint64_t law;
    Units units;
    double least_load;
    HeapPlace offset, pressures, bounds;

    uint64_t flow, gradient;
    double rates[CELL_FREEDOMS];

    /* Of this launch. */
    uint64_t kind;  /* a PassKind, a SpanSum or a StepMetric */
    uint64_t tiles; /* a TileChoice */
    HeapPlace vectors[5];
    double factor;
    uint64_t whole_cone, skips_cold, forms_sums;
    uint64_t term_count; /* of each span or tile */
    uint64_t count;      /* of those, or of the offered slots, in the whole crew */
} Job;
