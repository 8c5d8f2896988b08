#include "collision/closest_memo.h"

#include "base/hash.h"

enum { FEWEST_SETS = 64, PAIRS_IN_SET = 2, TAG_SHIFT = 48 };

static void start_larger(ClosestMemo *memo) {
    memo->count = FEWEST_SETS;
    while (PAIRS_IN_SET * memo->count <= memo->pairs_expected)
        memo->count *= 2;
    free(memo->at);
    memo->at = memory_zeroed(memo->count, sizeof *memo->at);
}

Closest *closest_memo_find(ClosestMemo *memo, int64_t first_id, int64_t second_id) {
    if (PAIRS_IN_SET * memo->count <= memo->pairs_expected)
        start_larger(memo);
    uint64_t hash = hash_word(hash_word(0, (uint64_t)first_id), (uint64_t)second_id);
    MemoEntry *ways = memo->at[hash & (memo->count - 1)].ways;
    uint16_t tag = (uint16_t)(hash >> TAG_SHIFT);
    for (int way = 0; way < MEMO_WAYS; way++)
        if (ways[way].tag == tag)
            return &ways[way].closest;
    memmove(ways + 1, ways, (MEMO_WAYS - 1) * sizeof *ways);
    ways[0] = (MemoEntry){.tag = tag};
    return &ways[0].closest;
}
