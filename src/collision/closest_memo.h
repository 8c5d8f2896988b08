/* The closest features that pairs of bodies last had. It belongs to one rank, and is in no checkpoint. It may
   forget a pair or mistake it for another, which only costs time. */
#pragma once

#include "collision/closest.h"

typedef struct MemoEntry {
    uint16_t tag;
    Closest closest;
} MemoEntry;

enum { MEMO_WAYS = 4 };

/* The newest first. */
typedef struct MemoSet {
    MemoEntry ways[MEMO_WAYS];
} MemoSet;

typedef struct ClosestMemo {
    MemoSet *at;
    size_t count; /* a power of two */
    size_t pairs_expected;
} ClosestMemo;

/* Where a pair is kept. */
typedef struct MemoPlace {
    MemoEntry *ways;
    uint16_t tag;
} MemoPlace;

/* For a pair that a loop will soon come to, in either order. */
void closest_memo_prefetch(const ClosestMemo *memo, int64_t first_id, int64_t second_id);

/* Starts to fetch that part of the memo, so it is best called early. The place lasts until the next call. */
MemoPlace closest_memo_place(ClosestMemo *memo, int64_t first_id, int64_t second_id);

/* The pair's entry, which may be new and empty. */
Closest *closest_memo_entry(MemoPlace place);
