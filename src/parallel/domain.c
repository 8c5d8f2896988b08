#include "parallel/domain.h"

#include <assert.h>

#include "model/body_columns.h"

void domain_open(Domain *domain, Communicator *comm, double tile_size) {
    *domain = (Domain){.comm = comm, .tile_size = tile_size};
    directory_open(&domain->directory, comm);
    array_reserve(&domain->bodies, 1);
    array_reserve(&domain->cache, 1);
    array_reserve(&domain->busy, 1);
}

void domain_free(Domain *domain) {
    directory_free(&domain->directory);
    free_all(domain->bodies.at, domain->tiles.at, domain->busy.at, domain->extents.at, domain->cache.at,
             domain->loose_bodies.at, domain->loose_cache.at);
}

void domain_add_global(Domain *domain, Body body) {
    body.tile = GLOBAL_TILE;
    *array_push(&domain->bodies) = body;
    domain->global_end = domain->owned_end = domain->bodies.count;
}

void domain_add_body(Domain *domain, Body body, Vec3 home) {
    body.tile = tile_at(home, domain->tile_size);
    *array_push(&domain->loose_bodies) = body;
}

void tiles_append_runs(Tiles *tiles, const Body *bodies, size_t first, size_t end) {
    assert(end <= INT32_MAX);
    for (size_t i = first; i < end; i++) {
        if (i == first || !tile_equal(bodies[i].tile, bodies[i - 1].tile))
            *array_push(tiles) = (Tile){.key = bodies[i].tile, .first = (int32_t)i};
        tiles->at[tiles->count - 1].end = (int32_t)i + 1;
    }
}

void domain_list_busy(Domain *domain) {
    Tiles *busy = &domain->busy;
    busy->count = 0;
    *array_push(busy) = (Tile){.end = (int32_t)domain->global_end};
    for (const Tile *tile = domain->tiles.at; tile < domain->tiles.at + domain->tiles.count; tile++) {
        if (tile->idle || tile_is_global(tile->key))
            continue;
        if (busy->at[busy->count - 1].end == tile->first)
            busy->at[busy->count - 1].end = tile->end;
        else
            *array_push(busy) = *tile;
    }
}

int64_t domain_idle_sleepers(const Domain *domain) {
    int64_t sleepers = 0;
    for (const Tile *tile = domain->tiles.at; tile < domain->tiles.at + domain->tiles.count; tile++)
        sleepers += tile->idle ? tile->end - tile->first - tile->fixed : 0;
    return sleepers;
}

Tile *tiles_find(const Tiles *tiles, TileKey key) {
    return tiles->count ? bsearch(&key, tiles->at, tiles->count, sizeof(Tile), compare_by_tile) : NULL;
}

Body *bodies_find(Body *bodies, size_t count, int64_t id) {
    return bsearch(&(Body){.id = id}, bodies, count, sizeof(Body), compare_body_ids);
}

uint64_t domain_hash(Domain *domain) {
    uint64_t hash = 0;
    for (size_t i = domain_first_counted(domain); i < domain->owned_end; i++)
        hash += body_hash(&domain->bodies.at[i]);
    for (size_t i = 0; i < domain->cache.count; i++)
        hash += cached_hash(&domain->cache.at[i]);
    return (uint64_t)comm_sum(domain->comm, (int64_t)hash);
}

void bodies_gather_first(Communicator *comm, const Body *bodies, size_t body_count, Body *gathered,
                         size_t count) {
    memset(gathered, 0, count * sizeof(Body));
    for (size_t i = 0; i < body_count; i++)
        if ((size_t)bodies[i].id < count)
            memcpy(&gathered[bodies[i].id], &bodies[i], sizeof(Body));
    comm_merge(comm, gathered, count * sizeof(Body));
}

void domain_gather_first(const Domain *domain, Body *gathered, size_t count) {
    size_t first = domain_first_counted(domain);
    bodies_gather_first(domain->comm, domain->bodies.at + first, domain->owned_end - first, gathered, count);
}

double domain_mass(const Domain *domain, size_t first) {
    Tally mass = {0};
    for (size_t i = first; i < domain->owned_end; i++)
        tally_add(&mass, domain->bodies.at[i].mass);
    comm_tally(domain->comm, &mass, 1);
    return tally_sum(&mass);
}

Body domain_share_body(const Domain *domain, int64_t id) {
    Body body = {0};
    for (size_t i = domain_first_counted(domain); i < domain->owned_end; i++)
        if (domain->bodies.at[i].id == id)
            body = domain->bodies.at[i];
    comm_merge(domain->comm, &body, sizeof body);
    return body;
}
