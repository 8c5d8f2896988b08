/* Most records stay in their tile from step to step, and so stay sorted. Only the others are sent, sorted
   and merged back in. */
#include <assert.h>

#include "parallel/domain.h"

static bool is_mine(const Domain *domain, TileKey key) {
    return directory_owner(&domain->directory, key) == domain->comm->rank;
}

static void loosen_bodies(Domain *domain) {
    Body *bodies = domain->bodies.at;
    size_t kept = domain->global_end;
    for (size_t t = 0; t < domain->tiles.count; t++) {
        const Tile *tile = &domain->tiles.at[t];
        if (tile_is_global(tile->key))
            continue;
        bool stays = is_mine(domain, tile->key);
        for (size_t i = (size_t)tile->first; i < (size_t)tile->end; i++) {
            if (tile_equal(bodies[i].tile, NO_TILE))
                continue;
            if (!stays || !tile_equal(bodies[i].tile, tile->key))
                *array_push(&domain->loose_bodies) = bodies[i];
            else if (kept++ != i)
                bodies[kept - 1] = bodies[i];
        }
    }
    domain->bodies.count = kept;
}

static void loosen_cache(Domain *domain) {
    CachedContact *cache = domain->cache.at;
    size_t kept = 0;
    for (size_t first = 0, count = 0; first < domain->cache.count; first += count) {
        count =
            cached_in_tile(&(ContactCache){cache + first, domain->cache.count - first, 0}, cache[first].tile)
                .end;
        if (!is_mine(domain, cache[first].tile)) {
            for (size_t i = first; i < first + count; i++)
                *array_push(&domain->loose_cache) = cache[i];
            continue;
        }
        if (kept != first)
            memmove(cache + kept, cache + first, count * sizeof *cache);
        kept += count;
    }
    domain->cache.count = kept;
}

static_assert(offsetof(Body, tile) == 0 && offsetof(CachedContact, tile) == 0,
              "records are addressed by their start");

/* Takes over `records`, which begin with their tile key, and returns the ones for this rank, sorted. */
static Delivery send_to_owners(Domain *domain, void *records, size_t count, size_t size,
                               RecordOrder *compare) {
    Exchange exchange = {.record_size = size};
    for (size_t i = 0; i < count; i++) {
        const void *record = (const char *)records + i * size;
        exchange_post(&exchange, directory_owner(&domain->directory, *(const TileKey *)record), record);
    }
    free(records);
    Delivery arrivals = directory_deliver(&domain->directory, &exchange);
    qsort(arrivals.records, arrivals.count, size, compare);
    return arrivals;
}

/* `sorted` holds `count` records, and has room for the arrivals, which are freed. */
static void merge(char *sorted, size_t count, Delivery arrivals, size_t size, RecordOrder *compare) {
    merge_sorted(sorted, count, arrivals.records, arrivals.count, size, compare);
    free(arrivals.records);
}

static void rehouse_bodies(Domain *domain) {
    Bodies loose = domain->loose_bodies;
    domain->loose_bodies = (Bodies){0};
    Delivery arrivals = send_to_owners(domain, loose.at, loose.count, sizeof(Body), compare_bodies);
    size_t kept = domain->bodies.count;
    domain->owned_end = kept + arrivals.count;
    array_resize(&domain->bodies, domain->owned_end);
    merge((char *)domain->bodies.at, kept, arrivals, sizeof(Body), compare_bodies);
}

static void rehouse_cache(Domain *domain) {
    ContactCache loose = domain->loose_cache;
    domain->loose_cache = (ContactCache){0};
    Delivery arrivals = send_to_owners(domain, loose.at, loose.count, sizeof(CachedContact), compare_cached);
    size_t kept = domain->cache.count;
    array_resize(&domain->cache, kept + arrivals.count);
    merge((char *)domain->cache.at, kept, arrivals, sizeof(CachedContact), compare_cached);
}

void domain_migrate(Domain *domain) {
    directory_drop_silent_peers(&domain->directory);
    loosen_bodies(domain);
    loosen_cache(domain);
    for (size_t i = 0; i < domain->loose_bodies.count; i++)
        directory_ask(&domain->directory, domain->loose_bodies.at[i].tile);
    for (size_t i = 0; i < domain->loose_cache.count; i++)
        directory_ask(&domain->directory, domain->loose_cache.at[i].tile);
    directory_resolve(&domain->directory);
    rehouse_bodies(domain);
    rehouse_cache(domain);
    domain->tiles.count = 0;
    tiles_append_runs(&domain->tiles, domain->bodies.at, domain_first_counted(domain), domain->owned_end);
    domain_list_busy(domain);
    for (size_t t = 0; t < domain->tiles.count; t++)
        directory_accept(&domain->directory, domain->tiles.at[t].key);
}
