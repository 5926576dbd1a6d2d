/* What GNU vector types lack for bytes, and for moving 32-bit lanes about. Only for *.simd.c files. */
#pragma once

#include "core/simd/vector.h"

/* An intrinsic of two byte vectors, by its x86 name without the prefix and its NEON name. */
#define ON_BYTES(x86, neon, a, b) \
    ((ubytes)PER_ISA(_mm512_##x86((__m512i)(a), (__m512i)(b)), _mm256_##x86((__m256i)(a), (__m256i)(b)), \
                     _mm_##x86((__m128i)(a), (__m128i)(b)), neon((uint8x16_t)(a), (uint8x16_t)(b))))

INLINE ubytes min_bytes(ubytes a, ubytes b)
{
    return ON_BYTES(min_epu8, vminq_u8, a, b);
}

INLINE ubytes max_bytes(ubytes a, ubytes b)
{
    return ON_BYTES(max_epu8, vmaxq_u8, a, b);
}

/* a - b, or 0 where that would be negative. */
INLINE ubytes excess(ubytes a, ubytes b)
{
    return ON_BYTES(subs_epu8, vqsubq_u8, a, b);
}

INLINE ubytes mean_rounded_down(ubytes a, ubytes b)
{
    return ON_BYTES(avg_epu8, vrhaddq_u8, a, b) - ((a ^ b) & 1);
}

/* a <= b ? if_true : if_false */
INLINE ubytes choose_at_most(ubytes a, ubytes b, ubytes if_true, ubytes if_false)
{
#ifdef __AVX512F__
    return (ubytes)_mm512_mask_blend_epi8(_mm512_cmple_epu8_mask((__m512i)a, (__m512i)b), (__m512i)if_false,
                                          (__m512i)if_true);
#else
    ubytes at_most = (ubytes)(a <= b);
    return (at_most & if_true) | (~at_most & if_false);
#endif
}

/* Bit i is set where byte i of both is the same. */
INLINE uint64_t equal_bits(ubytes a, ubytes b)
{
#ifdef __aarch64__
    uint8x16_t bits =
        (uint8x16_t)((ubytes)(a == b) & (ubytes){1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128});
    return vaddv_u8(vget_low_u8(bits)) | (uint64_t)vaddv_u8(vget_high_u8(bits)) << 8;
#else
    return PER_ISA(_mm512_cmpeq_epi8_mask((__m512i)a, (__m512i)b),
                   (uint32_t)_mm256_movemask_epi8((__m256i)(a == b)),
                   (uint32_t)_mm_movemask_epi8((__m128i)(a == b)), );
#endif
}

/* Bit i is set where lane i is not zero. */
INLINE unsigned nonzero_lane_bits(uints value)
{
    return PER_ISA(_mm512_test_epi32_mask((__m512i)value, (__m512i)value),
                   _mm256_movemask_ps((__m256)(value == 0)) ^ 0xff,
                   _mm_movemask_ps((__m128)(value == 0)) ^ 0xf,
                   vaddvq_u32((uint32x4_t)((uints)(value != 0) & (uints){1, 2, 4, 8})));
}

/* 64 for zero. */
INLINE unsigned trailing_zeros(uint64_t bits)
{
#ifdef __BMI__
    return _tzcnt_u64(bits);
#else
    return bits ? __builtin_ctzll(bits) : 64;
#endif
}

INLINE ubytes repeat_lane(uint32_t value)
{
    return (ubytes)(value + (uints){0});
}

INLINE uint32_t load_lane(const void *from)
{
    uint32_t value;
    memcpy(&value, from, sizeof value);
    return value;
}

/* Moves the lanes up by a constant, at most half their number. The last lanes of `before` fill the gap. */
#define SHIFT_LANES(value, before, count) \
    ((ubytes)PER_ISA( \
        _mm512_alignr_epi32((__m512i)(value), (__m512i)(before), 16 - (count)), \
        _mm256_alignr_epi8((__m256i)(value), \
                           _mm256_permute2x128_si256((__m256i)(before), (__m256i)(value), 0x21), \
                           16 - 4 * (count)), \
        _mm_or_si128(_mm_slli_si128((__m128i)(value), 4 * (count)), \
                     _mm_srli_si128((__m128i)(before), 16 - 4 * (count))), \
        vextq_u8((uint8x16_t)(before), (uint8x16_t)(value), 16 - 4 * (count))))

/* Lanes `first` onwards of a row that has `count`. Those outside the row are not read, and come as 0. */
INLINE ubytes load_lanes_within(const uint8_t *row, int first, int count)
{
    uints places = (uints)lane_numbers() + (uint32_t)first;
#if defined(__AVX512F__)
    __mmask16 inside = _mm512_cmplt_epu32_mask((__m512i)places, _mm512_set1_epi32(count));
    return (ubytes)_mm512_maskz_loadu_epi32(inside, row + 4L * first);
#elif defined(__AVX2__)
    return (ubytes)_mm256_maskload_epi32((const int *)(row + 4L * first),
                                         (__m256i)(places < (uint32_t)count));
#else
    uints lanes = {0};
    for (int i = 0; i < LANES; i++)
        if (places[i] < (uint32_t)count)
            lanes[i] = load_lane(row + 4L * places[i]);
    return (ubytes)lanes;
#endif
}

INLINE void store_lanes_within(uint8_t *row, int first, int count, ubytes value)
{
    uints places = (uints)lane_numbers() + (uint32_t)first;
#ifdef __AVX512F__
    __mmask16 inside = _mm512_cmplt_epu32_mask((__m512i)places, _mm512_set1_epi32(count));
    _mm512_mask_storeu_epi32(row + 4L * first, inside, (__m512i)value);
#else
    for (int i = 0; i < LANES; i++)
        if (places[i] < (uint32_t)count)
            memcpy(row + 4L * places[i], &(uint32_t){((uints)value)[i]}, 4);
#endif
}

/* Lane i gets the four bytes at from + i * step, for a step of at most 3. Reads up to a whole vector. */
INLINE uints load_spread(const uint8_t *from, int step)
{
    ubytes order __attribute__((unused)) =
        (ubytes)((uints)lane_numbers() % PER_ISA(16, 4, 4, 4) * (uint32_t)step * 0x01010101 + 0x03020100);
    return PER_ISA(
        (uints)_mm512_permutexvar_epi8((__m512i)order, (__m512i)load_bytes(from)),
        (uints)look_up_16((ubytes)_mm256_loadu2_m128i((const void *)(from + 4 * step), (const void *)from),
                          order),
        ((uints){load_lane(from), load_lane(from + step), load_lane(from + 2 * step),
                 load_lane(from + 3 * step)}),
        (uints)look_up_16(load_bytes(from), order));
}

/* Stores the first three bytes of each lane, and may scribble on the rest of a whole vector. */
INLINE void store_triples(uint8_t *to, ubytes value)
{
#if defined(__AVX2__) || defined(__aarch64__)
    const uint32_t a = 0x04020100, b = 0x09080605, c = 0x0e0d0c0a;
    ubytes parts = look_up_16(value, (ubytes)PER_ISA(_mm512_set4_epi32(0, c, b, a),
                                                     ((uints){a, b, c, 0, a, b, c}), , ((uints){a, b, c})));
    store_bytes(
        to, (ubytes)PER_ISA(_mm512_permutexvar_epi32((__m512i)(uints){0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14},
                                                     (__m512i)parts),
                            _mm256_permutevar8x32_epi32((__m256i)parts, (__m256i)(uints){0, 1, 2, 4, 5, 6}), ,
                            parts));
#else
    __v2du pairs = ((__v2du)value & 0xffffff) | ((__v2du)value >> 8 & 0xffffff000000);
    memcpy(to, &(uint64_t){pairs[0]}, 8);
    memcpy(to + 6, &(uint64_t){pairs[1]}, 8);
#endif
}

#define NEON_ZIP(half, bits, a, b) vzip##half##q_u##bits((uint##bits##_vector)(a), (uint##bits##_vector)(b))
#ifdef __aarch64__
typedef uint32x4_t uint32_vector;
typedef uint64x2_t uint64_vector;
#endif

/* Interleaves the low or high halves of each 16-byte part, in units of `bits`. */
#define ZIP(x86_half, neon_half, bits, a, b) \
    ((ubytes)PER_ISA(ON_BYTES(unpack##x86_half##_epi##bits, , a, b), \
                     ON_BYTES(unpack##x86_half##_epi##bits, , a, b), \
                     ON_BYTES(unpack##x86_half##_epi##bits, , a, b), NEON_ZIP(neon_half, bits, a, b)))

/* Lane j of vector i changes places with lane i of vector j. */
INLINE void transpose_lanes(ubytes square[LANES])
{
#pragma GCC unroll 4
    for (int i = 0; i < LANES; i += 4) {
        ubytes *four = square + i;
        ubytes a = ZIP(lo, 1, 32, four[0], four[1]), b = ZIP(lo, 1, 32, four[2], four[3]);
        ubytes c = ZIP(hi, 2, 32, four[0], four[1]), d = ZIP(hi, 2, 32, four[2], four[3]);
        four[0] = ZIP(lo, 1, 64, a, b);
        four[1] = ZIP(hi, 2, 64, a, b);
        four[2] = ZIP(lo, 1, 64, c, d);
        four[3] = ZIP(hi, 2, 64, c, d);
    }
#ifdef __AVX2__
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
#ifdef __AVX512F__
        __m512i a = _mm512_shuffle_i32x4((__m512i)square[i], (__m512i)square[i + 4], 0x88);
        __m512i b = _mm512_shuffle_i32x4((__m512i)square[i + 8], (__m512i)square[i + 12], 0x88);
        __m512i c = _mm512_shuffle_i32x4((__m512i)square[i], (__m512i)square[i + 4], 0xdd);
        __m512i d = _mm512_shuffle_i32x4((__m512i)square[i + 8], (__m512i)square[i + 12], 0xdd);
        square[i] = (ubytes)_mm512_shuffle_i32x4(a, b, 0x88);
        square[i + 4] = (ubytes)_mm512_shuffle_i32x4(c, d, 0x88);
        square[i + 8] = (ubytes)_mm512_shuffle_i32x4(a, b, 0xdd);
        square[i + 12] = (ubytes)_mm512_shuffle_i32x4(c, d, 0xdd);
#else
        __m256i a = (__m256i)square[i], b = (__m256i)square[i + 4];
        square[i] = (ubytes)_mm256_permute2x128_si256(a, b, 0x20);
        square[i + 4] = (ubytes)_mm256_permute2x128_si256(a, b, 0x31);
#endif
    }
#endif
}

/* Narrower vectors look up a whole byte no faster than plain code does. */
#ifdef __AVX2__
/* Where look_up_256 wants a byte's entry. AVX2 takes them by their distance from zero: 0, -1, 1, -2 ... */
INLINE uint8_t place_in_table(uint8_t byte)
{
    return PER_ISA(byte, byte << 1 ^ -(byte >> 7), , );
}

/* The same bytes in each of `count` tables. */
INLINE void look_up_256(const uint8_t tables[][256], int count, ubytes bytes, ubytes *found)
{
#ifdef __AVX512F__
    for (int i = 0; i < count; i++) {
        const uint8_t *table = tables[i];
        __m512i low = _mm512_permutex2var_epi8((__m512i)load_bytes(table), (__m512i)bytes,
                                               (__m512i)load_bytes(table + 64));
        __m512i high = _mm512_permutex2var_epi8((__m512i)load_bytes(table + 128), (__m512i)bytes,
                                                (__m512i)load_bytes(table + 192));
        found[i] = (ubytes)_mm512_mask_blend_epi8(_mm512_movepi8_mask((__m512i)bytes), low, high);
    }
#else
    /* Sixteen entries at a time, and only as far as needed: filtered pixels are mostly near zero. */
    enum { STRIDE = 64 };
    const ubytes all_places = (bytes + bytes) ^ (ubytes)(bytes > 127);
    ubytes places = all_places;
    for (int i = 0; i < count; i++)
        found[i] = (ubytes){0};
    long first = 0;
    do {
#pragma GCC unroll 4
        for (int part = 0; part < STRIDE; part += 16, first += 16, places -= 16) {
            /* A place outside these sixteen gets its top bit set, and finds zero. */
            ubytes indices = ON_BYTES(adds_epu8, , places, repeat_lane(0x70707070));
            for (int i = 0; i < count; i++)
                found[i] |= look_up_16(
                    (ubytes)_mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)(tables[i] + first))),
                    indices);
        }
    } while (any_bit(excess(all_places, repeat_lane((first - 1) * 0x01010101U))));
#endif
}

/* The first `count` bytes, at most a vector; the rest are 0. */
INLINE ubytes keep_first(ubytes value, unsigned count)
{
#ifdef __AVX512F__
    return (ubytes)_mm512_maskz_mov_epi8(_bzhi_u64(UINT64_MAX, count), (__m512i)value);
#else
    return value & (ubytes)((ubytes)((uints)lane_numbers() * 0x04040404 + 0x03020100) < (uint8_t)count);
#endif
}
#endif
