/* Sixteen lanes at a time in single precision. A register holds two slots, or the first halves of four. */
#define SINGLE
#include "tiled/kernels/x86.h"

#define INTRINSIC(name) _mm512_##name##_ps
#define KERNELS kernels_avx512_single
#define KERNELS_NAME "avx512"
#define SLOT_KERNELS kernels_avx2_single

extern const Kernels SLOT_KERNELS;

enum { WIDTH = 16, SLOT_PAIRS = WIDTH / 2 };

typedef float Real __attribute__((vector_size(64)));

static inline Real real_if_negative(Real test, Real a, Real b) {
    return _mm512_mask_blend_ps(_mm512_cmp_ps_mask(test, real_all(0), _CMP_LT_OQ), b, a);
}

/* Transposes each quarter of four registers. */
TEMPLATE void transpose(const Real in[4], Real out[4]) {
    Real front_low = _mm512_unpacklo_ps(in[0], in[1]), back_low = _mm512_unpackhi_ps(in[0], in[1]);
    Real front_high = _mm512_unpacklo_ps(in[2], in[3]), back_high = _mm512_unpackhi_ps(in[2], in[3]);
    out[0] = _mm512_shuffle_ps(front_low, front_high, 0x44);
    out[1] = _mm512_shuffle_ps(front_low, front_high, 0xee);
    out[2] = _mm512_shuffle_ps(back_low, back_high, 0x44);
    out[3] = _mm512_shuffle_ps(back_low, back_high, 0xee);
}

TEMPLATE Real joined(__m256 low, __m256 high) {
    return (Real)_mm512_insertf64x4(_mm512_castpd256_pd512((__m256d)low), (__m256d)high, 1);
}

TEMPLATE Real halves_load(const Number *half, const int32_t *slot) {
    return joined(_mm256_loadu2_m128(slot_numbers(half, slot[4]), slot_numbers(half, slot[0])),
                  _mm256_loadu2_m128(slot_numbers(half, slot[12]), slot_numbers(half, slot[8])));
}

#include "tiled/kernels/halves.h"

/* Left to itself, GCC would fetch the index by way of a vector register. */
TEMPLATE size_t slot_start(const int32_t *slot, int lane) {
    size_t doubles = (uint32_t)slot[lane];
    __asm__("" : "+r"(doubles));
    return doubles * (SLOT_NUMBERS / SINGLE_SLOT_STRIDE);
}

TEMPLATE Real pair_load(const Number *slots, const int32_t *slot, int lower, int upper) {
    return joined(_mm256_loadu_ps(slots + slot_start(slot, lower)),
                  _mm256_loadu_ps(slots + slot_start(slot, upper)));
}

TEMPLATE Real guest_signs(void) {
    return (Real){-1, -1, -1, 1, 1, 1, 1, 1, -1, -1, -1, 1, 1, 1, 1, 1};
}

TEMPLATE void slots_load_both(const Number *slots, const int32_t *host, const int32_t *guest, bool turning,
                              Real all[SLOT_NUMBERS]) {
    Real both[SLOT_PAIRS], low[4], high[4];
    UNROLLED
    for (int pair = 0; pair < SLOT_PAIRS; pair++) {
        int lane = pair + pair / 4 * 4;
        both[pair] = real_fma(guest_signs(), pair_load(slots, guest, lane, lane + 4),
                              pair_load(slots, host, lane, lane + 4));
    }
    transpose(both, low);
    transpose(both + 4, high);
    UNROLLED
    for (int i = 0; i < 4; i++) {
        all[i] = _mm512_shuffle_f32x4(low[i], high[i], 0x88);
        if (turning)
            all[RIM + i] = _mm512_shuffle_f32x4(low[i], high[i], 0xdd);
    }
}

/* As transpose, with nothing of use in the fourth place of each quarter. */
TEMPLATE void transpose_three(const Real in[3], Real out[4]) {
    Real front = _mm512_unpacklo_ps(in[0], in[1]), back = _mm512_unpackhi_ps(in[0], in[1]);
    out[0] = _mm512_shuffle_ps(front, in[2], 0x04);
    out[1] = _mm512_shuffle_ps(front, in[2], 0x5e);
    out[2] = _mm512_shuffle_ps(back, in[2], 0xa4);
    out[3] = _mm512_shuffle_ps(back, in[2], 0xfe);
}

