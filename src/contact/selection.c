#include "contact/selection.h"

#include "base/prefetch.h"
#include "contact/envelope.h"
#include "contact/grain_contacts.h"
#include "contact/laws/registry.h"

/* One pair's part of a selection. */
typedef struct Offer {
    Pair pair;
    Collider host, guest;
    double reach;
    CachedPair memory;
} Offer;

static bool has_pair_laws(const Controls *controls) {
    return controls->uses.pair_laws || controls->uses.resistance;
}

static bool are_tumblers(const Scene *scene, Collider host, Collider guest) {
    return !scene_entry_is_named(scene, host.body->entry) &&
           !scene_entry_is_named(scene, guest.body->entry) && !both_spheres(host, guest);
}

static void make_offer(const Selection *selection, Pair pair, CachedPair memory, Offer *offer) {
    const Controls *controls = selection->step->controls;
    Collider host = search_collider(selection->search, pair.host),
             guest = search_collider(selection->search, pair.guest);
    double reach = envelope_of(host, guest, selection->jolt, selection->step->length);
    if (are_tumblers(selection->step->scene, host, guest))
        reach *= SHARE_AMONG_TUMBLERS;
    if (controls->uses.pull)
        reach =
            greater(reach, 1.001 * laws_reach(controls_laws(controls, host.body->entry, guest.body->entry),
                                              pair_size(host, guest)));
    if (memory.points < memory.end)
        reach += recoil_of(selection->search, pair.host, selection->step) +
                 recoil_of(selection->search, pair.guest, selection->step);
    offer->pair = pair;
    offer->host = host;
    offer->guest = guest;
    offer->reach = reach;
    offer->memory = memory;
}

static void note_touches(const Selection *selection, const NewContact *contact, size_t index) {
    const Scene *scene = selection->step->scene;
    for (int side = 0; side < 2; side++) {
        int32_t body = side == 0 ? contact->host : contact->guest,
                entry = selection->search->domain->bodies.at[body].entry;
        if (scene_entry_is_named(scene, entry) && body_is_watched(&selection->step->controls->bodies[entry]))
            *array_push(&selection->table->named_touches) =
                (NamedTouch){index,
                             entry,
                             body,
                             side == 0 ? 1 : -1,
                             side == 0 ? contact->point.arm_a : contact->point.arm_b,
                             contact->point.normal};
    }
}

static void take_point(const Selection *selection, const Offer *offer, ContactPoint *point,
                       Heritage heritage) {
    Collider host = offer->host, guest = offer->guest;
    point->held = true;
    NewContact *contact = array_push(&selection->narrow->chosen);
    /* A copy, because a compound literal of this size is first cleared by a slow string instruction. */
    static const NewContact blank;
    *contact = blank;
    contact->host = offer->pair.host;
    contact->guest = offer->pair.guest;
    contact->is_old = offer->memory.histories < offer->memory.end;
    contact->is_uneven = outweighs(host.body, guest.body) || outweighs(guest.body, host.body);
    contact->point = *point;
    contact->size = pair_size(host, guest);
    contact->impulse = selection->warm ? heritage.impulse : vec3_all(0);
    if (selection->step->controls->uses.spring_history)
        spring_recall(contact, heritage, spins_of(host.body, guest.body), selection->step);
    if (vec3_dot(heritage.impulse, heritage.impulse) == 0) {
        double step = selection->step->length;
        contact->warmth = warmth_of(host.body->jolt, guest.body->jolt,
                                    point->gap + contact_opening(host, guest, point, step), step);
    }
    note_touches(selection, contact, selection->table->contacts.count + selection->narrow->chosen.count - 1);
}

static void offer_point(const Selection *selection, const Offer *offer, ContactPoint *point, double reach) {
    const CachedContact *cached = offer->memory.points, *end = offer->memory.end;
    while (cached < end && cached->feature != point->feature)
        cached++;
    if (cached < end || point->clearance < reach)
        take_point(selection, offer, point,
                   cached < end ? heritage_of(offer->memory, cached) : (Heritage){0});
}

