#include "parallel/halo.h"

/* Offers each body of one tile, once, to the rank that owns all these neighbours. */
static void offer_ghosts(Mail *offers, const Domain *domain, const Motion *motions, const Neighbour *first,
                         const Neighbour *end) {
    const Tile *tile = tiles_find(&domain->tiles, first->own);
    for (int32_t i = tile->first; i < tile->end; i++) {
        const Neighbour *host = first;
        while (host < end && !reach_may_host(&host->other, &domain->bodies.at[i], &motions[i]))
            host++;
        if (host < end)
            mail_post(offers, first->other.rank, &(Address){domain->team->rank, i});
    }
}

static Delivery exchange_offers(const Neighbours *neighbours, Domain *domain, const Motion *motions) {
    Mail offers = MAIL_OF(Address);
    const Neighbour *last = neighbours->at + neighbours->count;
    for (const Neighbour *first = neighbours->at, *end = first; first < last; first = end) {
        while (end < last && tile_equal(end->own, first->own) && end->other.rank == first->other.rank)
            end++;
        if (first->other.rank != domain->team->rank)
            offer_ghosts(&offers, domain, motions, first, end);
    }
    return mail_deliver(domain->team, &offers);
}

void halo_build(Halo *halo, Domain *domain, Motions *motions) {
    neighbours_find(&halo->neighbours, domain, motions->at);
    Delivery offers = exchange_offers(&halo->neighbours, domain, motions->at);
    free(halo->origins);
    halo->origins = offers.records;
    star_connect(&halo->star, domain->team, domain->owned_end, halo->origins, offers.count);

    array_resize(&domain->bodies, domain->owned_end + offers.count);
    array_resize(motions, domain->bodies.count);
    halo_update(halo, domain, domain->bodies.at, sizeof(Body));
    halo_update(halo, domain, motions->at, sizeof(Motion));
    halo->tiles.count = 0;
    tiles_append_runs(&halo->tiles, domain->bodies.at, domain->owned_end, domain->bodies.count);
    array_sort(&halo->tiles, compare_by_tile);
}

void halo_update(Halo *halo, const Domain *domain, void *records, size_t record_size) {
    star_spread(&halo->star, record_size, records, (char *)records + domain->owned_end * record_size);
}

void halo_free(Halo *halo) {
    neighbours_free(&halo->neighbours);
    star_free(&halo->star);
    free(halo->origins);
    array_free(&halo->tiles);
}
