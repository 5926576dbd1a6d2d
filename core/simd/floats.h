/* What GNU vector types lack for floats. Only for *.simd.c files. */
#pragma once

#include "core/simd/vector.h"

INLINE floats splat(float value)
{
    return value - (floats){0};
}

INLINE floats load_floats(const float *from)
{
    return (floats)load_bytes(from);
}

INLINE void store_floats(float *to, floats value)
{
    store_bytes(to, (ubytes)value);
}

INLINE floats to_floats(ints value)
{
    return __builtin_convertvector(value, floats);
}

INLINE ints to_nearest(floats value)
{
    return (ints)PER_ISA(_mm512_cvtps_epi32(value), _mm256_cvtps_epi32(value), _mm_cvtps_epi32(value),
                         vcvtnq_s32_f32(value));
}

/* `condition` comes from a comparison. */
INLINE floats choose(ints condition, floats if_true, floats if_false)
{
    return (floats)((condition & (ints)if_true) | (~condition & (ints)if_false));
}

/* Both give `b` where `a` is not a number. */
INLINE floats min(floats a, floats b)
{
    return PER_ISA(_mm512_min_ps(a, b), _mm256_min_ps(a, b), _mm_min_ps(a, b), vminnmq_f32(a, b));
}

INLINE floats max(floats a, floats b)
{
    return PER_ISA(_mm512_max_ps(a, b), _mm256_max_ps(a, b), _mm_max_ps(a, b), vmaxnmq_f32(a, b));
}

INLINE floats clamp(floats value, float low, float high)
{
    return min(max(value, splat(low)), splat(high));
}

INLINE floats absolute(floats value)
{
    return (floats)((ints)value & INT32_MAX);
}

INLINE floats square_root(floats value)
{
    return PER_ISA(_mm512_sqrt_ps(value), _mm256_sqrt_ps(value), _mm_sqrt_ps(value), vsqrtq_f32(value));
}

/* For values that fit an int. */
INLINE floats round_down(floats value)
{
    floats nearest = to_floats(to_nearest(value));
    return nearest + to_floats(nearest > value);
}

/* The 32-bit words at base + 4 * index. */
INLINE ints gather(const void *base, ints index)
{
    ints words;
#ifdef __AVX2__
    words = (ints)PER_ISA(_mm512_i32gather_epi32((__m512i)index, base, 4),
                          _mm256_i32gather_epi32(base, (__m256i)index, 4), , );
#else
    const int32_t *from = base;
    words = (ints){from[index[0]], from[index[1]], from[index[2]], from[index[3]]};
#endif
    return words;
}

/* `condition` comes from a comparison. */
INLINE bool any(ints condition)
{
    return any_bit((ubytes)condition);
}

INLINE floats mix(floats from, floats to, floats amount)
{
    return from + (to - from) * amount;
}

/* Coefficients from the highest power down. */
INLINE floats polynomial(floats x, const float *coefficients, int count)
{
    floats sum = splat(coefficients[0]);
#pragma GCC unroll 16
    for (int i = 1; i < count; i++)
        sum = sum * x + coefficients[i];
    return sum;
}
