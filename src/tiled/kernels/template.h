/* Each instruction set defines these, and then includes table.h:

   WIDTH, Real      a number for each of WIDTH contacts, with the real_ operations on it
   slots_load       the eight numbers of WIDTH slots, transposed; the last four only if the bodies turn
   rims_of_slots    those last four alone
   slots_load_both  the same for hosts and guests together: the difference of `linear`, the sum of the rest
   slots_add        adds sign * linear, and rim unless it is null, times each slot's inverse mass

   With SINGLE defined beforehand, the numbers are in single precision. If a register is wider than a slot,
   SLOT_KERNELS names those that do the work on single slots. */
#pragma once

#include "tiled/kernels.h"

#if defined SINGLE && !defined __OPENCL_C_VERSION__
/* One stray constant would make the plain kernel round differently. */
#pragma GCC diagnostic error "-Wdouble-promotion"
#endif

#ifdef SINGLE
typedef float Number;
typedef uint32_t NumberBits;
typedef GLOBAL SingleBatch LaneBatch;
typedef GLOBAL SingleLevers LaneLevers;
typedef GLOBAL SingleSlides LaneSlides;
typedef GLOBAL SingleResistances LaneResistances;
typedef GLOBAL SingleTorqueLevers LaneTorqueLevers;
typedef GLOBAL SingleImages LaneImages;
#else
typedef double Number;
typedef uint64_t NumberBits;
typedef GLOBAL Batch LaneBatch;
typedef GLOBAL Levers LaneLevers;
typedef GLOBAL Slides LaneSlides;
typedef GLOBAL Resistances LaneResistances;
typedef GLOBAL TorqueLevers LaneTorqueLevers;
typedef GLOBAL Images LaneImages;
#endif

typedef GLOBAL Number Stored;

enum { IS_SINGLE = sizeof(Number) < sizeof(double) };

/* Where the numbers of a slot lie. */
enum { LINEAR, INVERSE_MASS = 3, RIM, SHARE = 7, SLOT_NUMBERS };

/* For a slot as a batch counts it. */
#define slot_numbers(slots, slot) \
    ((slots) + (size_t)(uint32_t)(slot) * (IS_SINGLE ? SLOT_NUMBERS / SINGLE_SLOT_STRIDE : SLOT_NUMBERS))

#define real_of(constant) real_all((Number)(constant))

/* Arguments that are constants at the call then choose the code at compile time. */
#define TEMPLATE static inline __attribute__((always_inline))

/* Only then do small arrays of registers stay in registers. */
#define UNROLLED _Pragma("GCC unroll 8")

/* About the time of a fetch from memory. The processor's own prefetching falls behind on so many streams. */
enum { BLOCKS_AHEAD = 6 };

/* A device has these of its own: a tile's slots lie apart, each work-item takes one lane, and each program
 * one law. */
#ifndef __OPENCL_C_VERSION__
#include <limits.h>

typedef Number SlotStore;

#define part_of(lane) ((lane) / WIDTH)

TEMPLATE void prefetch_in(const void *array, size_t block, size_t block_bytes) {
    UNROLLED
    for (size_t at = 0; at < block_bytes; at += CACHE_LINE)
        prefetch_line((const char *)array + block * block_bytes + at);
}

/* Their bodies are long, and copies of them would only crowd the processor's cache of instructions. */
#define ROLLED _Pragma("GCC unroll 1")
#define FOR_LANES(block, lane, span)                                          \
    ROLLED for (size_t block = (span).first; (block) < (span).end; (block)++) \
        ROLLED for (size_t lane = 0; (lane) < LANES; (lane) += WIDTH)

// clang-format off
#define EACH_LAW(X, more) \
    X(LAW_COULOMB, more) X(LAW_RELAXED, more) X(LAW_NONE, more) X(LAW_PYRAMID, more) \
    X(LAW_POLYGON, more) X(LAW_BOX, more) X(LAW_PRISM, more) X(LAW_CYLINDER, more)
// clang-format on

/* Runs `statement` with `law` as a constant. */
#define LAW_CASE(value, statement)     \
    case value: {                      \
        const FrictionLaw law = value; \
        statement;                     \
    } break;
#define WITH_LAW(chosen, statement)   \
    switch (chosen) {                 \
        EACH_LAW(LAW_CASE, statement) \
    default:                          \
        break;                        \
    }
#endif
