/* What the narrow phase keeps from tile to tile, and from round to round. */
#pragma once

#include "contact/grain_pairs.h"
#include "contact/missed_contacts.h"

/* The records that the cache has of one pair. */
typedef struct RememberedPair {
    int64_t host, guest;
    CachedPair memory;
} RememberedPair;

/* Two spherical particles that will have a contact. */
typedef struct ChosenGrains {
    size_t pair; /* in the search */
    const CachedPair *memory;
    double clearance;
} ChosenGrains;

typedef struct OtherPair {
    size_t pair;
    const CachedPair *memory;
    double reach;         /* the gap below which it gets a contact */
    ShapedRecord *record; /* null if a sphere's closed forms apply */
} OtherPair;

typedef struct NarrowPhase {
    const Machinery *machinery;
    ShapedContacts shaped;
    Cuts cuts;
    Misses misses;
    ARRAY(NewContact) chosen; /* in the latest tile */

    /* Of the tile in hand. */
    ARRAY(RememberedPair) remembered; /* in the order of the pairs, and then one that is beyond all */
    ARRAY(ChosenGrains) grains;
    ARRAY(OtherPair) others;
    size_t added_grains;
    GrainPairs *batch;
    bool batch_has_law; /* whether one has been applied to it as a whole */
} NarrowPhase;
