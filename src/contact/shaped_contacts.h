/* The pairs that have no closed form. Their points are found once for each search, and kept for its rounds.
 */
#pragma once

#include "contact/cluster_pairs.h"
#include "contact/excursions.h"
#include "contact/spring_history.h"

typedef struct ShapedContacts {
    ARRAY(ShapedRecord) records; /* in the order of the pairs */
    ContactPoints points;
    Excursions excursions; /* by the latest check, if there are any records */
    Clusters clusters;
    bool fresh; /* whether the search is new, so that the records are still to be made */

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

/* How many are those of earlier pairs. */
size_t shaped_records_before(const ShapedContacts *shaped, size_t pair);

/* The caller sets `has_cuts`, and has the clusters make their points once the tile's records are added. */
ShapedRecord *shaped_record_add(ShapedContacts *shaped, const Search *search, size_t index,
                                const ShapedPair *pair, double envelope);

/* Finds the points of a record that is pending. */
void shaped_record_meet(ShapedContacts *shaped, const Search *search, ShapedRecord *record, double envelope,
                        double step);

/* Once the search has measured its detours. */
void shaped_measure_excursions(ShapedContacts *shaped, const Search *search, double step);

/* Orders the `chosen` points by feature, and makes their features differ. Then it gives each of the pair's
   cached impulses to the point that continues it, in `impulses`. */
void shaped_inherit(ShapedContacts *shaped, CachedPair pair, bool same_step);

void shaped_contacts_free(ShapedContacts *shaped);
