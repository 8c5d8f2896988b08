#include "measure/overlap.h"

/* For pairs that are taken in order. */
static bool is_welded(ContactRun *contacts, Pair pair) {
    bool welded = false;
    for (; contacts->next < contacts->end && contacts->next->host == pair.host &&
           contacts->next->guest == pair.guest;
         contacts->next++)
        welded = contacts->next->welded;
    return welded;
}

/* The halves of a crushed grain begin in each other. */
static bool may_be_halves(const Controls *controls, const Body *host, const Body *guest) {
    return host->entry == guest->entry && controls_material(controls, host->entry)->crushing.strength > 0;
}

/* Without a root. */
static inline bool are_plainly_shallow(const Search *search, Pair pair, double deepest) {
    const Body *host = &search->domain->bodies.at[pair.host], *guest = &search->domain->bodies.at[pair.guest];
    Vec3 apart = vec3_sub(host->position, guest->position);
    double least =
        host->radius + guest->radius - lesser(deepest, DEEP_OVERLAP * lesser(host->radius, guest->radius));
    return isfinite(pair.clearance) && vec3_dot(apart, apart) > least * least * (1 + 1e-12);
}

/* Without a look at its bodies. */
static inline bool ends_plainly_shallow(const ShapedContacts *shaped, const ShapedRecord *record, Pair pair,
                                        double deepest) {
    return record->end_gap > -INFINITY &&
           record->end_gap - excursions_mismatch_bound(&shaped->excursions, pair) >
               -lesser(deepest, DEEP_OVERLAP * record->size);
}

/* Images and welds need a look at each pair. */
static bool has_quick_tests(const Search *search) {
    return !search->domain->cell.periodic && !search->controls->uses.welds;
}

void overlaps_follow_movement(const Search *search, ShapedContacts *shaped) {
    if (shaped->records.count > 0 && has_quick_tests(search))
        excursions_compare(&shaped->excursions, search);
}

/* Over all pairs that were searched, not only the contacts, and from the bodies' true positions. A shaped
pair need only be shown to be less deep than the tile's deepest so far, and not `deep` for its size. */
double deepest_overlap(const Search *search, ShapedContacts *shaped, size_t tile, size_t *next_record,
                       ContactRun contacts, double *deep) {
    double deepest = 0;
    bool may_be_quick = has_quick_tests(search);
    for (size_t i = search->tile_start.at[tile]; i < search->tile_start.at[tile + 1]; i++) {
        const ShapedRecord *record = shaped_record_of(shaped, next_record, i);
        if (may_be_quick && (record ? ends_plainly_shallow(shaped, record, search->pairs.at[i], deepest)
                                    : are_plainly_shallow(search, search->pairs.at[i], deepest)))
            continue;
        Collider host = search_collider(search, search->pairs.at[i].host),
                 guest = search_collider(search, search->pairs.at[i].guest);
        Body image;
        if (search->domain->cell.periodic) {
            image = search_guest_near(search, guest.body, host.body);
            guest.body = &image;
        }
        if (search->controls->uses.welds && is_welded(&contacts, search->pairs.at[i]))
            continue;
        double gap = spheres_gap(host, guest);
        double size = pair_size(host, guest), noticed = lesser(deepest, DEEP_OVERLAP * size);
        if (gap < -noticed && record && record->end_gap > -noticed)
            gap = greater(record->end_gap -
                              excursions_mismatch(&shaped->excursions, search->pairs.at[i], host, guest),
                          gap);
        if (gap < -noticed && !both_spheres(host, guest))
            gap = record ? shaped_nearness((ShapedPair){host, guest, 0, &shaped->room}, record->start.normal,
                                           -noticed)
                               .gap
                         : sphere_pair_clearance(host, guest, 0);
        deepest = greater(-gap, deepest);
        if (-gap > DEEP_OVERLAP * size && !may_be_halves(search->controls, host.body, guest.body))
            *deep += -gap > DEEP_SQUEEZE * size ||
                     !laws_yield(controls_laws(search->controls, host.body->entry, guest.body->entry));
    }
    return deepest;
}
