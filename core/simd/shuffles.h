/* Rearranging 32-bit lanes. Only for *.simd.c files. */
#pragma once

#include "core/simd/bytes.h"
#include "core/simd/floats.h"

/* SHUFFLE(a, b, PICK) makes lane i from lane PICK(i) of `a` followed by `b`. */
#define PICK_4(PICK, i) PICK(i), PICK((i) + 1), PICK((i) + 2), PICK((i) + 3)
#define PICK_8(PICK, i) PICK_4(PICK, i), PICK_4(PICK, (i) + 4)
#define PICK_16(PICK, i) PICK_8(PICK, i), PICK_8(PICK, (i) + 8)
#define PICK_ALL PER_ISA(PICK_16, PICK_8, PICK_4, PICK_4)
#define SHUFFLE(a, b, PICK) __builtin_shufflevector(a, b, PICK_ALL(PICK, 0))

#define EVENS(i) (2 * (i))
#define ODDS(i) (2 * (i) + 1)
#define ZIP_LOW(i) ((i) / 2 + (i) % 2 * LANES)
#define ZIP_HIGH(i) (ZIP_LOW(i) + LANES / 2)

/* Lane j of vector i becomes lane i of vector j. Strides are in vectors. */
INLINE void transpose(const floats *from, int from_stride, floats *to, int to_stride)
{
    ubytes square[LANES];
#pragma GCC unroll 16
    for (int i = 0; i < LANES; i++)
        square[i] = (ubytes)from[i * from_stride];
    transpose_lanes(square);
#pragma GCC unroll 16
    for (int i = 0; i < LANES; i++)
        to[i * to_stride] = (floats)square[i];
}

INLINE ints load_widened_shorts(const int16_t *from)
{
    return (ints)PER_ISA(
        _mm512_cvtepi16_epi32(_mm256_loadu_si256((const void *)from)),
        _mm256_cvtepi16_epi32(_mm_loadu_si128((const void *)from)),
        _mm_srai_epi32(_mm_unpacklo_epi16((__m128i){0}, _mm_loadl_epi64((const void *)from)), 16),
        vmovl_s16(vld1_s16(from)));
}

/* Each lane's four bytes, from the lowest: the values rounded, and held to 0 to 255. */
INLINE uints to_bytes(floats a, floats b, floats c, floats d)
{
#ifdef __AVX2__
    ubytes ab = ON_BYTES(packs_epi32, , to_nearest(a), to_nearest(b)),
           cd = ON_BYTES(packs_epi32, , to_nearest(c), to_nearest(d));
    return (uints)look_up_16(ON_BYTES(packus_epi16, , ab, cd),
                             (ubytes)((uints)lane_numbers() % 4 * 0x01010101 + 0x0c080400));
#else
    return (uints)to_nearest(clamp(a, 0, 255)) | (uints)to_nearest(clamp(b, 0, 255)) << 8 |
           (uints)to_nearest(clamp(c, 0, 255)) << 16 | (uints)to_nearest(clamp(d, 0, 255)) << 24;
#endif
}

/* Stores the lowest one or two bytes of each lane, with nothing between them. */
INLINE void store_low_bytes(uint8_t *to, uints value, int count)
{
    typedef uint8_t singles __attribute__((vector_size(LANES)));
    typedef uint16_t pairs __attribute__((vector_size(2 * LANES)));
    if (count == 1)
        memcpy(to, (singles[]){__builtin_convertvector(value, singles)}, sizeof(singles));
    else
        memcpy(to, (pairs[]){__builtin_convertvector(value, pairs)}, sizeof(pairs));
}

/* The 32-bit words at base + 4 * index, and the words after them. */
INLINE void gather_pairs(const uint8_t *base, ints index, ints *firsts, ints *seconds)
{
    typedef uint64_t pairs __attribute__((vector_size(VECTOR_NBYTES)));
    pairs low = {0}, high = {0};
#pragma GCC unroll 8
    for (int i = 0; i < LANES / 2; i++) {
        uint64_t first, second;
        memcpy(&first, base + 4 * (size_t)index[i], sizeof first);
        memcpy(&second, base + 4 * (size_t)index[i + LANES / 2], sizeof second);
        low[i] = first;
        high[i] = second;
    }
    *firsts = SHUFFLE((ints)low, (ints)high, EVENS);
    *seconds = SHUFFLE((ints)low, (ints)high, ODDS);
}