static void select_sphere_pair(const Selection *selection, const Offer *offer) {
    double step = selection->step->length;
    if (both_spheres(offer->host, offer->guest) && offer->memory.points == offer->memory.end &&
        spheres_clearance(offer->host, offer->guest, step) >= offer->reach)
        return;
    ContactPoint points[MOST_SPHERE_POINTS];
    int count = sphere_pair_contacts(offer->host, offer->guest, step, points);
    for (int i = 0; i < count; i++)
        offer_point(selection, offer, &points[i], offer->reach);
    PairCuts cuts =
        points[0].curved_wall ? cuts_of(&selection->narrow->cuts, offer->host, offer->guest) : (PairCuts){0};
    for (size_t i = 0; i < cuts.count; i++)
        offer_point(selection, offer, &cuts.at[i].point, INFINITY);
}

static void select_shaped_pair(const Selection *selection, const Offer *offer, const ShapedRecord *record) {
    ShapedContacts *shaped = &selection->narrow->shaped;
    PairCuts cuts =
        record->has_cuts ? cuts_of(&selection->narrow->cuts, offer->host, offer->guest) : (PairCuts){0};
    shaped->chosen.count = 0;
    // NOLINTBEGIN(bugprone-sizeof-expression): the items are pointers.
    for (size_t i = record->first; i < record->first + record->count; i++)
        *array_push(&shaped->chosen) = &shaped->points.at[i];
    for (size_t i = 0; i < cuts.count; i++)
        *array_push(&shaped->chosen) = &cuts.at[i].point;
    // NOLINTEND(bugprone-sizeof-expression)
    if (shaped->chosen.count == 0)
        return;
    shaped_inherit(shaped, offer->memory, selection->step->rounds > 0);
    for (size_t i = 0; i < shaped->chosen.count; i++) {
        ContactPoint *point = shaped->chosen.at[i];
        Vec3 impulse = shaped->heritages.at[i].impulse;
        if (point->held || vec3_dot(impulse, impulse) > 0 ||
            point->gap +
                    lesser(contact_opening(offer->host, offer->guest, point, selection->step->length), 0) <
                offer->reach)
            take_point(selection, offer, point, shaped->heritages.at[i]);
    }
}

/* If the pair is welded, that takes the place of its chosen contacts. */
static bool select_weld(const Selection *selection, const Offer *offer, size_t first) {
    PairPoints points;
    selection_gather_points(selection, &offer->host, &offer->guest, &offer->memory, first, &points);
    ContactTable *table = selection->table;
    NewContact weld = {offer->pair.host, offer->pair.guest, .size = points.size, .is_welded = true};
    if (!points.laws->welds || !laws_join(&points, &weld.point))
        return false;
    const Vec3 *torque = cached_history(offer->memory, TORQUE_FEATURE);
    for (const CachedContact *cached = offer->memory.points; cached < offer->memory.end && selection->warm;
         cached++)
        weld.impulse = vec3_add(weld.impulse, cached->impulse);
    weld.torque = torque && selection->warm ? *torque : vec3_all(0);
    while (table->named_touches.count > 0 &&
           table->named_touches.at[table->named_touches.count - 1].contact >= points.first)
        table->named_touches.count--;
    selection->narrow->chosen.count = first;
    *array_push(&selection->narrow->chosen) = weld;
    note_touches(selection, &weld, points.first);
    return true;
}

static void record_pair(const Selection *selection, const Offer *offer, size_t index, double envelope) {
    NarrowPhase *narrow = selection->narrow;
    ShapedPair pair = {offer->host, offer->guest, selection->step->length, &narrow->shaped.room};
    shaped_record_add(&narrow->shaped, selection->search, index, &pair, envelope)->has_cuts =
        cuts_of(&narrow->cuts, offer->host, offer->guest).count > 0;
}

