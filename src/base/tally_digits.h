/* A sum of doubles whose bits do not depend on the order or the grouping of its terms.

   Each term is cut into base-2^32 digits at fixed binary positions, and the digits are added as integers
   without carrying. Only the four highest positions that any term reached are kept. Dropping a position
   drops the same digits whenever it happens, so the order cannot matter, and what is dropped lies at least
   32 bits below the last bit of the largest term. A tally holds up to 2^31 terms. */
#pragma once

#include <stdint.h>

enum { TALLY_DIGITS = 4 };

/* All zeros is the empty tally. */
typedef struct Tally {
    int64_t top; /* the position of digit[0] */
    int64_t digit[TALLY_DIGITS];
    double largest; /* the greatest term, or 0 */
} Tally;

void tally_add(Tally *tally, double term);
void tally_merge(Tally *tally, const Tally *other);

/* Lets `value` count towards the largest, but not towards the sum. */
void tally_raise(Tally *tally, double value);

/* NaN if any term was not finite. */
double tally_sum(const Tally *tally);
