/* These are plain loops, which the compiler vectorises for each instruction set. */
#include "core/codec/frames/kernels.h"

static uint32_t mixed(uint32_t below, uint32_t above)
{
    uint32_t weight = (above >> 24) * 255, remainder = (below >> 24) * (255 - (above >> 24)),
             total = weight + remainder, pixel = (total + 127) / 255 << 24;
    for (int shift = 0; shift < 24; shift += 8)
        pixel |= ((above >> shift & 255) * weight + (below >> shift & 255) * remainder + total / 2) / total
                 << shift;
    return pixel;
}

static void draw_over(uint32_t *restrict canvas, const uint32_t *restrict frame, int count)
{
    uint32_t soft = 0;
    for (int x = 0; x < count; x++) {
        uint32_t alpha = frame[x] >> 24;
        canvas[x] = alpha == 255 ? frame[x] : canvas[x];
        soft |= (alpha + 1) & 254;
    }
    for (int x = 0; soft && x < count; x++)
        if (((frame[x] >> 24) + 1) & 254)
            canvas[x] = mixed(canvas[x], frame[x]);
}

static void harden_alpha(uint32_t *pixels, int count)
{
    for (int x = 0; x < count; x++)
        pixels[x] = pixels[x] >> 31 ? pixels[x] | FULL_ALPHA_BITS : 0;
}

static uint32_t common_bits(const uint32_t *pixels, int count)
{
    uint32_t common = UINT32_MAX;
    for (int x = 0; x < count; x++)
        common &= pixels[x];
    return common;
}

static bool are_close(const uint32_t *before, const uint32_t *after, int count, uint8_t tolerance)
{
    const uint8_t *a = (const uint8_t *)before, *b = (const uint8_t *)after;
    uint8_t most = 0;
    uint32_t differing = 0;
    for (int i = 0; i < 4 * count; i++) {
        uint8_t distance = (uint8_t)(MAX(a[i], b[i]) - MIN(a[i], b[i]));
        most = MAX(most, distance);
    }
    for (int x = 0; x < count; x++)
        differing |= before[x] ^ after[x];
    return most <= tolerance && !(differing & FULL_ALPHA_BITS);
}

/* Distances from the two ends are kept rather than columns, so that every result is a maximum or a sum. */
static struct row_changes compare(const uint32_t *before, const uint32_t *after, int count)
{
    int reach_left = 0, end = 0, vanished_reach_left = 0, vanished_end = 0, changes = 0;
    uint32_t missing_alpha = 0;
    for (int x = 0; x < count; x++) {
        int changed = -(before[x] != after[x]), vanished = changed & -(after[x] == 0);
        int left = changed & (count - x), right = changed & (x + 1);
        int vanished_left = vanished & left, vanished_right = vanished & right;
        reach_left = MAX(reach_left, left);
        end = MAX(end, right);
        vanished_reach_left = MAX(vanished_reach_left, vanished_left);
        vanished_end = MAX(vanished_end, vanished_right);
        changes -= changed;
        missing_alpha |= ~after[x] & (uint32_t)changed;
    }
    return (struct row_changes){
        {count - reach_left, end}, {count - vanished_reach_left, vanished_end}, changes, missing_alpha >> 24};
}

static void keep_changes(uint32_t *restrict to, const uint32_t *before, const uint32_t *after, int count,
                         uint32_t kept_bits)
{
    for (int x = 0; x < count; x++)
        to[x] = after[x] & (before[x] == after[x] ? kept_bits : UINT32_MAX);
}

const struct frame_kernels ISA_NAMED(frame_kernels) = {draw_over, harden_alpha, common_bits,
                                                       are_close, compare,      keep_changes};
