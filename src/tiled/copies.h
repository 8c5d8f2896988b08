/* Mass splitting. A body has a slot in each tile whose contacts touch it, with a share of its mass. Tiles
   are swept independently, and the copies are then averaged by their shares, always in the order of tiles. */
#pragma once

#include "parallel/halo.h"
#include "tiled/kernels.h"

/* A body with joints has one copy for all of them. */
typedef enum CopyRole { COPY_PLAIN, COPY_OF_JOINTS, COPY_BESIDE_JOINTS } CopyRole;

/* Whose copy a slot is. */
typedef struct SlotOrigin {
    int32_t body, tile; /* indices in the domain */
    CopyRole role;
} SlotOrigin;

typedef ARRAY(Slot) Slots;
typedef ARRAY(SingleSlot) SingleSlots;
typedef ARRAY(SlotOrigin) SlotOrigins;

/* What the assembly needs to know of a body. */
typedef struct BodyTraits {
    double inverse_mass;
    int32_t latest_slot;
    uint8_t contacts_on_slot, kind; /* a BatchKind */
    bool fixed, jointed;
} BodyTraits;

/* Bodies' lists of slots. Each is its length, followed by its members. */
typedef Indices Groups;

/* A place in the two lists of groups that lie on one rank. */
typedef struct GroupMark {
    size_t pairs, local;
} GroupMark;

typedef struct Turn {
    size_t tile;
    GroupMark swept; /* the groups before it have no copy in a later turn's tile */
} Turn;

/* A copy of a global body. */
typedef struct GlobalCopy {
    int32_t slot, mover;
} GlobalCopy;

enum { TWIST_TALLIES = 6 };

typedef struct Copies {
    /* Every rank with a copy fetches the remote ones into slots of its own, and takes the average itself, so
       that one message each way is enough. */
    StarForest forest;
    Peers peers;
    size_t first_fetched;
    ARRAY(Address) fetched;
    Groups pairs, local, shared; /* local pairs lie apart, so that the size of a group can be foreseen */
    ARRAY(bool) tile_is_shared;  /* whether other ranks wait for any of its slots */
    ARRAY(Turn) turns;           /* see itinerary.c */
    size_t shared_turns;         /* the first so many */

    /* The global bodies that move. They have copies in too many tiles for that, and go by all-reduce. */
    Indices movers;
    ARRAY(GlobalCopy) global_copies;
    size_t first_mover; /* the slots that hold their averages */

    Indices slot_of_body; /* for the owned and global ones: a slot with the average, or 0 */
} Copies;

/* Slots in one precision; the other is null. */
typedef struct SlotRoom {
    Slots *exact;
    SingleSlots *single;
    double mass_unit; /* of the second */
} SlotRoom;

/* Collective. Gives `slots` their shares, with zero velocities, and appends the ones that it needs itself. */
void copies_connect(Copies *copies, Domain *domain, const BodyTraits *traits, const Halo *halo,
                    const SlotOrigins *origins, SlotRoom slots);

/* Another rank's copy of a body of a stored problem. */
typedef struct RemoteCopy {
    int32_t body; /* as this rank numbers them */
    Address slot;
} RemoteCopy;

typedef LIST(RemoteCopy) RemoteCopies;

/* The same for a stored problem, as if its bodies had unit mass. Ranks own runs of its tiles, in order, and
   `remote` has all other copies of this rank's bodies, by rank and slot. */
void copies_connect_stored(Copies *copies, Communicator *comm, const SlotOrigins *origins, size_t tiles,
                           size_t bodies, RemoteCopies remote, Slots *slots);

/* The last part of connecting. It also sorts the local groups by the turn after which they can be averaged.
 * `tiles` is null for those of a stored problem, which have no keys. */
void itinerary_plan(Copies *copies, const SlotOrigins *origins, const Tile *tiles);

void copies_free(Copies *copies);

/* Begin once the shared tiles are done, and end once all are; both are collective. The groups that a turn has
 * completed are averaged right after it. */
void copies_average_begin(Copies *copies, const Kernels *kernels, void *slots);
void copies_average_swept(const Copies *copies, const Kernels *kernels, void *slots, size_t turn);
void copies_average_end(Copies *copies, const Kernels *kernels, void *slots);

/* The movers' part: TWIST_TALLIES tallies for each, which the caller reduces in between. */
void copies_tally_movers(const Copies *copies, const Kernels *kernels, const void *slots, Tally *tallies);
void copies_settle_movers(const Copies *copies, const Kernels *kernels, const Tally *tallies, void *slots);

/* The first half of settling: it fills a slot for each mover, and not their copies. */
void copies_put_means(const Copies *copies, const Kernels *kernels, const Tally *tallies, void *means);
