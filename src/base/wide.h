/* Loops over many contacts or bodies that the compiler turns into vector instructions. Each lane does the
   operations of the plain loop, in their order, so the bits do not depend on the processor. */
#pragma once

#include <stdint.h>

#include "base/vec3.h"

#if defined __x86_64__ && defined __OPTIMIZE__ && __GNUC__ >= 12
/* For a function with such loops. All that it calls is inlined, and the loader picks one of its builds. Of
   the two passes that are left out, one merges conditions in a way that vectors cannot follow, and the other
   would fuse multiply-adds. */
#define WIDE                                                                  \
    __attribute__((flatten, optimize("no-tree-pre", "no-tree-slp-vectorize"), \
                   target_clones("avx512f", "avx2", "default")))
#define LANES_APART _Pragma("omp simd")
#else
#define WIDE
#define LANES_APART
#endif

/* One number of each item in a batch. Records are copied into strips, worked on, and copied back. */
enum { STRIP_LENGTH = 64, WIDEST_REGISTER = 16 };
typedef double Strip[STRIP_LENGTH];

/* A register holds twice as many of these. So a loop that has one works on two registers of each number at
   once, and a long chain of divisions and roots takes hardly longer for both than for one. */
typedef int32_t WholeStrip[STRIP_LENGTH];

/* Of the batch that begins at `first`. */
static inline size_t strip_count(size_t first, size_t end) {
    return end - first < STRIP_LENGTH ? end - first : STRIP_LENGTH;
}

typedef struct VectorStrip {
    Strip x, y, z;
} VectorStrip;

static inline Vec3 strip_get(const VectorStrip *strip, size_t i) {
    return (Vec3){strip->x[i], strip->y[i], strip->z[i]};
}

static inline void strip_set(VectorStrip *strip, size_t i, Vec3 value) {
    strip->x[i] = value.x;
    strip->y[i] = value.y;
    strip->z[i] = value.z;
}

/* Runs on to the end of a register, over whatever an earlier batch has left there, so strips must start out
   zeroed. The body should be one call, which reads only strips and local copies, and stores unconditionally.
   `-fopt-info-vec` tells whether the compiler could follow. */
#define FOR_STRIP(i, count)                                                                               \
    for (size_t padded = ((count) + WIDEST_REGISTER - 1) / WIDEST_REGISTER * WIDEST_REGISTER; padded > 0; \
         padded = 0)                                                                                      \
    LANES_APART for (size_t i = 0; (i) < padded; (i)++)

/* For a choice that cannot be foreseen, where the compiler would branch. */
static inline double either(bool is_first, double first, double second) {
    const double both[] = {second, first};
    return both[is_first];
}

static inline Vec3 either_vector(bool is_first, Vec3 first, Vec3 second) {
    const Vec3 both[] = {second, first};
    return both[is_first];
}
