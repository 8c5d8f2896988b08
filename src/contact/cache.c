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
} Keeper;

/* Where the next record of the pair in hand goes, and whose it is. There is room for all. */
typedef struct Shelf {
    CachedContact *next;
    TileKey tile;
    int64_t host, guest;
} Shelf;

static inline void keep(Shelf *shelf, int32_t feature, Vec3 impulse) {
    *shelf->next++ = (CachedContact){shelf->tile, feature, shelf->host, shelf->guest, impulse};
}

static inline bool guest_hosts_now(const Keeper *keeper, const Body *host, const Body *guest) {
    const Cell *cell = &keeper->domain->cell;
    if (!cell->periodic || (!tile_is_global(guest->tile) &&
                            cell_is_plainly_nearest(cell, vec3_sub(guest->position, host->position))))
        return body_hosts(guest, host);
    Body image = search_guest_near(keeper->search, guest, host);
    return body_hosts(&image, host);
}

/* Hands a pair's records to migration, which takes them to their new tile. */
static void loosen(Domain *domain, const CachedContact *first, const CachedContact *end, TileKey tile,
                   bool swapped) {
    for (const CachedContact *own = first; own < end; own++)
        *array_push(&domain->loose_cache) =
            swapped ? (CachedContact){tile, own->feature, own->guest, own->host, vec3_negated(own->impulse)}
                    : (CachedContact){tile, own->feature, own->host, own->guest, own->impulse};
}

/* Those of the histories from `first` on whose features lie below `feature`. Returns the next. */
static inline const PairHistory *keep_histories(Shelf *shelf, const PairHistory *first,
                                                const PairHistory *end, int32_t feature) {
    for (; first < end && first->feature < feature; first++)
        if (first->lifetime != HISTORY_ENDED)
            keep(shelf, first->feature, first->numbers);
    return first;
}

/* Their features run against those of the points. */
static inline void keep_springs(const Keeper *keeper, Shelf *shelf, size_t first, size_t end) {
    const ContactTable *table = keeper->table;
    for (size_t i = end; i-- > first;) {
        Vec3 force = table->springs.at[i].force;
        if (vec3_dot(force, force) > 0 && (!keeper->moved || table->contacts.at[i].bears))
            keep(shelf, spring_feature(table->contacts.at[i].feature), force);
    }
}

/* What lies between the springs and the points. False if nothing of the pair is to be kept. */
static bool keep_own_records(Keeper *keeper, Shelf *shelf, size_t first, size_t end) {
    const ContactTable *table = keeper->table;
    const PairHistory *history = table->histories.at + keeper->next_history;
    bool loaded = !keeper->moved;
    while (keeper->next_history < table->histories.count &&
           table->histories.at[keeper->next_history].contact == first)
        loaded |= table->histories.at[keeper->next_history++].lifetime == HISTORY_ALONE;
    Vec3 torque = {0};
    for (size_t i = first; i < end; i++) {
        loaded |= table->contacts.at[i].bears;
        torque = vec3_add(torque, contact_torque(table, i));
    }
    const PairHistory *last = table->histories.at + keeper->next_history;
    history = keep_histories(shelf, history, last, TORQUE_FEATURE);
    if (vec3_dot(torque, torque) > 0)
        keep(shelf, TORQUE_FEATURE, torque);
    keep_histories(shelf, history, last, 0);
    return loaded;
}

static inline bool has_own_records(const Keeper *keeper, size_t first) {
    const ContactTable *table = keeper->table;
    return table->torques.count > 0 || (keeper->next_history < table->histories.count &&
                                        table->histories.at[keeper->next_history].contact == first);
}

/* For a pair that is worth keeping. Returns the end of the records, which had been `next`. */
static inline CachedContact *keep_pair(Keeper *keeper, CachedContact *next, size_t first, size_t end,
                                       TileKey tile) {
    const ContactTable *table = keeper->table;
    const Contact *contacts = table->contacts.at;
    const Body *host = &keeper->domain->bodies.at[contacts[first].host],
               *guest = &keeper->domain->bodies.at[contacts[first].guest];
    Shelf shelf = {next, tile, host->id, guest->id};
    if (table->springs.count > 0)
        keep_springs(keeper, &shelf, first, end);
    if ((has_own_records(keeper, first) && !keep_own_records(keeper, &shelf, first, end)) ||
        (keeper->leaves && (keeper->leaves[contacts[first].host] || keeper->leaves[contacts[first].guest])))
        return next;
    for (size_t i = first; i < end; i++)
        if (!keeper->moved || contacts[i].bears)
            keep(&shelf, contacts[i].feature, table->impulses.at[i]);
    bool swapped = keeper->moved && guest_hosts_now(keeper, host, guest);
    if (!swapped && tile_equal(host->tile, tile))
        return shelf.next;
    loosen(keeper->domain, next, shelf.next, swapped ? guest->tile : host->tile, swapped);
    return next;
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
    ContactCache *cache = &keeper->domain->cache;
    CachedContact *next = cache->at + cache->count;
    TileKey key = keeper->domain->tiles.at[tile].key;
    for (size_t k = 0, end = 0; k < list->count; k++) {
        if (k + LOOK_AHEAD < list->count) {
            const Contact *ahead = &table->contacts.at[list->at[k + LOOK_AHEAD]];
            prefetch_line(&keeper->domain->bodies.at[ahead->guest]);
            prefetch_line(&keeper->domain->bodies.at[ahead->guest].radius);
        }
        if ((size_t)list->at[k] < end)
            continue;
        size_t first = contact_pair_first(table, (size_t)list->at[k]);
        end = contact_pair_end(table, first);
        next = keep_pair(keeper, next, first, end, key);
    }
    cache->count = (size_t)(next - cache->at);
}

__attribute__((flatten)) static void keep_contacts(Keeper keeper) {
    /* A copy, whose members need not be read again after each store. */
    const ContactTable copy = *keeper.table, *table = keeper.table = &copy;
    ContactCache *cache = &keeper.domain->cache;
    cache_keep_dormant(keeper.search);
    size_t dormant = cache->count;
    array_reserve(cache, dormant + table->contacts.count + table->springs.count + table->torques.count +
                             table->histories.count);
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
