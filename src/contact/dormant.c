#include "contact/dormant.h"

#include "model/sinks.h"

/* A tile's bodies, pairs and records are all in order of the host's id. */
typedef struct Walk {
    const Body *bodies, *host, *last_host;
    const Pair *pair, *end;
} Walk;

static bool was_searched(Walk *walk, const CachedContact *cached) {
    for (; walk->pair < walk->end; walk->pair++) {
        int64_t host = walk->bodies[walk->pair->host].id, guest = walk->bodies[walk->pair->guest].id;
        if (host > cached->host || (host == cached->host && guest >= cached->guest))
            return host == cached->host && guest == cached->guest;
    }
    return false;
}

/* A guest that is awake and still in touch has been found by the search. */
static bool is_dormant(Walk *walk, const CachedContact *cached) {
    while (walk->host < walk->last_host && walk->host->id < cached->host)
        walk->host++;
    return body_sleeps(walk->host) && !was_searched(walk, cached);
}

/* Among the global bodies the host may be a fixed one, which says nothing of the pair. */
static bool global_sleeps(const Domain *domain, int64_t id) {
    const Body *body =
        bsearch(&(Body){.id = id}, domain->bodies.at, domain->global_end, sizeof(Body), compare_body_ids);
    return body && body_sleeps(body);
}

static size_t keep_in_tile(const Search *search, size_t t, CachedRun run, size_t kept) {
    const Domain *domain = search->domain;
    const Tile *tile = &domain->tiles.at[t];
    const Reach *reach = &search->halo.neighbours.reaches.at[t];
    CachedContact *cache = domain->cache.at;
    Walk walk = {domain->bodies.at, domain->bodies.at + tile->first, domain->bodies.at + tile->end - 1,
                 search->pairs.at + search->tile_start.at[t],
                 search->pairs.at + search->tile_start.at[t + 1]};
    bool is_global = tile_is_global(tile->key);
    if (!is_global && !reach->sleepers)
        return kept;
    if (!is_global && reach->awake == 0 && walk.pair == walk.end) {
        if (kept != run.first)
            memmove(cache + kept, cache + run.first, (run.end - run.first) * sizeof *cache);
        return kept + run.end - run.first;
    }
    for (size_t i = run.first; i < run.end; i++)
        if (is_dormant(&walk, &cache[i]) && (!is_global || global_sleeps(domain, cache[i].guest)))
            cache[kept++] = cache[i];
    return kept;
}

bool may_have_dormant(const Search *search) {
    const Domain *domain = search->domain;
    bool may = cached_in_tile(&domain->cache, GLOBAL_TILE).end > 0;
    for (size_t t = 0; t < domain->tiles.count; t++)
        may |= search->halo.neighbours.reaches.at[t].sleepers != 0;
    return may;
}

void cache_keep_dormant(const Search *search) {
    Domain *domain = search->domain;
    size_t kept = 0, next = 0;
    for (size_t t = 0; t < domain->tiles.count; t++) {
        ContactCache rest = {domain->cache.at + next, domain->cache.count - next, 0};
        CachedRun run = cached_in_tile(&rest, domain->tiles.at[t].key);
        kept = keep_in_tile(search, t, (CachedRun){next + run.first, next + run.end}, kept);
        next += run.end;
    }
    domain->cache.count = kept;
}

void cache_forget_removed(Domain *domain, const Step *next) {
    ARRAY(int64_t) removed = {0};
    for (const Body *body = domain->bodies.at; body < domain->bodies.at + domain->bodies.count; body++)
        if (body_sleeps(body) && body_leaves(next, body))
            *array_push(&removed) = body->id;
    if (removed.count == 0)
        return;
    array_sort(&removed, compare_ids);
    cache_forget_bodies(&domain->cache, removed.at, removed.count);
    array_free(&removed);
}