/* A pair that an earlier round has found no points for has none now. Only a weld does without. */
static bool skip_pair_without_points(const Selection *selection, size_t index) {
    NarrowPhase *narrow = selection->narrow;
    size_t next = narrow->next_record;
    const ShapedRecord *record = shaped_record_of(&narrow->shaped, &next, index);
    if (!record || record->count > 0 || record->has_cuts || selection->step->controls->uses.welds)
        return false;
    narrow->next_record = next;
    return true;
}

static void select_pair(const Selection *selection, size_t index, CachedPair memory) {
    if (skip_pair_without_points(selection, index))
        return;
    const Controls *controls = selection->step->controls;
    ShapedContacts *shaped = &selection->narrow->shaped;
    Offer offer;
    make_offer(selection, selection->search->pairs.at[index], memory, &offer);
    double step = selection->step->length;
    size_t first = selection->narrow->chosen.count;
    bool welded = controls->uses.welds && select_weld(selection, &offer, first);
    if (shaped->fresh && !both_spheres(offer.host, offer.guest) &&
        !is_sphere_pair(offer.host, offer.guest, step))
        record_pair(selection, &offer, index, welded ? -INFINITY : offer.reach);
    const ShapedRecord *record = shaped_record_of(shaped, &selection->narrow->next_record, index);
    if (welded)
        return;
    if (record)
        select_shaped_pair(selection, &offer, record);
    else
        select_sphere_pair(selection, &offer);
    if (has_pair_laws(controls) && selection->narrow->chosen.count > first &&
        !(controls->bonding && select_weld(selection, &offer, first)))
        selection_apply_laws(selection, offer.host, offer.guest, offer.memory, first);
}

static void prefetch_pair(const Search *search, size_t pair) {
    const int32_t both[] = {search->pairs.at[pair].host, search->pairs.at[pair].guest};
    for (int side = 0; side < 2; side++) {
        prefetch_record(&search->domain->bodies.at[both[side]], offsetof(Body, orientation) + sizeof(Quat));
        prefetch_record(&search->motions.at[both[side]].next, sizeof(Twist));
    }
}

/* Once its bodies have come. */
static void prefetch_features(const Selection *selection, size_t index) {
    const Body *bodies = selection->search->domain->bodies.at;
    Pair pair = selection->search->pairs.at[index];
    closest_memo_prefetch(&selection->narrow->shaped.room.memo, bodies[pair.host].id, bodies[pair.guest].id);
}

/* The contacts of grains and the others take turns, so that all lie in the order of their pairs. */
static void select_tile(const Selection *selection, size_t tile) {
    NarrowPhase *narrow = selection->narrow;
    choose_grains(selection, tile);
    for (size_t i = 0; i < narrow->others.count; i++) {
        OtherPair other = narrow->others.at[i];
        add_grains_before(selection, other.pair);
        if (i + LOOK_AHEAD / 2 < narrow->others.count)
            prefetch_pair(selection->search, narrow->others.at[i + LOOK_AHEAD / 2].pair);
        if (narrow->shaped.fresh && i + LOOK_AHEAD / 4 < narrow->others.count)
            prefetch_features(selection, narrow->others.at[i + LOOK_AHEAD / 4].pair);
        size_t before = narrow->chosen.count;
        select_pair(selection, other.pair, *other.memory);
        narrow->misses.is_held.at[other.pair] = narrow->chosen.count > before;
    }
    add_grains_before(selection, SIZE_MAX);
}

static void fetch_bodies(const Search *search, const Tile *tile) {
    for (int32_t i = tile->first; i < tile->end; i++)
        fetch_bytes(&search->domain->bodies.at[i], offsetof(Body, sleep) + CACHE_LINE - 1);
}

