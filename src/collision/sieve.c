#include "collision/sieve.h"

#include <assert.h>

#include "base/wide.h"

enum { WORD_BITS = 64, MOST_BINS = 128, BOXES_FOR_BIN = 6 };

static_assert(MOST_BINS - 1 <= UINT8_MAX, "a box names each bin in one byte");

static size_t set_at(const Sieve *sieve, size_t axis, size_t bin) {
    return (axis * sieve->bins + bin) * sieve->words;
}

static void bin_boxes(Sieve *sieve, const BoxedItem *items, size_t count, size_t sought) {
    Bounds span = bounds_empty();
    for (size_t i = 0; i < sought; i++)
        span = bounds_union(span, items[i].bounds);
    Vec3 size = bounds_size(span);
    double bins = (double)sieve->bins;
    Vec3 scale = {bins / size.x, bins / size.y, bins / size.z};
    array_resize(&sieve->boxes, count);
    for (size_t i = 0; i < count; i++) {
        Vec3 low = vec3_times(scale, vec3_sub(items[i].bounds.low, span.low)),
             high = vec3_times(scale, vec3_sub(items[i].bounds.high, span.low));
        for (int axis = 0; axis < 3; axis++) {
            sieve->boxes.at[i].low[axis] = (uint8_t)clamp(vec3_component(low, axis), 0, bins - 1);
            sieve->boxes.at[i].high[axis] = (uint8_t)clamp(vec3_component(high, axis), 0, bins - 1);
        }
    }
}

static void unite(uint64_t *restrict set, const uint64_t *restrict other, size_t words) {
    for (size_t word = 0; word < words; word++)
        set[word] |= other[word];
}

WIDE void sieve_fill(Sieve *sieve, const BoxedItem *items, size_t count, size_t sought) {
    assert(sought <= count && count <= SIEVE_CAPACITY);
    sieve->words = (count + WORD_BITS - 1) / WORD_BITS;
    sieve->bins = count / BOXES_FOR_BIN < MOST_BINS ? count / BOXES_FOR_BIN + 1 : MOST_BINS;
    bin_boxes(sieve, items, count, sought);
    array_reset_zeroed(&sieve->begun, set_at(sieve, 3, 0));
    array_reset_zeroed(&sieve->unended, set_at(sieve, 3, 0));
    uint64_t *begun = sieve->begun.at, *unended = sieve->unended.at;
    for (size_t axis = 0; axis < 3; axis++) {
        for (size_t i = 0; i < count; i++) {
            uint64_t bit = UINT64_C(1) << i % WORD_BITS;
            begun[set_at(sieve, axis, sieve->boxes.at[i].low[axis]) + i / WORD_BITS] |= bit;
            unended[set_at(sieve, axis, sieve->boxes.at[i].high[axis]) + i / WORD_BITS] |= bit;
        }
        for (size_t bin = 1, back = sieve->bins - 1; bin < sieve->bins; bin++, back--) {
            unite(begun + set_at(sieve, axis, bin), begun + set_at(sieve, axis, bin - 1), sieve->words);
            unite(unended + set_at(sieve, axis, back - 1), unended + set_at(sieve, axis, back), sieve->words);
        }
    }
}

/* Which words hold bits cannot be foreseen, so the loop does not branch on that. */
void sieve_sift(Sieve *sieve, size_t item, size_t first) {
    BinnedBox box = sieve->boxes.at[item];
    const uint64_t *begun[3], *unended[3];
    for (size_t axis = 0; axis < 3; axis++) {
        begun[axis] = sieve->begun.at + set_at(sieve, axis, box.high[axis]);
        unended[axis] = sieve->unended.at + set_at(sieve, axis, box.low[axis]);
    }
    size_t words = sieve->words;
    array_reserve(&sieve->sifted, sieve->sifted.count + words);
    SiftedWord *next = sieve->sifted.at + sieve->sifted.count;
    uint64_t wanted = ~UINT64_C(0) << first % WORD_BITS;
    for (size_t word = first / WORD_BITS; word < words; word++, wanted = ~UINT64_C(0)) {
        uint64_t both = wanted & begun[0][word] & begun[1][word] & begun[2][word] & unended[0][word] &
                        unended[1][word] & unended[2][word];
        *next = (SiftedWord){both, (int32_t)item, (int32_t)(word * WORD_BITS)};
        next += both != 0;
    }
    sieve->sifted.count = (size_t)(next - sieve->sifted.at);
}

/* Few words have more bits than this. So many are written whether they are there or not, and the next word's
   take the place of those that were not. */
enum { BITS_AT_ONCE = 6 };

WIDE void sieve_take(Sieve *sieve, Couples *found) {
    found->count = 0;
    array_reserve(found, WORD_BITS * sieve->sifted.count + BITS_AT_ONCE);
    Couple *end = found->at;
    for (size_t i = 0; i < sieve->sifted.count; i++) {
        SiftedWord word = sieve->sifted.at[i];
        Couple *next = end;
        end += __builtin_popcountll(word.bits);
        do {
            for (int k = 0; k < BITS_AT_ONCE; k++, word.bits &= word.bits - 1)
                *next++ =
                    (Couple){word.item,
                             word.first_other + __builtin_ctzll(word.bits | UINT64_C(1) << (WORD_BITS - 1))};
        } while (word.bits != 0);
    }
    found->count = (size_t)(end - found->at);
    sieve->sifted.count = 0;
}

void sieve_free(Sieve *sieve) {
    free_all(sieve->boxes.at, sieve->begun.at, sieve->unended.at, sieve->sifted.at);
}
