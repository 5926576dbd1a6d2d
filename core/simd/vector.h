/* The vector types of the instruction set being compiled. Only for *.simd.c files. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "core/simd/isa.h"

#if defined(__AVX512F__)
#define VECTOR_NBYTES 64
#elif defined(__AVX2__)
#define VECTOR_NBYTES 32
#else
#define VECTOR_NBYTES 16
#endif

#if defined(__AVX2__)
#include <immintrin.h>
#elif defined(__x86_64__)
#include <emmintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#else
#error "blendd is built for x86-64 and arm64"
#endif

/* Of 32 bits. */
#define LANES (VECTOR_NBYTES / 4)

typedef float floats __attribute__((vector_size(VECTOR_NBYTES)));
typedef int32_t ints __attribute__((vector_size(VECTOR_NBYTES)));
typedef uint32_t uints __attribute__((vector_size(VECTOR_NBYTES)));
typedef uint16_t ushorts __attribute__((vector_size(VECTOR_NBYTES)));
typedef uint8_t ubytes __attribute__((vector_size(VECTOR_NBYTES)));

#define INLINE static inline __attribute__((always_inline))

/* Told a number, clang would unroll an inline function's loop before it knows the end, into a great deal of
 * code. */
#if defined(__clang__) && !defined(UNROLLED)
#define UNROLLED _Pragma("clang loop unroll(full)")
#elif !defined(UNROLLED)
#define UNROLLED _Pragma("GCC unroll 16")
#endif

/* A loop with a constant end of up to 16. It is unrolled, so that the arrays which it indexes can stay in
 * registers. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): `i` is declared, not evaluated. */
#define UP_TO(i, end) UNROLLED for (int i = 0; (i) < (end); (i)++)

/* The one expression, of four, that belongs to this instruction set. */
#if defined(__AVX512F__)
#define PER_ISA(avx512, avx2, sse2, neon) avx512
#elif defined(__AVX2__)
#define PER_ISA(avx512, avx2, sse2, neon) avx2
#elif defined(__x86_64__)
#define PER_ISA(avx512, avx2, sse2, neon) sse2
#else
#define PER_ISA(avx512, avx2, sse2, neon) neon
#endif

/* Neither needs alignment. */
INLINE ubytes load_bytes(const void *from)
{
    ubytes value;
    memcpy(&value, from, sizeof value);
    return value;
}

INLINE void store_bytes(void *to, ubytes value)
{
    memcpy(to, &value, sizeof value);
}

/* 0, 1, 2 ... */
INLINE ints lane_numbers(void)
{
    static const int32_t numbers[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return (ints)load_bytes(numbers);
}

INLINE bool any_bit(ubytes value)
{
    return PER_ISA(_mm512_test_epi32_mask((__m512i)value, (__m512i)value) != 0,
                   !_mm256_testz_si256((__m256i)value, (__m256i)value),
                   _mm_movemask_epi8((__m128i)(value == 0)) != 0xffff, vmaxvq_u32((uint32x4_t)value) != 0);
}

/* The index of the first byte whose top bit is set; VECTOR_NBYTES if there is none. */
INLINE int first_high_byte(ubytes value)
{
    /* NEON has no byte mask, but can narrow each byte to four bits. */
    uint64_t mask = PER_ISA(
        _mm512_movepi8_mask((__m512i)value), (uint32_t)_mm256_movemask_epi8((__m256i)value),
        (uint32_t)_mm_movemask_epi8((__m128i)value), (uint64_t)vshrn_n_u16((uint16x8_t)(value > 127), 4));
    return mask ? __builtin_ctzll(mask) / PER_ISA(1, 1, 1, 4) : VECTOR_NBYTES;
}

/* Each byte of `indices`, from 0 to 15, picks from its own 16-byte part of `table`. */
INLINE ubytes look_up_16(ubytes table, ubytes indices)
{
#if defined(__x86_64__) && !defined(__AVX2__)
    ubytes picked;
    for (int i = 0; i < 16; i++)
        picked[i] = table[indices[i] & 15];
    return picked;
#else
    return (ubytes)PER_ISA(_mm512_shuffle_epi8((__m512i)table, (__m512i)indices),
                           _mm256_shuffle_epi8((__m256i)table, (__m256i)indices), ,
                           vqtbl1q_u8((uint8x16_t)table, (uint8x16_t)indices));
#endif
}
