/* One rank's share of a stored problem. Rank 0, which alone has the whole, divides it and sends each rank its
   part. A rank owns a run of places, and the index of a contact in that run is its lane. */
#pragma once

#include "formats/fclib/part.h"
#include "parallel/star_forest.h"

typedef struct Share {
    Communicator *comm;
    const StoredProblem *whole; /* other ranks than 0 have only its sizes */
    bool rigid;                 /* whether it is a problem of rigid bodies */
    bool by_tiles;              /* whether the ranks own whole tiles */
    Indices tile_starts;        /* of all tiles, as places, and then the end */
    Indices rank_starts;        /* likewise */
    int32_t first, count;       /* this rank's places */

    StoredPart part;
    const StoredProblem *problem; /* the part's, or on a single rank the whole */
    StoredProblem of_part;
    Indices own; /* by lane: the contact's index in the part */
} Share;

/* Collective. With `wants_tiles`, a problem of rigid bodies is dealt out by tiles. Any other is by spans,
   which is more even. An open share must stay where it is. */
void share_open(Share *share, Communicator *comm, const StoredProblem *whole, bool wants_tiles);
void share_close(Share *share);

/* The rank and the lane of one of the part's contacts. */
Address share_owner(const Share *share, int32_t contact);

/* Collective. Those of the part's contacts, as the whole is coloured. The caller frees them. */
ContactColour *share_colours(const Share *share);

/* Collective. From three numbers for each lane, gives rank 0 three for each contact, in the file's order. */
void share_collect(const Share *share, const double *own, double *whole);
