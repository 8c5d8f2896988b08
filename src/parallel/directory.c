#include "parallel/directory.h"

enum { ASKED = -2, FIRST_CAPACITY = 64 };

/* A step has four exchanges. */
enum { LONGEST_SILENCE = 200 };

static TileOwner *cell_of(const TileMap *map, TileKey tile) {
    /* The low bits of the hash choose a tile's home rank, and so are all alike there. */
    size_t cell = (size_t)(tile_hash(tile) >> 32) & (map->capacity - 1);
    while (map->cells[cell].rank != NO_RANK && !tile_equal(map->cells[cell].tile, tile))
        cell = (cell + 1) & (map->capacity - 1);
    return &map->cells[cell];
}

static void grow(TileMap *map) {
    TileMap larger = {.count = map->count, .capacity = map->capacity ? 2 * map->capacity : FIRST_CAPACITY};
    larger.cells = memory_zeroed(larger.capacity, sizeof(TileOwner));
    for (size_t i = 0; i < larger.capacity; i++)
        larger.cells[i].rank = NO_RANK;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->cells[i].rank != NO_RANK)
            *cell_of(&larger, map->cells[i].tile) = map->cells[i];
    free(map->cells);
    *map = larger;
}

/* NO_RANK if the tile is not there. */
static int tile_map_get(const TileMap *map, TileKey tile) {
    return map->capacity ? cell_of(map, tile)->rank : NO_RANK;
}

static void tile_map_set(TileMap *map, TileKey tile, int rank) {
    if (2 * map->count >= map->capacity)
        grow(map);
    TileOwner *cell = cell_of(map, tile);
    map->count += cell->rank == NO_RANK;
    *cell = (TileOwner){tile, rank};
}

static int home_of(const Directory *directory, TileKey tile) {
    return (int)(tile_hash(tile) % (uint64_t)directory->comm->size);
}

void directory_open(Directory *directory, Communicator *comm) {
    *directory = (Directory){.comm = comm, .questions = EXCHANGE_OF(TileOwner)};
    tile_map_set(&directory->known, GLOBAL_TILE, 0);
}

void directory_free(Directory *directory) {
    free_all(directory->at_home.cells, directory->known.cells, directory->peers.at);
}

/* One rank needs no map, which spares it a hash for each tile in each step. */
int directory_owner(const Directory *directory, TileKey tile) {
    return directory->comm->size == 1 ? 0 : tile_map_get(&directory->known, tile);
}

void directory_accept(Directory *directory, TileKey tile) {
    if (directory->comm->size > 1)
        tile_map_set(&directory->known, tile, directory->comm->rank);
}

/* A notice without a tile tells its receiver that the rank in it has become its peer. */
static void introduce(Exchange *exchange, int to, int rank) {
    exchange_post(exchange, to, &(TileOwner){NO_TILE, rank});
}

static bool is_introduction(const TileOwner *notice) {
    return tile_equal(notice->tile, NO_TILE);
}

static void note_owner(Directory *directory, int rank) {
    if (rank == directory->comm->rank || peers_have(&directory->peers, rank))
        return;
    peers_add(&directory->peers, rank);
    introduce(&directory->questions, rank, directory->comm->rank);
}

void directory_ask(Directory *directory, TileKey tile) {
    int owner = directory_owner(directory, tile);
    if (owner >= 0)
        note_owner(directory, owner);
    if (owner != NO_RANK)
        return;
    tile_map_set(&directory->known, tile, ASKED);
    exchange_post(&directory->questions, home_of(directory, tile), &(TileOwner){tile, directory->comm->rank});
}

/* Shuffles the ranks that ask for one tile, so that the lowest does not get every tile. */
static int compare_claims(const void *a, const void *b) {
    const TileOwner *first = a, *second = b;
    uint64_t lot = hash_word(tile_hash(first->tile), (uint64_t)first->rank);
    uint64_t other_lot = hash_word(tile_hash(second->tile), (uint64_t)second->rank);
    return COMPARE(lot, other_lot);
}

static void record(Delivery delivery, TileMap *map) {
    const TileOwner *owners = delivery.records;
    for (size_t i = 0; i < delivery.count; i++)
        tile_map_set(map, owners[i].tile, owners[i].rank);
    free(delivery.records);
}

/* The home tells the owner too, so that one exchange makes the two of them peers. */
static void answer(Directory *directory, TileOwner claim, Exchange *answers) {
    if (tile_map_get(&directory->at_home, claim.tile) == NO_RANK)
        tile_map_set(&directory->at_home, claim.tile, claim.rank);
    int owner = tile_map_get(&directory->at_home, claim.tile);
    exchange_post(answers, claim.rank, &(TileOwner){claim.tile, owner});
    if (owner != claim.rank)
        introduce(answers, owner, claim.rank);
}

static void take_answers(Directory *directory, Delivery delivery) {
    const TileOwner *answers = delivery.records;
    for (size_t i = 0; i < delivery.count; i++) {
        peers_add(&directory->peers, answers[i].rank);
        if (!is_introduction(&answers[i]))
            tile_map_set(&directory->known, answers[i].tile, answers[i].rank);
    }
    free(delivery.records);
}

void directory_resolve(Directory *directory) {
    Delivery delivery = exchange_deliver(directory->comm, &directory->questions);
    TileOwner *claims = delivery.records;
    qsort(claims, delivery.count, sizeof *claims, compare_claims);
    Exchange answers = EXCHANGE_OF(TileOwner);
    for (size_t i = 0; i < delivery.count; i++) {
        if (is_introduction(&claims[i]))
            peers_add(&directory->peers, claims[i].rank);
        else
            answer(directory, claims[i], &answers);
    }
    free(claims);
    if (delivery.anyone_wrote)
        take_answers(directory, exchange_deliver(directory->comm, &answers));
}

Delivery directory_deliver(Directory *directory, Exchange *exchange) {
    return exchange_among(directory->comm, exchange, &directory->peers);
}

void directory_drop_silent_peers(Directory *directory) {
    peers_drop_silent(&directory->peers, LONGEST_SILENCE);
}

void directory_assign(Directory *directory, const TileOwner *owners, size_t count) {
    directory_free(directory);
    directory_open(directory, directory->comm);
    Exchange notices = EXCHANGE_OF(TileOwner);
    for (size_t i = 0; i < count; i++) {
        tile_map_set(&directory->known, owners[i].tile, owners[i].rank);
        exchange_post(&notices, home_of(directory, owners[i].tile), &owners[i]);
    }
    record(exchange_deliver(directory->comm, &notices), &directory->at_home);
}
