/* Shared by the files that choose a tile's contacts. */
#pragma once

#include "contact/laws/law.h"
#include "contact/narrow_phase.h"

/* Gaps at the end of the step, in the travel that the bodies' last jolts would cause. */
#define COLD_JOLTS 1.5
#define COOL_JOLTS 0.3

/* A tile's selection in progress. */
typedef struct Selection {
    NarrowPhase *narrow;
    ContactTable *table;
    const Search *search;
    const Step *step;
    double jolt;
    bool warm;
} Selection;

/* A guess: that the solve changes neither body's velocity by much more than the last one did. */
static inline Warmth warmth_of(double host_jolt, double guest_jolt, double clearance, double step) {
    double jolted = step * greater(host_jolt, guest_jolt);
    return (Warmth)((clearance > COOL_JOLTS * jolted) + (clearance > COLD_JOLTS * jolted));
}

/* A pair's chosen contacts, which begin at `first`. Member by member, because a compound literal would be
   built in words and then copied in pairs, which stalls the processor. */
static inline void selection_gather_points(const Selection *selection, const Collider *host,
                                           const Collider *guest, const CachedPair *memory, size_t first,
                                           PairPoints *points) {
    points->step = selection->step;
    points->machinery = selection->narrow->machinery;
    points->cell = &selection->search->domain->cell;
    points->laws = controls_laws(selection->step->controls, host->body->entry, guest->body->entry);
    points->cached = *memory;
    points->at = selection->narrow->chosen.at + first;
    points->count = selection->narrow->chosen.count - first;
    points->host = *host;
    points->guest = *guest;
    points->size = pair_size(*host, *guest);
    points->mobility = bodies_mobility(host->body, guest->body);
    points->table = selection->table;
    points->first = selection->table->contacts.count + first;
}

/* To a pair's chosen contacts, which are the last, and begin at `first`. */
void selection_apply_laws(const Selection *selection, Collider host, Collider guest, CachedPair memory,
                          size_t first);

/* To the last chosen contact, which is the only one of two grains, and so already has their torque. */
void selection_apply_laws_to_grains(const Selection *selection, const NewContact *contact, CachedPair memory);
