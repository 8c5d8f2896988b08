/* Each loop here is free of branches that cannot be foreseen, so that the processor overlaps its pairs. */
#include "contact/other_pairs.h"

#include "contact/envelope.h"
#include "contact/laws/registry.h"

static bool are_tumblers(const Scene *scene, Collider host, Collider guest) {
    return !scene_entry_is_named(scene, host.body->entry) &&
           !scene_entry_is_named(scene, guest.body->entry) && !both_spheres(host, guest);
}

static inline double reach_of(const Selection *selection, Pair pair, CachedPair memory) {
    const Step *step = selection->step;
    Collider host = search_collider(selection->search, pair.host),
             guest = search_collider(selection->search, pair.guest);
    double reach = envelope_of(host, guest, selection->jolt, step->length);
    if (are_tumblers(step->scene, host, guest))
        reach *= SHARE_AMONG_TUMBLERS;
    if (step->controls->uses.pull)
        reach = greater(reach,
                        1.001 * laws_reach(controls_laws(step->controls, host.body->entry, guest.body->entry),
                                           pair_size(host, guest)));
    if (step->rounds > 0 && memory.points < memory.end)
        reach +=
            recoil_of(selection->search, pair.host, step) + recoil_of(selection->search, pair.guest, step);
    return reach;
}

static void prefetch_pair(const Search *search, size_t pair) {
    const int32_t both[] = {search->pairs.at[pair].host, search->pairs.at[pair].guest};
    for (int side = 0; side < 2; side++) {
        prefetch_record(&search->domain->bodies.at[both[side]], offsetof(Body, orientation) + sizeof(Quat));
        prefetch_record(&search->motions.at[both[side]].next, sizeof(Twist));
    }
}

static void find_reaches(const Selection *selection) {
    OtherPair *others = selection->narrow->others.at;
    for (size_t i = 0, count = selection->narrow->others.count; i < count; i++) {
        if (i + LOOK_AHEAD < count)
            prefetch_pair(selection->search, others[i + LOOK_AHEAD].pair);
        others[i].reach = reach_of(selection, selection->search->pairs.at[others[i].pair], *others[i].memory);
    }
}

static void add_records(const Selection *selection) {
    NarrowPhase *narrow = selection->narrow;
    const Search *search = selection->search;
    double step = selection->step->length;
    clusters_begin_tile(&narrow->shaped.clusters);
    for (const OtherPair *other = narrow->others.at; other < narrow->others.at + narrow->others.count;
         other++) {
        Pair pair = search->pairs.at[other->pair];
        ShapedPair met = {search_collider(search, pair.host), search_collider(search, pair.guest), step,
                          NULL};
        if (both_spheres(met.host, met.guest) || is_sphere_pair(met.host, met.guest, step))
            continue;
        shaped_record_add(&narrow->shaped, search, other->pair, &met, other->reach)->has_cuts =
            cuts_of(&narrow->cuts, met.host, met.guest).count > 0;
    }
    clusters_make_points(&narrow->shaped.clusters, search, narrow->shaped.records.at, &narrow->shaped.points);
}

/* Only a weld does without points. */
static void drop_pairs_without_points(const Selection *selection, size_t next_record) {
    NarrowPhase *narrow = selection->narrow;
    const bool has_welds = selection->step->controls->uses.welds;
    OtherPair *kept = narrow->others.at;
    for (const OtherPair *other = kept, *end = kept + narrow->others.count; other < end; other++) {
        ShapedRecord *record = shaped_record_of(&narrow->shaped, &next_record, other->pair);
        narrow->misses.is_held.at[other->pair] = false;
        *kept = (OtherPair){other->pair, other->memory, other->reach, record};
        kept += !record || (record->count > 0) | record->is_pending | record->has_cuts | has_welds;
    }
    narrow->others.count = (size_t)(kept - narrow->others.at);
}

void sift_other_pairs(const Selection *selection) {
    NarrowPhase *narrow = selection->narrow;
    if (narrow->others.count == 0)
        return;
    size_t first_record = shaped_records_before(&narrow->shaped, narrow->others.at[0].pair);
    if (narrow->shaped.fresh) {
        find_reaches(selection);
        add_records(selection);
    }
    drop_pairs_without_points(selection, first_record);
    if (!narrow->shaped.fresh)
        find_reaches(selection);
}
