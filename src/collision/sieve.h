/* Finds the boxes that may overlap a given one, among a few thousand of any sizes, and lists them in order.
   Each axis is cut into bins, with a set of bits for the boxes that begin by each bin, and one for those that
   have not yet ended. A search intersects six sets. Its time grows by only a word for 64 boxes. */
#pragma once

#include "collision/broad_phase.h"

/* Beyond this, the grids of the broad phase are faster. */
enum { SIEVE_CAPACITY = 8192 };

typedef struct BinnedBox {
    uint8_t low[3], high[3];
} BinnedBox;

/* One word of the set that a search has left. */
typedef struct SiftedWord {
    uint64_t bits;
    int32_t item, first_other;
} SiftedWord;

typedef struct Couple {
    int32_t item, other;
} Couple;

typedef ARRAY(Couple) Couples;

typedef struct Sieve {
    size_t bins, words;
    ARRAY(BinnedBox) boxes;
    ARRAY(uint64_t) begun, unended; /* by axis, bin and word */
    ARRAY(SiftedWord) sifted;
} Sieve;

/* The bins are laid over the first `sought` items, which are the ones that will be searched from. */
void sieve_fill(Sieve *sieve, const BoxedItem *items, size_t count, size_t sought);

/* Finds all items from `first` on that overlap the given one, itself too, and some that nearly do. */
void sieve_sift(Sieve *sieve, size_t item, size_t first);

/* Lists what has been found since the last time, in order. */
void sieve_take(Sieve *sieve, Couples *found);

void sieve_free(Sieve *sieve);
