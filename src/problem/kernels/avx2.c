/* Four lanes at a time. */
#include <immintrin.h>

#include "problem/kernels.h"

#define KERNELS kernels_avx2
#define KERNELS_NAME "avx2"

enum { WIDTH = 4 };

typedef __m256d Real;

#define real_all _mm256_set1_pd
#define real_load _mm256_loadu_pd
#define real_store _mm256_storeu_pd
#define real_min _mm256_min_pd
#define real_max _mm256_max_pd
#define real_sqrt _mm256_sqrt_pd

static inline Real real_sign(Real value) {
    return _mm256_blendv_pd(real_all(1), real_all(-1), _mm256_cmp_pd(value, real_all(0), _CMP_LT_OQ));
}

static inline void transpose(const Real in[4], Real out[4]) {
    Real even_low = _mm256_unpacklo_pd(in[0], in[1]), odd_low = _mm256_unpackhi_pd(in[0], in[1]);
    Real even_high = _mm256_unpacklo_pd(in[2], in[3]), odd_high = _mm256_unpackhi_pd(in[2], in[3]);
    out[0] = _mm256_permute2f128_pd(even_low, even_high, 0x20);
    out[1] = _mm256_permute2f128_pd(odd_low, odd_high, 0x20);
    out[2] = _mm256_permute2f128_pd(even_low, even_high, 0x31);
    out[3] = _mm256_permute2f128_pd(odd_low, odd_high, 0x31);
}

static inline void quads_load(const double *base, const int32_t *slot, Real quad[4]) {
    Real rows[4];
    for (int i = 0; i < 4; i++)
        rows[i] = real_load(base + (size_t)slot[i] * 8);
    transpose(rows, quad);
}

static inline void quads_store(double *base, const int32_t *slot, const Real quad[4]) {
    Real rows[4];
    transpose(quad, rows);
    for (int i = 0; i < 4; i++)
        real_store(base + (size_t)slot[i] * 8, rows[i]);
}

#include "problem/kernels/table.h"
