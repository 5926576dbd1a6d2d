/*
 * Each lane is a block, so nothing is transposed. Averaging neighbours only weakens each frequency, and folds
 * the high ones onto the low, so a shrunk block takes a smaller transform.
 */
#include "core/codec/jpeg/inverse.h"

#include "core/codec/jpeg/zigzag.h"
#include "core/runtime/numbers.h"
#include "core/simd/shuffles.h"

/* Of so many sixteenths of pi. */
INLINE float cosine(int sixteenths)
{
    static const float quarter[] = {
        1, 0.980785280f, 0.923879533f, 0.831469612f, 0.707106781f, 0.555570233f, 0.382683432f, 0.195090322f,
        0};
    int angle = MIN(sixteenths % 32, 32 - sixteenths % 32);
    return angle > 8 ? -quarter[16 - angle] : quarter[angle];
}

INLINE bool vanishes(int frequency, int side)
{
    return frequency > 0 && frequency % side == 0;
}

INLINE int folded(int frequency, int side)
{
    return MIN(frequency % (2 * side), 2 * side - frequency % (2 * side));
}

static float gain(int frequency, int side)
{
    float result = frequency ? 0.5f : 0.5f * cosine(4);
    for (int apart = 1; apart * side < DCTSIZE; apart *= 2)
        result *= cosine(frequency * apart);
    return (frequency + side) / (2 * side) % 2 ? -result : result;
}

static void prepare(struct inverse_transform *transform, const UINT16 *steps, int side)
{
    transform->side = side;
    for (int i = 0; i < DCTSIZE2; i++) {
        transform->factors[i] = (float)steps[i] * gain(i / DCTSIZE, side) * gain(i % DCTSIZE, side);
        transform->places[zigzag[i]] = (uint8_t)i;
    }
}

/* The even frequencies are a transform of half the size, and the odd ones tell its mirror images apart. */
INLINE void transform_line(int side, const floats *from, int step, floats *to)
{
    to[0] = from[0];
    UP_TO (level, __builtin_ctz(side)) {
        int half = 1 << level, size = 2 * half;
        UP_TO (x, half) {
            floats odd = from[side / size * step] * cosine((2 * x + 1) * DCTSIZE / size);
            UP_TO (k, half - 1)
                odd += from[(2 * k + 3) * side / size * step] *
                       cosine((2 * x + 1) * (2 * k + 3) * DCTSIZE / size);
            to[size - 1 - x] = to[x] - odd;
            to[x] += odd;
        }
    }
}

INLINE floats coefficients_at(const struct block_batch *batch, int place, int lane)
{
    return to_floats(load_widened_shorts(&batch->values[place][lane]));
}

INLINE void transform_column(int side, const struct inverse_transform *transform,
                             const struct block_batch *batch, int lane, int column, floats *to)
{
    floats sums[DCTSIZE];
    UP_TO (v, side)
        sums[v] = splat(v == 0 && column == 0 ? CENTERJSAMPLE : -0.0f);
    UP_TO (v, DCTSIZE)
        UP_TO (u, DCTSIZE)
            if (!vanishes(u, side) && !vanishes(v, side) && folded(u, side) == column)
                sums[folded(v, side)] += coefficients_at(batch, transform->places[v * DCTSIZE + u], lane) *
                                         transform->factors[v * DCTSIZE + u];
    transform_line(side, sums, 1, to);
}

INLINE void store_samples(int side, const floats *samples, uint8_t *to)
{
    uints left = to_bytes(samples[0], samples[1 % side], samples[2 % side], samples[3 % side]);
    if (side == 8) {
        uints right = to_bytes(samples[4], samples[5], samples[6], samples[7]);
        store_bytes(to, (ubytes)SHUFFLE(left, right, ZIP_LOW));
        store_bytes(to + VECTOR_NBYTES, (ubytes)SHUFFLE(left, right, ZIP_HIGH));
    } else if (side == 4) {
        store_bytes(to, (ubytes)left);
    } else {
        store_low_bytes(to, left, side);
    }
}

INLINE void invert_as(int side, const struct inverse_transform *transform, const struct block_batch *batch,
                      uint8_t *const *rows, size_t left)
{
#pragma GCC unroll 1
    for (int lane = 0; lane < BATCH_BLOCKS; lane += LANES) {
        floats columns[DCTSIZE2], samples[DCTSIZE];
        UP_TO (x, side)
            transform_column(side, transform, batch, lane, x, columns + x * side);
#pragma GCC unroll 1
        for (int y = 0; y < side; y++) {
            transform_line(side, columns + y, side, samples);
            store_samples(side, samples, rows[y] + left + lane * side);
        }
    }
}

static void invert(const struct inverse_transform *transform, struct block_batch *batch, uint8_t *const *rows,
                   size_t left)
{
    if (transform->side == 8)
        invert_as(8, transform, batch, rows, left);
    else if (transform->side == 4)
        invert_as(4, transform, batch, rows, left);
    else if (transform->side == 2)
        invert_as(2, transform, batch, rows, left);
    else
        invert_as(1, transform, batch, rows, left);
    memset(batch, 0, sizeof *batch);
}

const struct inverse_kernels ISA_NAMED(inverse_kernels) = {prepare, invert};
