/* Sixteen lanes at a time in single precision. A register holds two slots that are four lanes apart. */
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

/* The lower of a pair's two lanes. */
TEMPLATE int lane_of_pair(int pair) {
    return pair + pair / 4 * 4;
}

/* Where the slot of a pair's lower or upper lane begins among the numbers. Left to itself, GCC would fetch
   this by way of a vector register. */
TEMPLATE size_t slot_start(const int32_t *slot, int pair, int half) {
    size_t doubles = (uint32_t)slot[lane_of_pair(pair) + 4 * half];
    __asm__("" : "+r"(doubles));
    return doubles * (SLOT_NUMBERS / SINGLE_SLOT_STRIDE);
}

TEMPLATE Real pair_load(const Number *slots, const int32_t *slot, int pair) {
    return joined(_mm256_loadu_ps(slots + slot_start(slot, pair, 0)),
                  _mm256_loadu_ps(slots + slot_start(slot, pair, 1)));
}

TEMPLATE Real guest_signs(void) {
    return (Real){-1, -1, -1, 1, 1, 1, 1, 1, -1, -1, -1, 1, 1, 1, 1, 1};
}

TEMPLATE void slots_load_both(const Number *slots, const int32_t *host, const int32_t *guest, bool turning,
                              Real all[SLOT_NUMBERS]) {
    Real both[SLOT_PAIRS], low[4], high[4];
    UNROLLED
    for (int pair = 0; pair < SLOT_PAIRS; pair++)
        both[pair] = real_fma(guest_signs(), pair_load(slots, guest, pair), pair_load(slots, host, pair));
    transpose(both, low);
    transpose(both + 4, high);
    UNROLLED
    for (int i = 0; i < 4; i++) {
        all[i] = _mm512_shuffle_f32x4(low[i], high[i], 0x88);
        if (turning)
            all[RIM + i] = _mm512_shuffle_f32x4(low[i], high[i], 0xdd);
    }
}

/* Every spare lane has slot 0, and would wait for the last one's store. So as many are read before any is
   written as there are registers for their addresses. */
enum { PAIRS_AT_ONCE = 4 };

TEMPLATE void slots_add(Number *slots, const int32_t *slot, Number sign, const Real linear[3],
                        const Real *rim) {
    const __m512i lower = _mm512_setr_epi64(0, 1, 8, 9, 2, 3, 10, 11),
                  upper = _mm512_setr_epi64(4, 5, 12, 13, 6, 7, 14, 15),
                  masses = _mm512_setr_epi32(3, 3, 3, 3, 3, 3, 3, 3, 11, 11, 11, 11, 11, 11, 11, 11);
    Real front[4], back[4] = {0};
    transpose((Real[4]){linear[0], linear[1], linear[2], real_all(0)}, front);
    if (rim)
        transpose((Real[4]){rim[0], rim[1], rim[2], real_all(0)}, back);
    UNROLLED
    for (int first = 0; first < SLOT_PAIRS; first += PAIRS_AT_ONCE) {
        Number *to[PAIRS_AT_ONCE][2];
        Real sums[PAIRS_AT_ONCE];
        UNROLLED
        for (int i = 0; i < PAIRS_AT_ONCE; i++) {
            to[i][0] = slots + slot_start(slot, first + i, 0);
            to[i][1] = slots + slot_start(slot, first + i, 1);
            Real change = (Real)_mm512_permutex2var_pd((__m512d)front[i], first == 0 ? lower : upper,
                                                       (__m512d)back[i]),
                 own = joined(_mm256_loadu_ps(to[i][0]), _mm256_loadu_ps(to[i][1]));
            sums[i] =
                real_fma(_mm512_permutexvar_ps(masses, own), sign > 0 ? change : guest_signs() * change, own);
        }
        UNROLLED
        for (int i = 0; i < PAIRS_AT_ONCE; i++) {
            _mm256_storeu_ps(to[i][0], _mm512_castps512_ps256(sums[i]));
            _mm256_storeu_pd((double *)to[i][1], _mm512_extractf64x4_pd((__m512d)sums[i], 1));
        }
    }
}

#include "tiled/kernels/table.h"