/* A mask for the other three places. */
enum { VELOCITIES = 0x7777 };

/* For four slots that are four lanes apart. */
TEMPLATE void halves_add(Number *slots, const int32_t *slot, Number sign, Real change) {
    Number *to[] = {slots + slot_start(slot, 0), slots + slot_start(slot, 4), slots + slot_start(slot, 8),
                    slots + slot_start(slot, 12)};
    Real own = _mm512_castps128_ps512(_mm_loadu_ps(to[0]));
    own = _mm512_insertf32x4(own, _mm_loadu_ps(to[1]), 1);
    own = _mm512_insertf32x4(own, _mm_loadu_ps(to[2]), 2);
    own = _mm512_insertf32x4(own, _mm_loadu_ps(to[3]), 3);
    Real masses = _mm512_permute_ps(own, 0xff),
         sums = sign > 0 ? _mm512_mask3_fmadd_ps(masses, change, own, VELOCITIES)
                         : _mm512_mask3_fnmadd_ps(masses, change, own, VELOCITIES);
    _mm_storeu_ps(to[0], _mm512_castps512_ps128(sums));
    _mm_storeu_ps(to[1], _mm512_extractf32x4_ps(sums, 1));
    _mm_storeu_ps(to[2], _mm512_extractf32x4_ps(sums, 2));
    _mm_storeu_ps(to[3], _mm512_extractf32x4_ps(sums, 3));
}

/* For four slots in a row, each with the one eight lanes later. Every spare lane has slot 0, and would wait
   for the last one's store, so all are read before any is written. */
TEMPLATE void pairs_add(Number *slots, const int32_t *slot, Number sign, const Real rows[3]) {
    const __m512i masses = _mm512_setr_epi32(3, 3, 3, 3, 3, 3, 3, 3, 11, 11, 11, 11, 11, 11, 11, 11);
    Number *to[4][2];
    Real changes[4], sums[4];
    transpose_three(rows, changes);
    UNROLLED
    for (int i = 0; i < 4; i++) {
        to[i][0] = slots + slot_start(slot, i);
        to[i][1] = slots + slot_start(slot, i + SLOT_PAIRS);
        Real own = joined(_mm256_loadu_ps(to[i][0]), _mm256_loadu_ps(to[i][1]));
        sums[i] = _mm512_mask3_fmadd_ps(_mm512_permutexvar_ps(masses, own),
                                        sign > 0 ? changes[i] : guest_signs() * changes[i], own, VELOCITIES);
    }
    UNROLLED
    for (int i = 0; i < 4; i++) {
        _mm256_storeu_ps(to[i][0], _mm512_castps512_ps256(sums[i]));
        _mm256_storeu_pd((double *)to[i][1], _mm512_extractf64x4_pd((__m512d)sums[i], 1));
    }
}

TEMPLATE void slots_add(Number *slots, const int32_t *slot, Number sign, const Real linear[3],
                        const Real *rim) {
    if (!rim) {
        Real changes[4];
        transpose_three(linear, changes);
        UNROLLED
        for (int i = 0; i < 4; i++)
            halves_add(slots, slot + i, sign, changes[i]);
        return;
    }
    /* The even quarters of both, and the odd ones. */
    Real even[3], odd[3];
    UNROLLED
    for (int axis = 0; axis < 3; axis++) {
        even[axis] = _mm512_mask_shuffle_f32x4(linear[axis], 0xf0f0, rim[axis], rim[axis], 0xa0);
        odd[axis] = _mm512_mask_shuffle_f32x4(rim[axis], 0x0f0f, linear[axis], linear[axis], 0xf5);
    }
    pairs_add(slots, slot, sign, even);
    pairs_add(slots, slot + 4, sign, odd);
}

#include "tiled/kernels/table.h"
