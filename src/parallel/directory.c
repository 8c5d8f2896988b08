#include "parallel/directory.h"

enum { ASKED = -2 };

static int home_of(const Directory *directory, TileKey tile) {
    return (int)(tile_hash(tile) % (uint64_t)directory->team->size);
}

void directory_open(Directory *directory, Team *team) {
    *directory = (Directory){.team = team, .questions = MAIL_OF(TileOwner)};
    tile_map_set(&directory->known, GLOBAL_TILE, 0);
}

void directory_free(Directory *directory) {
    tile_map_free(&directory->at_home);
    tile_map_free(&directory->known);
}

int directory_owner(const Directory *directory, TileKey tile) {
    return tile_map_get(&directory->known, tile);
}

void directory_accept(Directory *directory, TileKey tile) {
    tile_map_set(&directory->known, tile, directory->team->rank);
}

void directory_ask(Directory *directory, TileKey tile) {
    if (directory_owner(directory, tile) != NO_RANK)
        return;
    tile_map_set(&directory->known, tile, ASKED);
    mail_post(&directory->questions, home_of(directory, tile), &(TileOwner){tile, directory->team->rank});
}

/* Shuffles the ranks that ask for one tile, so that the lowest does not get every tile. */
static int compare_claims(const void *a, const void *b) {
    const TileOwner *first = a, *second = b;
    uint64_t lot = hash_word(tile_hash(first->tile), (uint64_t)first->rank);
    uint64_t other_lot = hash_word(tile_hash(second->tile), (uint64_t)second->rank);
    return COMPARE(lot, other_lot);
}

static void record(Team *team, Mail *mail, TileMap *map) {
    Delivery delivery = mail_deliver(team, mail);
    const TileOwner *owners = delivery.records;
    for (size_t i = 0; i < delivery.count; i++)
        tile_map_set(map, owners[i].tile, owners[i].rank);
    free(delivery.records);
}

void directory_resolve(Directory *directory) {
    if (!team_any(directory->team, directory->questions.parcels.count > 0))
        return;
    Delivery delivery = mail_deliver(directory->team, &directory->questions);
    TileOwner *claims = delivery.records;
    qsort(claims, delivery.count, sizeof *claims, compare_claims);
    Mail answers = MAIL_OF(TileOwner);
    for (size_t i = 0; i < delivery.count; i++) {
        TileKey tile = claims[i].tile;
        if (tile_map_get(&directory->at_home, tile) == NO_RANK)
            tile_map_set(&directory->at_home, tile, claims[i].rank);
        mail_post(&answers, claims[i].rank, &(TileOwner){tile, tile_map_get(&directory->at_home, tile)});
    }
    free(claims);
    record(directory->team, &answers, &directory->known);
}

void directory_assign(Directory *directory, const TileOwner *owners, size_t count) {
    directory_free(directory);
    directory_open(directory, directory->team);
    Mail notices = MAIL_OF(TileOwner);
    for (size_t i = 0; i < count; i++) {
        tile_map_set(&directory->known, owners[i].tile, owners[i].rank);
        mail_post(&notices, home_of(directory, owners[i].tile), &owners[i]);
    }
    record(directory->team, &notices, &directory->at_home);
}
