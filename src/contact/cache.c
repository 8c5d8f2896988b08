#include "contact/cache.h"

#include "contact/dormant.h"
#include "model/sinks.h"

typedef struct Keeper {
    Domain *domain;
    const ContactTable *table;
    const Search *search;
    const Step *step;
    bool moved; /* whether the step is over, so that only what bears load is kept, in the new tiles */
    size_t next_history;
    const bool *leaves; /* by body; null if none does */
    const bool *wanted; /* by tile; null for all */
    /* Of the pair in hand. */
    CachedContact key;
    double sign;
    ContactCache *into;
} Keeper;

static inline void keep(const Keeper *keeper, int32_t feature, Vec3 impulse) {
    *array_push(keeper->into) = (CachedContact){keeper->key.tile, feature, keeper->key.host,
                                                keeper->key.guest, vec3_scale(keeper->sign, impulse)};
}

/* False if one of the two is about to leave. */
static bool address_pair(Keeper *keeper, const Contact *contact, TileKey old_tile) {
    Domain *domain = keeper->domain;
    const Body *host = &domain->bodies.at[contact->host], *guest = &domain->bodies.at[contact->guest];
    bool swapped = false;
    if (keeper->leaves && (keeper->leaves[contact->host] || keeper->leaves[contact->guest]))
        return false;
    if (keeper->moved && domain->cell.periodic &&
        (tile_is_global(guest->tile) ||
         !cell_is_plainly_nearest(&domain->cell, vec3_sub(guest->position, host->position)))) {
        Body image = search_guest_near(keeper->search, guest, host);
        swapped = body_hosts(&image, host);
    } else if (keeper->moved) {
        swapped = body_hosts(guest, host);
    }
    keeper->key = swapped ? (CachedContact){.tile = guest->tile, .host = guest->id, .guest = host->id}
                          : (CachedContact){.tile = host->tile, .host = host->id, .guest = guest->id};
    keeper->sign = swapped ? -1 : 1;
    keeper->into = swapped || !tile_equal(host->tile, old_tile) ? &domain->loose_cache : &domain->cache;
    return true;
}

/* Keeps the pair's histories from `first` on, as far as their features lie below `feature`. */
static size_t keep_histories(const Keeper *keeper, size_t first, int32_t feature) {
    const PairHistory *histories = keeper->table->histories.at;
    for (; first < keeper->next_history && histories[first].feature < feature; first++)
        if (histories[first].lifetime != HISTORY_ENDED)
            keep(keeper, histories[first].feature, histories[first].numbers);
    return first;
}

/* Their features run against those of the points. */
static void keep_springs(const Keeper *keeper, size_t first, size_t end) {
    const ContactTable *table = keeper->table;
    for (size_t i = end; i-- > first;) {
        Vec3 force = table->springs.at[i].force;
        if (vec3_dot(force, force) > 0 && (!keeper->moved || table->contacts.at[i].bears))
            keep(keeper, spring_feature(table->contacts.at[i].feature), force);
    }
}

static void keep_pair(Keeper *keeper, size_t first, size_t end, TileKey old_tile) {
    const ContactTable *table = keeper->table;
    size_t history = keeper->next_history;
    bool loaded = !keeper->moved;
    while (keeper->next_history < table->histories.count &&
           table->histories.at[keeper->next_history].contact == first)
        loaded |= table->histories.at[keeper->next_history++].lifetime == HISTORY_ALONE;
    for (size_t i = first; i < end; i++)
        loaded |= table->contacts.at[i].bears;
    if (!loaded || !address_pair(keeper, &table->contacts.at[first], old_tile))
        return;
    if (table->springs.count > 0)
        keep_springs(keeper, first, end);
    Vec3 torque = {0};
    for (size_t i = first; i < end && table->torques.count > 0; i++)
        torque = vec3_add(torque, table->torques.at[i]);
    history = keep_histories(keeper, history, TORQUE_FEATURE);
    if (vec3_dot(torque, torque) > 0)
        keep(keeper, TORQUE_FEATURE, torque);
    keep_histories(keeper, history, 0);
    for (size_t i = first; i < end; i++)
        if (!keeper->moved || table->contacts.at[i].bears)
            keep(keeper, table->contacts.at[i].feature, table->impulses.at[i]);
}

/* The contacts that bear load or begin a pair with a history. It cannot be foreseen which those are. */
static void list_worth_keeping(const Keeper *keeper, size_t tile, Indices *list) {
    const ContactTable *table = keeper->table;
    size_t history = keeper->next_history, first = table->tile_start.at[tile],
           end = table->tile_start.at[tile + 1], count = 0;
    array_reserve(list, end - first);
    for (size_t i = first; i < end; i++) {
        bool has_history = false;
        for (; history < table->histories.count && table->histories.at[history].contact == i; history++)
            has_history = true;
        list->at[count] = (int32_t)i;
        count += table->contacts.at[i].bears | has_history | !keeper->moved;
    }
    list->count = count;
}

