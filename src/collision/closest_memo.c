#include "collision/closest_memo.h"

#include "base/hash.h"
#include "base/prefetch.h"

enum { FEWEST_SETS = 64, PAIRS_IN_SET = 2, ID_SHIFT = 32, TAG_SHIFT = 48 };

static void start_larger(ClosestMemo *memo) {
    memo->count = FEWEST_SETS;
    while (PAIRS_IN_SET * memo->count <= memo->pairs_expected)
        memo->count *= 2;
    free(memo->at);
    /* Aligned, so that no set lies across two lines of the cache. */
    memo->at = memory_aligned(memo->count * sizeof *memo->at);
}

static MemoPlace fetched_place(const ClosestMemo *memo, int64_t first_id, int64_t second_id) {
    int64_t low = first_id < second_id ? first_id : second_id,
            high = first_id < second_id ? second_id : first_id;
    uint64_t hash = hash_word((uint64_t)low << ID_SHIFT, (uint64_t)high);
    MemoSet *set = &memo->at[hash & (memo->count - 1)];
    prefetch_line(set);
    return (MemoPlace){set->ways, (uint16_t)(hash >> TAG_SHIFT)};
}

void closest_memo_prefetch(const ClosestMemo *memo, int64_t first_id, int64_t second_id) {
    if (memo->count > 0)
        fetched_place(memo, first_id, second_id);
}

MemoPlace closest_memo_place(ClosestMemo *memo, int64_t first_id, int64_t second_id) {
    if (PAIRS_IN_SET * memo->count <= memo->pairs_expected)
        start_larger(memo);
    return fetched_place(memo, first_id, second_id);
}

Closest *closest_memo_entry(MemoPlace place) {
    MemoEntry *ways = place.ways;
    int found = -1;
    for (int way = MEMO_WAYS; way-- > 0;)
        found = ways[way].tag == place.tag ? way : found;
    if (found >= 0)
        return &ways[found].closest;
    memmove(ways + 1, ways, (MEMO_WAYS - 1) * sizeof *ways);
    ways[0] = (MemoEntry){.tag = place.tag};
    return &ways[0].closest;
}
