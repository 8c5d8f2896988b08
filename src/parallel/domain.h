/* One rank's part of the system: its tiles, with their bodies and remembered contacts. */
#pragma once

#include "model/cell.h"
#include "parallel/directory.h"

/* A run of bodies with one tile key. */
typedef struct Tile {
    TileKey key;
    int32_t first, end;
    int64_t contacts; /* the last count, which weighs the tile */
    /* Whether its bodies have all slept since before the last step, at the same indices. What that step wrote
       for them then still holds. This only saves work, so it may depend on the ranks. */
    bool idle;
    int32_t fixed; /* among its bodies, if it is idle */
} Tile;

typedef ARRAY(Tile) Tiles;

typedef struct Domain {
    Communicator *comm;
    double tile_size;
    int64_t followers_end; /* a body with a lower id may lie in the tile of another that it is joined to */
    Cell cell;
    Directory directory;

    /* The global bodies, which every rank has, by id; then the owned ones, by tile and id; then ghosts. */
    Bodies bodies;
    size_t global_end, owned_end;
    Tiles tiles;        /* owned, by key; on rank 0 the first is GLOBAL_TILE, with the global bodies */
    ContactCache cache; /* by tile and key */
    Tiles busy;         /* the runs of global and owned bodies that lie in no idle tile */

    /* Around each tile's bodies, while newcomers are placed. The first of those fills it in. */
    ARRAY(Bounds) extents;

    /* Records in no order, which domain_migrate takes to the owners of their tiles. */
    Bodies loose_bodies;
    ContactCache loose_cache;
} Domain;

void domain_open(Domain *domain, Communicator *comm, double tile_size);
void domain_free(Domain *domain);

/* Every rank adds the same global bodies, in order of id and before any other. */
void domain_add_global(Domain *domain, Body body);

/* Any one rank adds each other body. It joins the tile that holds `home` at the next migration. */
void domain_add_body(Domain *domain, Body body, Vec3 home);

/* Collective. Drops the ghosts and the bodies with NO_TILE, and rehouses the loose records, the bodies whose
   `tile` has changed, and the tiles that have a new owner. */
void domain_migrate(Domain *domain);

/* Call it when a tile has become idle, or busy. */
void domain_list_busy(Domain *domain);
int64_t domain_idle_sleepers(const Domain *domain);

#define FOR_BUSY_BODIES(i, domain)                                                                      \
    for (const Tile *run_ = (domain)->busy.at; run_ < (domain)->busy.at + (domain)->busy.count; run_++) \
        for (size_t i = (size_t)run_->first; (i) < (size_t)run_->end; (i)++)

/* Those that this rank answers for, of the `named` that the scene has. They lie first in their tiles. */
#define FOR_NAMED_BODIES(i, domain, named)                                                                 \
    for (const Tile *tile_ = (domain)->tiles.at; tile_ < (domain)->tiles.at + (domain)->tiles.count;       \
         tile_++)                                                                                          \
        for (int32_t i = tile_->first; (i) < tile_->end && (size_t)(domain)->bodies.at[i].entry < (named); \
             (i)++)

/* Where the bodies begin that this rank answers for in sums and files: rank 0 speaks for the global ones. */
static inline size_t domain_first_counted(const Domain *domain) {
    return domain->comm->rank == 0 ? 0 : domain->global_end;
}

/* Collective. Of the bodies from `first` on, on each rank. */
double domain_mass(const Domain *domain, size_t first);

/* Collective. Of all bodies and cached contacts; it does not depend on the ranks. */
uint64_t domain_hash(Domain *domain);

/* Appends the runs of equal tile keys among bodies [first, end). */
void tiles_append_runs(Tiles *tiles, const Body *bodies, size_t first, size_t end);

/* Null if the sorted list lacks the key. */
Tile *tiles_find(const Tiles *tiles, TileKey key);

/* Among bodies that are sorted by id, as those of a tile are. Null if it is not there. */
Body *bodies_find(Body *bodies, size_t count, int64_t id);

/* Collective. Gives every rank the bodies with ids in [0, count), from `bodies` that are spread over them. */
void bodies_gather_first(Communicator *comm, const Body *bodies, size_t body_count, Body *gathered,
                         size_t count);
void domain_gather_first(const Domain *domain, Body *gathered, size_t count);

/* Collective. Gives every rank the body with that id, which one of them has. */
Body domain_share_body(const Domain *domain, int64_t id);