static void list_chosen(ContactTable *table, const NewContact *chosen, size_t count) {
    array_reserve(&table->contacts, table->contacts.count + count);
    for (const NewContact *contact = chosen; contact < chosen + count; contact++)
        table->contacts.at[table->contacts.count++] =
            (Contact){contact->host,
                      contact->guest,
                      contact->point.feature,
                      .leeway = contact->leeway,
                      .yields = contact->give > 0,
                      .welded = contact->is_welded,
                      .is_old = contact->is_old,
                      .is_uneven = contact->is_uneven,
                      .gap = either(contact->give == 0, contact->point.gap, -contact->sunk),
                      .size = contact->size};
    for (size_t i = 0; i < count && table->has_geometry; i++)
        *array_push(&table->geometry) =
            (ContactGeometry){chosen[i].point.normal, {chosen[i].point.arm_a, chosen[i].point.arm_b}};
    *array_push(&table->tile_start) = table->contacts.count;
}

/* The laws have given the rest. */
static void list_elasticity(ContactTable *table, const NewContact *chosen, size_t count, const Body *bodies,
                            const Step *step) {
    array_extend_zeroed(&table->elasticity, table->contacts.count);
    Elasticity *own = table->elasticity.at + table->contacts.count - count;
    for (const NewContact *contact = chosen; contact < chosen + count; contact++, own++) {
        own->shear_give = contact->shear_give;
        own->pull = contact->pull / step->span;
        own->is_followed =
            step->length * step->length * bodies_mobility(&bodies[contact->host], &bodies[contact->guest]) <
            contact->give;
    }
}

static int compare_records(const void *a, const void *b) {
    return COMPARE(((const ShapedRecord *)a)->pair, ((const ShapedRecord *)b)->pair);
}

static size_t first_record_from(const ShapedContacts *shaped, size_t pair) {
    return count_before(&(ShapedRecord){.pair = pair}, shaped->records.at, shaped->records.count,
                        sizeof(ShapedRecord), compare_records);
}

void narrow_add_tile(NarrowPhase *narrow, ContactTable *table, const Search *search, size_t tile,
                     const Step *step) {
    const Tile *own = &search->domain->tiles.at[tile];
    bool is_idle = search->lists_dormant || search->tile_start.at[tile] == search->tile_start.at[tile + 1];
    Selection selection = {narrow,
                           table,
                           search,
                           step,
                           spreading_jolt(search, own),
                           step->controls->solver.warm_start || step->rounds > 0};
    if (!is_idle)
        fetch_bodies(search, own);
    narrow->chosen.count = 0;
    narrow->next_record = first_record_from(&narrow->shaped, search->tile_start.at[tile]);
    array_resize(&narrow->misses.is_held, search->pairs.count);
    select_tile(&selection, tile);
    list_chosen(table, narrow->chosen.at, narrow->chosen.count);
    if (table->has_elasticity)
        list_elasticity(table, narrow->chosen.at, narrow->chosen.count, search->domain->bodies.at, step);
}

void narrow_begin_round(NarrowPhase *narrow, ContactTable *table, bool search_is_new, const Step *step) {
    if (step->rounds == 0)
        narrow->cuts.all.count = narrow->cuts.sorted = 0;
    if (search_is_new)
        narrow->shaped.records.count = narrow->shaped.points.count = 0;
    narrow->shaped.fresh = search_is_new;
    table->contacts.count = table->geometry.count = table->closings.count = table->springs.count = 0;
    table->named_touches.count = table->histories.count = table->welds.count = table->elasticity.count = 0;
    array_reset_zeroed(&table->tile_start, 1);
}

void narrow_continue_round(NarrowPhase *narrow) {
    narrow->shaped.fresh = false;
}

void narrow_free(NarrowPhase *narrow) {
    shaped_contacts_free(&narrow->shaped);
    free_all(narrow->cuts.all.at, narrow->misses.in_tile.at, narrow->misses.is_held.at, narrow->chosen.at,
             narrow->remembered.at, narrow->grains.at, narrow->others.at, narrow->batch);
}
