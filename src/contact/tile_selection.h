/* Shared by the files that choose a tile's contacts. */
#pragma once

#include "contact/laws/law.h"
#include "contact/selection.h"

/* Gaps at the end of the step, in the travel that the bodies' last jolts would cause. */
#define COLD_JOLTS 1.5
#define COOL_JOLTS 0.3

/* A tile's selection in progress. Its remembered contacts are in the same order as its pairs. */
typedef struct Selection {
    NarrowPhase *narrow;
    ContactTable *table;
    const Search *search;
    const Step *step;
    const CachedContact *next, *end;
    double jolt;
    bool warm;
} Selection;

/* Without a branch on whether the hosts are the same, which could not be foreseen. */
static inline const CachedContact *skip_to_pair(const CachedContact *cached, const CachedContact *end,
                                                int64_t host_id, int64_t guest_id) {
    while (cached < end && cached->host < host_id + (cached->guest < guest_id))
        cached++;
    return cached;
}

/* A guess: that the solve changes neither body's velocity by much more than the last one did. */
static inline Warmth warmth_of(double host_jolt, double guest_jolt, double clearance, double step) {
    double jolted = step * greater(host_jolt, guest_jolt);
    return (Warmth)((clearance > COOL_JOLTS * jolted) + (clearance > COLD_JOLTS * jolted));
}

/* To a pair's chosen contacts, which are the last, and begin at `first`. */
void selection_apply_laws(const Selection *selection, Collider host, Collider guest, CachedPair memory,
                          size_t first);

/* Sorts the tile's pairs into the narrow phase's `grains`, which will each have a contact, and its `others`,
   which are still to be looked at. Grains are two spherical particles, under no pull. Their contacts round
   differently, so nothing that is only output may decide between the two. */
void choose_grains(const Selection *selection, size_t tile);

/* Adds the contacts of those grains that come before a pair of the search, and have not been added yet. */
void add_grains_before(const Selection *selection, size_t pair);
