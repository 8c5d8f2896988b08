#include "parallel/halo.h"

#include <assert.h>

typedef struct Offer {
    Address origin;
    Shift shift;
    int32_t unused;
    Bounds swept;
} Offer;

static_assert(sizeof(Body) <= LONGEST_RECORD_WORDS * sizeof(double) &&
                  sizeof(Motion) <= LONGEST_RECORD_WORDS * sizeof(double),
              "the communicator has no type for the ghosts' records");

static bool is_image(const Domain *domain, const Neighbour *neighbour) {
    return !shift_is_zero(cell_shift_of(&domain->cell, neighbour->other.tile));
}

/* Offers each body of one tile or of its image, once, to the rank that owns all these neighbours. */
static void offer_ghosts(Exchange *offers, const Domain *domain, const Bounds *swept, double step,
                         const Neighbour *first, const Neighbour *end) {
    Shift shift = cell_shift_of(&domain->cell, first->own);
    if (shift_is_zero(shift) && first->other.rank == domain->comm->rank)
        return;
    /* An image hosts nothing. */
    while (first < end && is_image(domain, first))
        first++;
    while (first < end && is_image(domain, end - 1))
        end--;
    if (first == end)
        return;
    const Tile *tile = tiles_find(&domain->tiles, tile_shifted(first->own, shift, -1));
    assert(tile);
    Bounds away = shift_is_zero(shift) ? (Bounds){0} : cell_sweep(&domain->cell, (Bounds){0}, shift, step);
    for (int32_t i = tile->first; i < tile->end; i++) {
        Bounds bounds = {vec3_add(swept[i].low, away.low), vec3_add(swept[i].high, away.high)};
        const Neighbour *host = first;
        while (host < end && !(reach_may_host(&host->other, first->own, &domain->bodies.at[i], &bounds) &&
                               !is_image(domain, host)))
            host++;
        if (host < end)
            exchange_post(offers, first->other.rank, &(Offer){{domain->comm->rank, i}, shift, 0, swept[i]});
    }
}

static size_t exchange_offers(Halo *halo, Domain *domain, SweptBounds *swept, double step) {
    Exchange exchange = EXCHANGE_OF(Offer);
    const Neighbour *last = halo->neighbours.at + halo->neighbours.count;
    for (const Neighbour *first = halo->neighbours.at, *end = first; first < last; first = end) {
        while (end < last && tile_equal(end->own, first->own) && end->other.rank == first->other.rank)
            end++;
        offer_ghosts(&exchange, domain, swept->at, step, first, end);
    }
    Delivery delivery = exchange_among(domain->comm, &exchange, &halo->neighbours.peers);
    const Offer *offers = delivery.records;
    free(halo->origins);
    size_t count = delivery.count + halo->wall_images.count;
    halo->origins = memory_zeroed(count, sizeof(Address));
    array_resize(&halo->shifts, count);
    array_resize(swept, domain->owned_end + count);
    Bounds *ghosts = swept->at + domain->owned_end;
    for (size_t i = 0; i < delivery.count; i++) {
        ghosts[i] = offers[i].swept;
        halo->origins[i] = offers[i].origin;
        halo->shifts.at[i] = offers[i].shift;
    }
    for (size_t i = 0; i < halo->wall_images.count; i++) {
        halo->origins[delivery.count + i] = (Address){domain->comm->rank, halo->wall_images.at[i].body};
        halo->shifts.at[delivery.count + i] = halo->wall_images.at[i].shift;
        ghosts[delivery.count + i] = swept->at[halo->wall_images.at[i].body];
    }
    for (size_t i = 0; i < count && domain->cell.periodic; i++)
        ghosts[i] = cell_sweep(&domain->cell, ghosts[i], halo->shifts.at[i], step);
    free(delivery.records);
    return count;
}

void halo_build(Halo *halo, Domain *domain, Motions *motions, SweptBounds *swept, double step) {

    neighbours_find(&halo->neighbours, domain, swept->at, step);
    size_t ghosts = exchange_offers(halo, domain, swept, step);
    forest_connect(&halo->forest, domain->comm, &halo->neighbours.peers, halo->origins, ghosts);
    array_resize(&domain->bodies, domain->owned_end + ghosts);
    array_resize(motions, domain->bodies.count);
    halo_update_bodies(halo, domain);
    halo_update_motions(halo, domain, motions->at);
    halo->tiles.count = 0;
    tiles_append_runs(&halo->tiles, domain->bodies.at, domain->owned_end,
                      halo_first_wall_image(halo, domain));
    array_sort(&halo->tiles, compare_by_tile);
    /* The search looks up one run for each tile. */
    for (size_t t = 1; t < halo->tiles.count; t++)
        assert(!tile_equal(halo->tiles.at[t - 1].key, halo->tiles.at[t].key));
}

void halo_update_originals(Halo *halo, Domain *domain) {
    halo_update(halo, domain, domain->bodies.at, sizeof(Body));
    Body *images = domain->bodies.at + halo_first_wall_image(halo, domain);
    for (size_t i = 0; i < halo->wall_images.count; i++)
        images[i].id += (int64_t)halo->wall_images.at[i].alias << ALIAS_BIT;
}

void halo_update_bodies(Halo *halo, Domain *domain) {
    halo_update_originals(halo, domain);
    for (size_t i = 0; i < halo->shifts.count && domain->cell.periodic; i++) {
        Body *ghost = &domain->bodies.at[domain->owned_end + i];
        cell_move(&domain->cell, ghost, halo->shifts.at[i]);
        ghost->tile = tile_is_global(ghost->tile) ? global_tile_shifted(halo->shifts.at[i])
                                                  : tile_shifted(ghost->tile, halo->shifts.at[i], 1);
    }
}

void halo_update_motions(Halo *halo, const Domain *domain, Motion *motions) {
    halo_update(halo, domain, motions, sizeof(Motion));
    for (size_t i = 0; i < halo->shifts.count && domain->cell.periodic; i++) {
        Vec3 *velocity = &motions[domain->owned_end + i].next.linear;
        if (!shift_is_zero(halo->shifts.at[i]))
            *velocity =
                vec3_add(*velocity, cell_image(&domain->cell, halo->shifts.at[i], domain->cell.next_rate));
    }
}

void halo_update(Halo *halo, const Domain *domain, void *records, size_t record_size) {
    forest_broadcast(&halo->forest, record_size, records, (char *)records + domain->owned_end * record_size);
}

void halo_free(Halo *halo) {
    forest_free(&halo->forest);
    free_all(halo->neighbours.reaches.at, halo->neighbours.at, halo->neighbours.peers.at, halo->origins,
             halo->tiles.at, halo->shifts.at, halo->wall_images.at);
}
