/* The narrow phase. It chooses the contacts that the solver sees: those that bore load, and those within the
   envelope. Nothing here is collective. */
#pragma once

#include "contact/grain_pairs.h"
#include "contact/missed_contacts.h"

/* Two spherical particles that will have a contact. */
typedef struct ChosenGrains {
    size_t pair; /* in the search */
    CachedPair memory;
    double clearance;
} ChosenGrains;

typedef struct OtherPair {
    size_t pair;
    const CachedContact *cached; /* no later than its records */
} OtherPair;

typedef struct NarrowPhase {
    const Machinery *machinery;
    ShapedContacts shaped;
    Cuts cuts;
    Misses misses;
    ARRAY(NewContact) chosen; /* in the latest tile */
    size_t next_record;       /* of the next shaped pair */

    /* Of the tile in hand. */
    ARRAY(ChosenGrains) grains;
    ARRAY(OtherPair) others;
    size_t added_grains;
    GrainPairs *batch;
    bool batch_has_law; /* whether one has been applied to it as a whole */
} NarrowPhase;

/* A round empties the table, and then adds each of the domain's tiles in order. Or it goes on with the last
   round's, and adds some tiles again. */
void narrow_continue_round(NarrowPhase *narrow);
void narrow_begin_round(NarrowPhase *narrow, ContactTable *table, bool search_is_new, const Step *step);
void narrow_add_tile(NarrowPhase *narrow, ContactTable *table, const Search *search, size_t tile,
                     const Step *step);

void narrow_free(NarrowPhase *narrow);
