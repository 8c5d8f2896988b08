#include "model/body.h"

int compare_body_ids(const void *a, const void *b) {
    return COMPARE(((const Body *)a)->id, ((const Body *)b)->id);
}

int compare_cached_ids(const void *a, const void *b) {
    const CachedContact *first = a, *second = b;
    if (first->host != second->host)
        return COMPARE(first->host, second->host);
    if (first->guest != second->guest)
        return COMPARE(first->guest, second->guest);
    return COMPARE(first->feature, second->feature);
}

int compare_bodies(const void *a, const void *b) {
    int order = compare_by_tile(a, b);
    return order ? order : compare_body_ids(a, b);
}

int compare_cached(const void *a, const void *b) {
    int order = compare_by_tile(a, b);
    return order ? order : compare_cached_ids(a, b);
}

static int compare_up_to_tile(const void *record, const void *tile) {
    return compare_by_tile(record, tile) <= 0 ? -1 : 1;
}

CachedRun cached_in_tile(const ContactCache *cache, TileKey tile) {
    return (CachedRun){count_before(&tile, cache->at, cache->count, sizeof *cache->at, compare_by_tile),
                       count_before(&tile, cache->at, cache->count, sizeof *cache->at, compare_up_to_tile)};
}

uint64_t cached_hash(const CachedContact *cached) {
    return hash_words(hash_words(0, (int64_t[]){cached->host, cached->guest, cached->feature}, 3),
                      &cached->impulse, 3);
}

int compare_ids(const void *a, const void *b) {
    return COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

void cache_forget_bodies(ContactCache *cache, const int64_t *sorted_ids, size_t count) {
    size_t kept = 0;
    for (const CachedContact *cached = cache->at; cached < cache->at + cache->count; cached++)
        if (!bsearch(&cached->host, sorted_ids, count, sizeof(int64_t), compare_ids) &&
            !bsearch(&cached->guest, sorted_ids, count, sizeof(int64_t), compare_ids))
            cache->at[kept++] = *cached;
    cache->count = kept;
}
