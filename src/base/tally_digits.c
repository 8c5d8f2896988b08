#include "base/tally_digits.h"

#include <math.h>

enum {
    DIGIT_BITS = 32,
    FRACTION_BITS = 52,
    EXPONENT_ONES = 0x7ff,
    EXPONENT_OF_UNIT = 1075,
    NOT_FINITE = 1000
};

static void move_top(Tally *tally, int64_t top) {
    int64_t shift = top - tally->top;
    if (shift <= 0)
        return;
    for (int i = TALLY_DIGITS - 1; i >= 0; i--)
        tally->digit[i] = i >= shift ? tally->digit[i - shift] : 0;
    tally->top = top;
}

void tally_raise(Tally *tally, double value) {
    if (value > tally->largest)
        tally->largest = value;
}

void tally_merge(Tally *tally, const Tally *other) {
    move_top(tally, other->top);
    int64_t shift = tally->top - other->top;
    for (int64_t i = shift; i < TALLY_DIGITS; i++)
        tally->digit[i] += other->digit[i - shift];
    tally_raise(tally, other->largest);
}

void tally_add(Tally *tally, double term) {
    union {
        double value;
        uint64_t bits;
    } both = {term};
    uint64_t bits = both.bits;
    unsigned exponent = (bits >> FRACTION_BITS) & EXPONENT_ONES;
    uint64_t mantissa = bits & ((UINT64_C(1) << FRACTION_BITS) - 1);
    if (exponent == 0)
        exponent = 1;
    else
        mantissa |= UINT64_C(1) << FRACTION_BITS;

    unsigned shift = exponent % DIGIT_BITS;
    uint64_t upper = mantissa >> (DIGIT_BITS - shift);
    int64_t sign = term < 0 ? -1 : 1;
    int64_t top = exponent == EXPONENT_ONES ? NOT_FINITE : exponent / DIGIT_BITS + 2;
    if (top > tally->top)
        move_top(tally, top);
    int64_t first = tally->top - top;
    if (first < TALLY_DIGITS)
        tally->digit[first] += sign * (int64_t)(upper >> DIGIT_BITS);
    if (first + 1 < TALLY_DIGITS)
        tally->digit[first + 1] += sign * (int64_t)(upper & UINT32_MAX);
    if (first + 2 < TALLY_DIGITS)
        tally->digit[first + 2] += sign * (int64_t)((mantissa << shift) & UINT32_MAX);
    tally_raise(tally, term);
}

double tally_sum(const Tally *tally) {
    if (tally->top == NOT_FINITE)
        return NAN;
    double sum = 0;
    for (int i = 0; i < TALLY_DIGITS; i++)
        sum = sum * 0x1p32 + (double)tally->digit[i];
    return ldexp(sum, (int)(tally->top - (TALLY_DIGITS - 1)) * DIGIT_BITS - EXPONENT_OF_UNIT);
}