static void keep_tile(Keeper *keeper, size_t tile, Indices *list) {
    const ContactTable *table = keeper->table;
    while (keeper->next_history < table->histories.count &&
           table->histories.at[keeper->next_history].contact < table->tile_start.at[tile])
        keeper->next_history++;
    list_worth_keeping(keeper, tile, list);
    for (size_t k = 0, end = 0; k < list->count; k++) {
        if (k + LOOK_AHEAD < list->count) {
            const Contact *ahead = &table->contacts.at[list->at[k + LOOK_AHEAD]];
            prefetch_line(&keeper->domain->bodies.at[ahead->host]);
            prefetch_line(&keeper->domain->bodies.at[ahead->guest]);
            prefetch_line(&keeper->domain->bodies.at[ahead->guest].radius);
        }
        if ((size_t)list->at[k] < end)
            continue;
        size_t first = contact_pair_first(table, (size_t)list->at[k]);
        end = contact_pair_end(table, first);
        keep_pair(keeper, first, end, keeper->domain->tiles.at[tile].key);
    }
}

static void keep_contacts(Keeper keeper) {
    const ContactTable *table = keeper.table;
    ContactCache *cache = &keeper.domain->cache;
    cache_keep_dormant(keeper.search);
    size_t dormant = cache->count;
    /* Growing as it fills would hold two copies at the time when the most memory is in use. */
    array_reserve(cache, dormant + table->contacts.count);
    Indices list = {0};
    for (size_t t = 0; t + 1 < table->tile_start.count; t++)
        if (!keeper.wanted || keeper.wanted[t])
            keep_tile(&keeper, t, &list);
    array_free(&list);
    if (dormant == 0 || dormant == cache->count)
        return;
    size_t added = cache->count - dormant;
    CachedContact *fresh =
        memcpy(memory_zeroed(added, sizeof *fresh), cache->at + dormant, added * sizeof *fresh);
    merge_sorted(cache->at, dormant, fresh, added, sizeof *fresh, compare_cached);
    free(fresh);
}

void cache_all_contacts(Domain *domain, PastContacts *past, const ContactTable *table, const Search *search,
                        const bool *tiles, const Step *step) {
    const Uses *uses = &step->controls->uses;
    if (!past->replaced && (uses->restitution || uses->pivots)) {
        ContactCache spare = past->cache;
        past->cache = domain->cache;
        /* Only the records of sleepers are read again. */
        spare.count = 0;
        array_resize(&spare, may_have_dormant(search) ? past->cache.count : 0);
        memcpy(spare.at, past->cache.at, spare.count * sizeof(CachedContact));
        domain->cache = spare;
    }
    past->replaced = true;
    keep_contacts((Keeper){domain, table, search, step, .moved = false, .wanted = tiles});
}

void cache_loaded_contacts(Domain *domain, PastContacts *past, const ContactTable *table,
                           const Search *search, const Step *step) {
    past->replaced = false;
    bool *leaves = step->controls->loses_particles && table->contacts.count > 0
                       ? list_leavers(step, domain->bodies.at, domain->bodies.count)
                       : NULL;
    keep_contacts((Keeper){domain, table, search, step, .moved = true, .leaves = leaves});
    free(leaves);
}

CachedPair past_pair(const PastContacts *past, const Domain *domain, const Contact *contact, size_t *next) {
    const ContactCache *cache = past->replaced ? &past->cache : &domain->cache;
    const Body *host = &domain->bodies.at[contact->host];
    CachedContact key = {host->tile, 0, host->id, domain->bodies.at[contact->guest].id, {0, 0, 0}};
    size_t stride = 1;
    for (; *next + stride <= cache->count && compare_cached(&cache->at[*next + stride - 1], &key) < 0;
         stride *= 2)
        *next += stride;
    *next += count_before(&key, cache->at + *next,
                          *next + stride <= cache->count ? stride - 1 : cache->count - *next, sizeof key,
                          compare_cached);
    size_t end = *next;
    while (end < cache->count && cache->at[end].host == key.host && cache->at[end].guest == key.guest)
        end++;
    return (CachedPair){cache->at + *next, cache->at + *next, cache->at + end};
}

void past_mark_old(const PastContacts *past, const Domain *domain, ContactTable *table, size_t count) {
    size_t next = 0;
    for (size_t i = table->contacts.count - count; i < table->contacts.count && past->replaced; i++) {
        CachedPair last = past_pair(past, domain, &table->contacts.at[i], &next);
        table->contacts.at[i].is_old = last.points < last.end;
    }
}
