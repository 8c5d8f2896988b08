/* One step's contacts, stored tile by tile for the kernels. It is the source of the problems in a run. */
#pragma once

#include "contact/closing_rows.h"
#include "contact/table.h"
#include "tiled/cell_coupling.h"
#include "tiled/copies.h"
#include "tiled/entries.h"
#include "tiled/joint_system.h"
#include "tiled/resistances.h"
#include "tiled/single_precision.h"

/* Where the colouring has put a contact. */
typedef struct Placing {
    int32_t slot[2], lane;
    uint8_t warmth;
    bool is_between_grains;
    uint8_t least_kind; /* of batch. A weld's point is not where two spheres touch, so it needs levers */
} Placing;

/* Among the contacts of an assembly. The load is a normal impulse to start from, as a speed. */
typedef struct LaneExtremes {
    double load, least_mobility, most_mobility;
} LaneExtremes;

/* The units of a lean system's entries. */
typedef enum EntryUnit { OF_RATIO, OF_SPEED, OF_IMPULSE, OF_MOBILITY, ENTRY_UNITS } EntryUnit;

typedef struct ContactSystem {
    const Scene *scene; /* this and the next four are null for a stored problem */
    const Step *step;
    const Controls *controls;
    Domain *domain;
    ContactTable *table;
    Communicator *comm;
    Uses uses;
    const Kernels *kernels;
    FrictionLaw law;
    int64_t total_contacts, total_joint_rows;
    bool is_lean;                      /* see lean.h */
    bool is_outgrown;                  /* likewise; on any rank, by the latest assembly */
    double lean_units[ENTRY_UNITS][2]; /* each, and its inverse */
    LaneExtremes extremes;
    size_t blocks; /* of contacts, twins and joints */

    ARRAY(TileBlocks) tiles; /* parallel to the domain's tiles */
    ARRAY(Span) spans;       /* of each tile, then of their twins, and then of each mechanism */
    ARRAY(Span) colours;     /* of each tile, in the order of a sweep */
    Indices lanes;           /* by contact */
    ARRAY(Batch) batches;
    ARRAY(uint8_t) alike, asleep;
    ARRAY(Levers) levers;
    ARRAY(Slides) slides;
    JointSystem joints;
    CellCoupling coupling;

    /* These are empty unless the scene uses their laws. */
    Doubles pull;                             /* a vector; `impulse` includes it */
    Doubles pulled;                           /* another, for the offset or the impulse without it */
    LaneArray compliance, tangent_compliance; /* by lane */
    ResistanceSystem resistances;

    LaneArray friction, mobility, tangent_mobility, offset, impulse;
    const void *velocity; /* of the latest solve */

    SlotOrigins origins;
    Slots slots, earlier_slots;
    Copies copies;
    SinglePrecision single;
    VectorLayout layout; /* of the latest problem */

    /* Scratch space. */
    Closings closings;
    struct GrainLanes *grain_lanes;
    Indices between_grains;
    ARRAY(BodyTraits) traits;
    ARRAY(uint64_t) colours_used;
    ARRAY(Placing) placings;
    ARRAY(Response) responses; /* by slot, of the tile in hand, unless all its batches are round */
    ARRAY(struct LaneImpulse) lane_impulses; /* of the tile in hand, as are the next */
    Doubles rate_changes;
    ARRAY(Tally) tallies;
    Tally late_sums[SWEEP_TERMS];
    MPI_Request late_request;
} ContactSystem;

/* Assembly: begin, add each of the domain's tiles in order, and end, which is collective. The bodies have
 * their free velocities. A tile's contacts are the latest in the table. */
void contact_system_begin(ContactSystem *system, JointTable *joints, bool is_lean);
void contact_system_add_tile(ContactSystem *system, size_t number, const NewContact *contacts, size_t count);
void contact_system_end(ContactSystem *system, const Halo *halo);
void contact_system_free(ContactSystem *system);

/* To assemble some tiles again after a solve: reopen, add those, splice them in, and end. It takes no welds.
 */
void contact_system_reopen(ContactSystem *system);
void contact_system_splice(ContactSystem *system, Splicing plan);

/* Between solves, a large system does without the slots of the iterate before the last. */
void contact_system_release_sweeps(ContactSystem *system);

/* Between steps. Gives back the storage that only a solve needs; the next one makes it again. */
void contact_system_shed(ContactSystem *system);

/* The problem on these contacts under any law, in the system's precision, for an offset with that law's rows.
 */
Problem contact_system_problem(ContactSystem *system, FrictionLaw law, const double *offset);

/* About 2 MB of what a sweep reads. The last cache is larger, but other cores may leave little of it. */
enum { MOST_BLOCKS_IN_CACHE = 1500 };

static inline BatchRun contact_system_run(const ContactSystem *system, size_t tile, BatchKind kind,
                                          bool single) {
    const SinglePrecision *twin = &system->single;
    BatchRun all = {.batches = single ? (const void *)twin->batches.at : system->batches.at,
                    .alike = system->alike.at,
                    .asleep = system->asleep.at,
                    .levers = single ? (const void *)twin->levers.at : system->levers.at,
                    .slides = single ? (const void *)twin->slides.at : system->slides.at,
                    .is_far = system->alike.count > MOST_BLOCKS_IN_CACHE};
    if (cell_is_coupled(&system->coupling))
        all.images = single ? (const void *)twin->images.at : system->coupling.images.at;
    if (system->uses.resistance) {
        const ResistanceSystem *own = &system->resistances;
        all.resistances = single ? (const void *)twin->resistances.at : own->batches.at;
        all.torque_levers = single ? (const void *)twin->torque_levers.at : own->levers.at;
        all.first_resisted = own->blocks.first;
    }
    const TileBlocks *blocks = &system->tiles.at[tile];
    return run_within(all, blocks, kind, tile_blocks(blocks, kind), single);
}

/* For a slot of the tile that is being added, which must have a batch that is not round. */
static inline const Response *contact_system_slot_response(const ContactSystem *system, size_t slot) {
    return &system->responses.at[slot - system->tiles.at[system->tiles.count - 1].first_slot];
}

static inline Response contact_system_body_response(const ContactSystem *system, const Body *body) {
    bool named = scene_entry_is_named(system->scene, body->entry);
    return body_response(body, &system->controls->types[body->entry],
                         named ? system->joints.machinery->named[body->entry].least_moment : 0);
}
