/* The pairs that have no closed form. Their points are found once for each search, and kept for its rounds.
 */
#pragma once

#include "contact/excursions.h"
#include "contact/spring_history.h"

typedef struct ShapedRecord {
    size_t pair; /* in the search */
    Separation start;
    double size, sinkage;
    double clearance;      /* at most the least gap along the searched paths, if neither body turns */
    double end_gap;        /* at most the gap at the excursions' ends; minus infinity until they are known */
    uint32_t first, count; /* of its points */
    bool has_cuts;         /* whether it may have, so that they are worth looking for */
    bool has_passed;       /* whether the last check found no contact missing */
} ShapedRecord;

typedef struct ShapedContacts {
    ARRAY(ShapedRecord) records; /* in the order of the pairs */
    ContactPoints points;
    Excursions excursions; /* by the latest check, if there are any records */
    bool fresh;            /* whether the search is new, so that the records are still to be made */

    /* Scratch space. */
    MeetingRoom room;
    ContactPoints found;
    ARRAY(ContactPoint *) chosen;
    ARRAY(Heritage) heritages;
} ShapedContacts;

/* The record of a pair, or null. `next` is a place in the records, for pairs that are taken in order. */
static inline ShapedRecord *shaped_record_of(const ShapedContacts *shaped, size_t *next, size_t pair) {
    return *next < shaped->records.count && shaped->records.at[*next].pair == pair
               ? &shaped->records.at[(*next)++]
               : NULL;
}

/* The caller sets `has_cuts`. */
ShapedRecord *shaped_record_add(ShapedContacts *shaped, const Search *search, size_t index,
                                const ShapedPair *pair, double envelope);

/* Once the search has measured its detours. */
void shaped_measure_excursions(ShapedContacts *shaped, const Search *search, double step);

/* Orders the `chosen` points by feature, and makes their features differ. Then it gives each of the pair's
   cached impulses to the point that continues it, in `impulses`. */
void shaped_inherit(ShapedContacts *shaped, CachedPair pair, bool same_step);

void shaped_contacts_free(ShapedContacts *shaped);
