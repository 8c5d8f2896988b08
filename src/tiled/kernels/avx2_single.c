/* Eight lanes at a time in single precision, where a slot fills one register.  */
#define SINGLE
#include "tiled/kernels/x86.h"

#define INTRINSIC(name) _mm256_##name##_ps
#define KERNELS kernels_avx2_single
#define KERNELS_NAME "avx2"

enum { WIDTH = 8 };

typedef float Real __attribute__((vector_size(32)));

static inline Real real_if_negative(Real test, Real a, Real b) {
    return _mm256_blendv_ps(b, a, _mm256_cmp_ps(test, real_all(0), _CMP_LT_OQ));
}

/* Transposes the lower halves of four registers, and likewise their upper halves. */
TEMPLATE void transpose(const Real in[4], Real out[4]) {
    Real front_low = _mm256_unpacklo_ps(in[0], in[1]), back_low = _mm256_unpackhi_ps(in[0], in[1]);
    Real front_high = _mm256_unpacklo_ps(in[2], in[3]), back_high = _mm256_unpackhi_ps(in[2], in[3]);
    out[0] = _mm256_shuffle_ps(front_low, front_high, 0x44);
    out[1] = _mm256_shuffle_ps(front_low, front_high, 0xee);
    out[2] = _mm256_shuffle_ps(back_low, back_high, 0x44);
    out[3] = _mm256_shuffle_ps(back_low, back_high, 0xee);
}

/* The same half of two slots that are four lanes apart. Loads join halves faster than shuffles do. */
TEMPLATE Real halves_load(const Number *half, const int32_t *slot) {
    return _mm256_loadu2_m128(slot_numbers(half, slot[4]), slot_numbers(half, slot[0]));
}

#include "tiled/kernels/halves.h"

/* Whole slots need half the loads. */
TEMPLATE void slots_load_both(const Number *slots, const int32_t *host, const int32_t *guest, bool turning,
                              Real all[SLOT_NUMBERS]) {
    const Real signs = {-1, -1, -1, 1, 1, 1, 1, 1};
    Real front[4], back[4];
    UNROLLED
    for (int i = 0; i < 4; i++) {
        Real both[2];
        UNROLLED
        for (int k = 0; k < 2; k++)
            both[k] = real_fma(signs, real_load(slot_numbers(slots, guest[i + 4 * k])),
                               real_load(slot_numbers(slots, host[i + 4 * k])));
        front[i] = _mm256_insertf128_ps(both[0], _mm256_castps256_ps128(both[1]), 1);
        back[i] = _mm256_permute2f128_ps(both[0], both[1], 0x31);
    }
    transpose(front, all);
    if (turning)
        transpose(back, all + RIM);
}

/* Every spare lane has slot 0, and would wait for the last one's store, so all four are read before any is
   written. */
TEMPLATE void four_slots_add(Number *slots, const int32_t *slot, Number sign, const Real changes[4]) {
    const Real sign_bits = {-0.0F, -0.0F, -0.0F};
    Number *to[4];
    Real sums[4];
    UNROLLED
    for (int i = 0; i < 4; i++) {
        to[i] = slot_numbers(slots, slot[i]);
        Real change = sign > 0 ? changes[i] : (Real)_mm256_xor_ps(sign_bits, changes[i]);
        sums[i] = real_fma(real_all(to[i][INVERSE_MASS]), change, real_load(to[i]));
    }
    UNROLLED
    for (int i = 0; i < 4; i++)
        real_store(to[i], sums[i]);
}

TEMPLATE void slots_add(Number *slots, const int32_t *slot, Number sign, const Real linear[3],
                        const Real *rim) {
    Real front[4], back[4] = {0}, changes[4];
    transpose((Real[4]){linear[0], linear[1], linear[2], real_all(0)}, front);
    if (rim)
        transpose((Real[4]){rim[0], rim[1], rim[2], real_all(0)}, back);
    UNROLLED
    for (int i = 0; i < 4; i++)
        changes[i] = _mm256_insertf128_ps(front[i], _mm256_castps256_ps128(back[i]), 1);
    four_slots_add(slots, slot, sign, changes);
    UNROLLED
    for (int i = 0; i < 4; i++)
        changes[i] = _mm256_permute2f128_ps(front[i], back[i], 0x31);
    four_slots_add(slots, slot + 4, sign, changes);
}

#include "tiled/kernels/table.h"
