#include "contact/selection.h"

#include "base/prefetch.h"
#include "contact/envelope.h"
#include "contact/grain_contacts.h"
#include "contact/laws/registry.h"
#include "contact/other_pairs.h"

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

static void make_offer(const Selection *selection, const OtherPair *other, Offer *offer) {
    offer->pair = selection->search->pairs.at[other->pair];
    offer->host = search_collider(selection->search, offer->pair.host);
    offer->guest = search_collider(selection->search, offer->pair.guest);
    offer->reach = other->reach;
    offer->memory = *other->memory;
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
    PairCuts cuts = cuts_of(&selection->narrow->cuts, offer->host, offer->guest);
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

static void select_pair(const Selection *selection, const OtherPair *other) {
    const Controls *controls = selection->step->controls;
    ShapedRecord *record = other->record;
    Offer offer;
    make_offer(selection, other, &offer);
    size_t first = selection->narrow->chosen.count;
    bool welded = controls->uses.welds && select_weld(selection, &offer, first);
    if (record && record->is_pending && !welded)
        shaped_record_meet(&selection->narrow->shaped, selection->search, record, offer.reach,
                           selection->step->length);
    if (record)
        record->is_pending = false;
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

static void prefetch_features(const Selection *selection, const OtherPair *other) {
    if (!other->record || !other->record->is_pending)
        return;
    const Body *bodies = selection->search->domain->bodies.at;
    Pair pair = selection->search->pairs.at[other->pair];
    closest_memo_prefetch(&selection->narrow->shaped.room.memo, bodies[pair.host].id, bodies[pair.guest].id);
}

/* The contacts of grains and the others take turns, so that all lie in the order of their pairs. */
static void select_tile(const Selection *selection, size_t tile) {
    NarrowPhase *narrow = selection->narrow;
    choose_grains(selection, tile);
    sift_other_pairs(selection);
    for (const OtherPair *other = narrow->others.at, *end = other + narrow->others.count; other < end;
         other++) {
        add_grains_before(selection, other->pair);
        if (end - other > LOOK_AHEAD / 4)
            prefetch_features(selection, other + LOOK_AHEAD / 4);
        size_t before = narrow->chosen.count;
        select_pair(selection, other);
        narrow->misses.is_held.at[other->pair] = narrow->chosen.count > before;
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
    array_resize(&narrow->misses.is_held, search->pairs.count);
    select_tile(&selection, tile);
    list_chosen(table, narrow->chosen.at, narrow->chosen.count);
    if (table->has_elasticity)
        list_elasticity(table, narrow->chosen.at, narrow->chosen.count, search->domain->bodies.at, step);
}

void narrow_begin_round(NarrowPhase *narrow, ContactTable *table, bool search_is_new, const Step *step) {
    if (step->rounds == 0)
        narrow->cuts.all.count = narrow->cuts.sorted = 0;
    if (search_is_new) {
        narrow->shaped.records.count = narrow->shaped.points.count = 0;
        clusters_forget(&narrow->shaped.clusters);
    }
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
    free_all(narrow->cuts.all.at, narrow->misses.in_tile.at, narrow->misses.is_held.at,
             narrow->misses.suspects.at, narrow->chosen.at, narrow->remembered.at, narrow->grains.at,
             narrow->others.at, narrow->batch);
}
