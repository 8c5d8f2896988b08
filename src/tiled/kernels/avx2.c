/* Four lanes at a time. */
#include "tiled/kernels/x86.h"

#define INTRINSIC(name) _mm256_##name##_pd
#define KERNELS kernels_avx2
#define KERNELS_NAME "avx2"
#define SINGLE_KERNELS kernels_avx2_single

enum { WIDTH = 4 };

typedef double Real __attribute__((vector_size(32)));

static inline Real real_if_negative(Real test, Real a, Real b) {
    return _mm256_blendv_pd(b, a, _mm256_cmp_pd(test, real_all(0), _CMP_LT_OQ));
}

static inline void transpose(const Real in[4], Real out[4]) {
    Real even_low = _mm256_unpacklo_pd(in[0], in[1]), odd_low = _mm256_unpackhi_pd(in[0], in[1]);
    Real even_high = _mm256_unpacklo_pd(in[2], in[3]), odd_high = _mm256_unpackhi_pd(in[2], in[3]);
    out[0] = _mm256_permute2f128_pd(even_low, even_high, 0x20);
    out[1] = _mm256_permute2f128_pd(odd_low, odd_high, 0x20);
    out[2] = _mm256_permute2f128_pd(even_low, even_high, 0x31);
    out[3] = _mm256_permute2f128_pd(odd_low, odd_high, 0x31);
}

TEMPLATE Real halves_load(const Number *half, const int32_t *slot) {
    return real_load(slot_numbers(half, *slot));
}

#include "tiled/kernels/halves.h"

TEMPLATE void slots_add(Number *slots, const int32_t *slot, Number sign, const Real linear[3],
                        const Real *rim) {
    Real front[4], back[4];
    transpose((Real[4]){linear[0], linear[1], linear[2], real_all(0)}, front);
    if (rim)
        transpose((Real[4]){rim[0], rim[1], rim[2], real_all(0)}, back);
    UNROLLED
    for (int i = 0; i < WIDTH; i++) {
        Number *to = slot_numbers(slots, slot[i]);
        Real inverse_mass = real_all(to[INVERSE_MASS]);
        real_store(to, sign > 0 ? real_fma(inverse_mass, front[i], real_load(to))
                                : real_fnma(inverse_mass, front[i], real_load(to)));
        if (rim)
            real_store(to + RIM, real_fma(inverse_mass, back[i], real_load(to + RIM)));
    }
}

#include "tiled/kernels/table.h"
