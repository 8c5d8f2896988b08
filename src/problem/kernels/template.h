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
