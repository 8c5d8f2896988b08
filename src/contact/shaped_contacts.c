#include "contact/shaped_contacts.h"

#include "base/cube_root.h"
#include "collision/point_feature.h"

/* How much the direction of an impulse counts beside its place, for points that lie together as in a corner.
 */
#define DIRECTION_WEIGHT 1e-3

#define SINKAGE_MARGIN 2     /* because friction tilts a sliding body onto its front edge */
#define LARGEST_SINKAGE 0.03 /* in radii */

/* How far a body would sink into this fixed one under the force that bore it in the last step. */
static double sinkage_of(const Controls *controls, const ShapedPair *pair) {
    const Body *host = pair->host.body, *guest = pair->guest.body;
    if (!controls->uses.compliance || body_is_fixed(host) == body_is_fixed(guest))
        return 0;
    const Body *borne = body_is_fixed(host) ? guest : host;
    const Laws *laws = controls_laws(controls, host->entry, guest->entry);
    double size = pair_size(pair->host, pair->guest),
           sinkage = SINKAGE_MARGIN * laws->compliance * borne->mass * borne->jolt / pair->step;
    if (laws->modulus > 0) {
        double root = cube_root(0.75 * borne->mass * borne->jolt / pair->step / (laws->modulus * sqrt(size)));
        sinkage += SINKAGE_MARGIN * root * root;
    }
    return lesser(sinkage, LARGEST_SINKAGE * size);
}

static int compare_records(const void *a, const void *b) {
    return COMPARE(((const ShapedRecord *)a)->pair, ((const ShapedRecord *)b)->pair);
}

size_t shaped_records_before(const ShapedContacts *shaped, size_t pair) {
    return count_before(&(ShapedRecord){.pair = pair}, shaped->records.at, shaped->records.count,
                        sizeof(ShapedRecord), compare_records);
}

ShapedRecord *shaped_record_add(ShapedContacts *shaped, const Search *search, size_t index,
                                const ShapedPair *pair, double envelope) {
    shaped->room.memo.pairs_expected = shaped->records.count;
    ShapedRecord *record = array_push(&shaped->records);
    Pair searched = search->pairs.at[index];
    record->pair = index;
    record->size = pair_size(pair->host, pair->guest);
    record->sinkage = sinkage_of(search->controls, pair);
    record->drift = vec3_length(vec3_sub(search_travel(search, (size_t)searched.host),
                                         search_travel(search, (size_t)searched.guest)));
    record->end_gap = -INFINITY;
    record->first = (uint32_t)shaped->points.count;
    record->count = 0;
    record->is_of_clusters = record->has_passed = false;
    record->start = (Separation){.gap = spheres_gap(pair->host, pair->guest)};
    if (are_clusters(pair->host, pair->guest))
        clusters_add_pair(&shaped->clusters, search, shaped->records.at, shaped->records.count - 1, envelope,
                          pair->step);
    else
        record->is_pending = spheres_clearance(pair->host, pair->guest, pair->step) < envelope;
    return record;
}

void shaped_record_meet(ShapedContacts *shaped, const Search *search, ShapedRecord *record, double envelope,
                        double step) {
    Pair pair = search->pairs.at[record->pair];
    ShapedPair met = {search_collider(search, pair.host), search_collider(search, pair.guest), step,
                      &shaped->room};
    record->first = (uint32_t)shaped->points.count;
    record->start = shaped_contacts(&met, record->sinkage, envelope, &shaped->points);
    record->count = (uint32_t)shaped->points.count - record->first;
}

void shaped_measure_excursions(ShapedContacts *shaped, const Search *search, double step) {
    if (shaped->records.count == 0)
        return;
    if (shaped->fresh) {
        excursions_begin(&shaped->excursions, search);
        for (size_t i = 0; i < shaped->records.count; i++)
            excursions_add(&shaped->excursions, search->pairs.at[shaped->records.at[i].pair]);
    }
    excursions_measure(&shaped->excursions, search, shaped->fresh, step);
    clusters_follow_solve(&shaped->clusters, search, step);
}

static void order_by_feature(ContactPoint **points, size_t count) {
    for (size_t i = 1; i < count; i++) {
        ContactPoint *point = points[i];
        size_t place = i;
        for (; place > 0 && points[place - 1]->feature > point->feature; place--)
            points[place] = points[place - 1];
        points[place] = point;
    }
    for (size_t i = 1; i < count; i++)
        if (points[i]->feature <= points[i - 1]->feature)
            points[i]->feature = points[i - 1]->feature + 1;
}

/* Returns `count` if there is none. */
static size_t heir_of(const CachedContact *cached, ContactPoint *const *points, size_t count,
                      bool same_step) {
    size_t heir = count;
    double least = INFINITY, strength = vec3_length(cached->impulse);
    for (size_t i = 0; i < count; i++) {
        if (same_step && points[i]->feature == cached->feature)
            return i;
        if (strength == 0)
            continue;
        double facing = vec3_dot(cached->impulse, points[i]->normal) / strength;
        double distance =
            feature_distance(cached->feature, points[i]->feature) + DIRECTION_WEIGHT * (1 - facing);
        if (facing > 0 && distance < least) {
            least = distance;
            heir = i;
        }
    }
    return heir;
}

void shaped_inherit(ShapedContacts *shaped, CachedPair pair, bool same_step) {
    size_t points = shaped->chosen.count;
    order_by_feature(shaped->chosen.at, points);
    array_reset_zeroed(&shaped->heritages, points + 1);
    for (const CachedContact *cached = pair.points; cached < pair.end; cached++) {
        Heritage *heir = &shaped->heritages.at[heir_of(cached, shaped->chosen.at, points, same_step)],
                 left = heritage_of(pair, cached);
        *heir = (Heritage){vec3_add(heir->impulse, left.impulse), vec3_add(heir->spring, left.spring)};
    }
}

void shaped_contacts_free(ShapedContacts *shaped) {
    meeting_room_free(&shaped->room);
    free_all(shaped->records.at, shaped->points.at, shaped->found.at, shaped->chosen.at,
             shaped->heritages.at);
    clusters_free(&shaped->clusters);
    excursions_free(&shaped->excursions);
}
