/* A PetscSF whose leaves are a run of records that mirror records, the roots, on other ranks. */
#pragma once

#include <petscsf.h>

#include "parallel/team.h"

/* Names a record on some rank. */
typedef struct Address {
    int32_t rank, index;
} Address;

typedef struct Star {
    Team *team;
    PetscSF forest;
    int64_t peers, leaves;
} Star;

/* All are collective. Records are made of whole 8-byte words. */
void star_connect(Star *star, Team *team, size_t root_count, const Address *roots, size_t leaf_count);
void star_free(Star *star);

/* Copies each root to its leaves. Work that touches neither can go between the two halves. */
void star_spread_begin(Star *star, size_t record_size, const void *roots, void *leaves);
void star_spread_end(Star *star, size_t record_size, const void *roots, void *leaves);
void star_spread(Star *star, size_t record_size, const void *roots, void *leaves);

/* Adds each leaf's doubles to its root's, in no fixed order. */
void star_add_up(Star *star, size_t record_size, const void *leaves, void *roots);
