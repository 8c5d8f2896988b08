/* Hashing, and random numbers that are a function of a key, so that any rank can draw any of them. */
#pragma once

#include <stdint.h>
#include <string.h>

/* The finaliser of SplitMix64, applied to the state and the next word. */
static inline uint64_t hash_word(uint64_t state, uint64_t word) {
    uint64_t mixed = (state ^ word) + UINT64_C(0x9e3779b97f4a7c15);
    mixed = (mixed ^ (mixed >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    mixed = (mixed ^ (mixed >> 27)) * UINT64_C(0x94d049bb133111eb);
    return mixed ^ (mixed >> 31);
}

/* Hashes 64-bit numbers of either kind by their bits. */
static inline uint64_t hash_words(uint64_t state, const void *words, size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint64_t word = 0;
        memcpy(&word, (const char *)words + i * sizeof word, sizeof word);
        state = hash_word(state, word);
    }
    return state;
}

static inline uint64_t hash_text(uint64_t state, const char *text) {
    for (; *text; text++)
        state = hash_word(state, (unsigned char)*text);
    return state;
}

typedef struct Random {
    uint64_t key, drawn;
} Random;

/* Uniform in [0, 1). */
static inline double random_uniform(Random *random) {
    return (double)(hash_word(hash_word(0, random->key), random->drawn++) >> 11) * 0x1p-53;
}

static inline double random_between(Random *random, double low, double high) {
    return low + (high - low) * random_uniform(random);
}
