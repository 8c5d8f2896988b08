/* Eight lanes at a time. Half-slots are loaded whole and transposed, which is faster than gathering. */
#include "tiled/kernels/x86.h"

#define INTRINSIC(name) _mm512_##name##_pd
#define KERNELS kernels_avx512
#define KERNELS_NAME "avx512"
#define SINGLE_KERNELS kernels_avx512_single

enum { WIDTH = 8 };

typedef double Real __attribute__((vector_size(64)));

static inline Real real_if_negative(Real test, Real a, Real b) {
    return _mm512_mask_blend_pd(_mm512_cmp_pd_mask(test, real_all(0), _CMP_LT_OQ), b, a);
}

/* Transposes the lower halves of four registers, and likewise their upper halves. */
static inline void transpose(const Real in[4], Real out[4]) {
    const __m512i front = _mm512_setr_epi64(0, 1, 8, 9, 4, 5, 12, 13);
    const __m512i back = _mm512_setr_epi64(2, 3, 10, 11, 6, 7, 14, 15);
    Real even_low = _mm512_unpacklo_pd(in[0], in[1]), odd_low = _mm512_unpackhi_pd(in[0], in[1]);
    Real even_high = _mm512_unpacklo_pd(in[2], in[3]), odd_high = _mm512_unpackhi_pd(in[2], in[3]);
    out[0] = _mm512_permutex2var_pd(even_low, front, even_high);
    out[1] = _mm512_permutex2var_pd(odd_low, front, odd_high);
    out[2] = _mm512_permutex2var_pd(even_low, back, even_high);
    out[3] = _mm512_permutex2var_pd(odd_low, back, odd_high);
}

TEMPLATE Real halves_load(const Number *half, const int32_t *slot) {
    return _mm512_insertf64x4(_mm512_castpd256_pd512(_mm256_loadu_pd(slot_numbers(half, slot[0]))),
                              _mm256_loadu_pd(slot_numbers(half, slot[4])), 1);
}

#include "tiled/kernels/halves.h"

TEMPLATE void slots_add(Number *slots, const int32_t *slot, Number sign, const Real linear[3],
                        const Real *rim) {
    Real front[4], back[4] = {0};
    transpose((Real[4]){linear[0], linear[1], linear[2], real_all(0)}, front);
    if (rim)
        transpose((Real[4]){rim[0], rim[1], rim[2], real_all(0)}, back);
    const Real signs = _mm512_setr_pd(sign, sign, sign, 1, 1, 1, 1, 1);
    UNROLLED
    for (int i = 0; i < WIDTH; i++) {
        Number *to = slot_numbers(slots, slot[i]);
        Real change = i < 4 ? _mm512_shuffle_f64x2(front[i % 4], back[i % 4], 0x44)
                            : _mm512_shuffle_f64x2(front[i % 4], back[i % 4], 0xee);
        real_store(to,
                   real_fma(real_all(to[INVERSE_MASS]), sign > 0 ? change : signs * change, real_load(to)));
    }
}

#include "tiled/kernels/table.h"
