/* What the pairs that sleep add to a step's outputs. Their contacts are found again from the bodies and the
   cache, and each tile's totals are kept until something in or beside it wakes or falls asleep. So they are a
   function of the state, which no checkpoint needs to hold. */
#pragma once

#include "contact/selection.h"
#include "dynamics/pushes.h"

/* What a contact does to a named body. Its impulse stands for the time `span`. */
static inline Wrench wrench_of_touch(const ContactTable *table, const NamedTouch *touch, double span) {
    double scale = touch->sign / span;
    Vec3 force = vec3_scale(scale, table->impulses.at[touch->contact]);
    return (Wrench){
        force, vec3_add_scaled(vec3_cross(touch->arm, force), scale, contact_torque(table, touch->contact))};
}

static inline double normal_force_of_touch(const ContactTable *table, const NamedTouch *touch, double span) {
    return vec3_dot(table->impulses.at[touch->contact], touch->normal) / span;
}

/* A tile's load on a named body. */
typedef struct DormantLoad {
    int32_t entry;
    Wrench wrench;
    double normal_force;
} DormantLoad;

typedef struct DormantTile {
    TileKey key;
    uint64_t sleepers; /* a hash of those that its totals are for */
    int64_t contacts;  /* that bear a load */
    double deepest, deep;
    double energy, borne; /* its own sleepers' spin, and the sum of their loads */
    double stored;        /* in its contacts, if the energy is measured */
    size_t first_load, end_load;
} DormantTile;

typedef struct DormantTotals {
    ARRAY(DormantTile) tiles; /* by key */
    ARRAY(DormantLoad) loads;
} DormantTotals;

typedef struct DormantPairs {
    DormantTotals totals, earlier;

    /* Of the tiles that this step has surveyed. */
    ARRAY(bool) surveyed;
    Pairs pairs;
    Starts tile_start;
    NarrowPhase narrow;
    ContactTable table;
    bool is_whole;
} DormantPairs;

/* After the rounds. With `wholly` the table gets every tile's contacts, with their geometry. Neither this nor
   the others are collective. */
void survey_dormant(DormantPairs *dormant, Search *search, bool any_sleep, bool wholly, const Step *step);

/* Puts those after a table's own, beyond its last tile, for the measures; and takes them out again. */
void append_dormant(ContactTable *table, const DormantPairs *dormant);
void remove_dormant(ContactTable *table, const DormantPairs *dormant);

void dormant_free(DormantPairs *dormant);
