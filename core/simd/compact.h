/* Storing some of a vector's lanes side by side. Only for *.simd.c files. */
#pragma once

#include "core/simd/vector.h"

#if !defined(__AVX512F__) && (defined(__AVX2__) || defined(__aarch64__))
/* For each pattern of signs in four lanes, the bytes of the lanes that are not negative. */
INLINE const void *bytes_kept(unsigned signs)
{
    enum { A = 0x03020100, B = 0x07060504, C = 0x0b0a0908, D = 0x0f0e0d0c };
    static const uint32_t orders[16][4] = {{A, B, C, D}, {B, C, D}, {A, C, D}, {C, D}, {A, B, D}, {B, D},
                                           {A, D},       {D},       {A, B, C}, {B, C}, {A, C},    {C},
                                           {A, B},       {B},       {A},       {0}};
    return orders[signs];
}
#endif

/* Stores the lanes that are not negative, and returns their end. It may scribble on a whole vector. */
INLINE uint32_t *store_non_negative(uint32_t *to, ints values)
{
#if defined(__AVX512F__)
    __mmask16 kept = _mm512_cmpge_epi32_mask((__m512i)values, _mm512_setzero_si512());
    store_bytes(to, (ubytes)_mm512_maskz_compress_epi32(kept, (__m512i)values));
    return to + __builtin_popcount(kept);
#elif defined(__AVX2__)
    unsigned signs = (unsigned)_mm256_movemask_ps((__m256)values);
    __m256i halves = _mm256_shuffle_epi8((__m256i)values,
                                         _mm256_loadu2_m128i(bytes_kept(signs >> 4), bytes_kept(signs & 15)));
    _mm_storeu_si128((void *)to, _mm256_castsi256_si128(halves));
    _mm_storeu_si128((void *)(to + __builtin_popcount(~signs & 15)), _mm256_extracti128_si256(halves, 1));
    return to + LANES - __builtin_popcount(signs);
#elif defined(__aarch64__)
    ints negative = values < 0;
    unsigned signs = vaddvq_u32((uint32x4_t)(negative & (ints){1, 2, 4, 8}));
    store_bytes(to, look_up_16((ubytes)values, load_bytes(bytes_kept(signs))));
    return to + LANES + vaddvq_s32((int32x4_t)negative);
#else
#pragma GCC unroll 4
    for (int i = 0; i < LANES; i++) {
        *to = (uint32_t)values[i];
        to += values[i] >= 0;
    }
    return to;
#endif
}
