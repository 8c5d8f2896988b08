/* Each instruction set defines these, and then includes table.h:

   WIDTH, Real    a number for each of WIDTH contacts, with the real_ operations on it
   quads_load     four doubles from each of WIDTH slots, transposed into four Reals
   slots_add      adds sign * linear, and rim unless it is null, times each slot's inverse mass */
#pragma once

#include "problem/kernels.h"

/* Arguments that are constants at the call then choose the code at compile time. */
#define TEMPLATE static inline __attribute__((always_inline))

/* Only then do small arrays of registers stay in registers. */
#define UNROLLED _Pragma("GCC unroll 8")

/* Runs `statement` with `law` as a constant. */
#define LAW_CASE(value, statement)     \
    case value: {                      \
        const FrictionLaw law = value; \
        statement;                     \
    } break
#define WITH_LAW(chosen, statement)        \
    switch (chosen) {                      \
        LAW_CASE(LAW_COULOMB, statement);  \
        LAW_CASE(LAW_RELAXED, statement);  \
        LAW_CASE(LAW_NONE, statement);     \
        LAW_CASE(LAW_PYRAMID, statement);  \
        LAW_CASE(LAW_POLYGON, statement);  \
        LAW_CASE(LAW_BOX, statement);      \
        LAW_CASE(LAW_PRISM, statement);    \
        LAW_CASE(LAW_CYLINDER, statement); \
    default:                               \
        break;                             \
    }
