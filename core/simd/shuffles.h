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
