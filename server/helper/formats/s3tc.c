/* BC1 to BC5: two endpoints, and for each texel a place between them. */
#include <stdbool.h>
#include <string.h>

#include "server/helper/formats/blocks.h"

static void expand_565(unsigned colour, uint8_t to[4])
{
    unsigned red = colour >> 11, green = colour >> 5 & 63, blue = colour & 31;
    memcpy(to, (uint8_t[]){red << 3 | red >> 2, green << 2 | green >> 4, blue << 3 | blue >> 2, UINT8_MAX},
           4);
}

static void decode_colours(const uint8_t *block, uint8_t *texels, bool may_be_clear)
{
    unsigned first = block[0] | block[1] << 8, second = block[2] | block[3] << 8;
    uint8_t colours[4][4];
    expand_565(first, colours[0]);
    expand_565(second, colours[1]);
    bool thirds = first > second || !may_be_clear;
    for (int channel = 0; channel < 4; channel++) {
        int a = colours[0][channel], b = colours[1][channel];
        colours[2][channel] = (uint8_t)(thirds ? (2 * a + b + 1) / 3 : (a + b + 1) / 2);
        colours[3][channel] = (uint8_t)(thirds ? (a + 2 * b + 1) / 3 : 0);
    }
    for (int i = 0; i < 16; i++, texels += 4)
        memcpy(texels, colours[block[4 + i / 4] >> (i % 4 * 2) & 3], 4);
}

/* Signed values, from -127 to 127, are shown from black to white. */
static int endpoint(uint8_t stored, bool is_signed)
{
    int above_least = (stored ^ 128) - 1;
    return !is_signed ? stored : above_least < 0 ? 0 : (above_least * 255 + 127) / 254;
}

static void decode_channel(const uint8_t *block, uint8_t *samples, bool is_signed)
{
    int a = endpoint(block[0], is_signed), b = endpoint(block[1], is_signed);
    int steps = (is_signed ? (block[0] ^ 128) > (block[1] ^ 128) : a > b) ? 7 : 5;
    uint8_t values[8] = {(uint8_t)a, (uint8_t)b, [7] = UINT8_MAX};
    for (int i = 1; i < steps; i++)
        values[i + 1] = (uint8_t)((a * (steps - i) + b * i + steps / 2) / steps);
    uint64_t indices;
    memcpy(&indices, block, sizeof indices);
    for (int i = 0; i < 16; i++, samples += 4)
        *samples = values[indices >> (16 + 3 * i) & 7];
}

void decode_bc1(const uint8_t *block, void *texels)
{
    decode_colours(block, texels, true);
}

void decode_bc2(const uint8_t *block, void *texels)
{
    decode_colours(block + 8, texels, false);
    for (int i = 0; i < 16; i++)
        ((uint8_t *)texels)[4 * i + 3] = (uint8_t)((block[i / 2] >> (i % 2 * 4) & 15) * 17);
}

void decode_bc3(const uint8_t *block, void *texels)
{
    decode_colours(block + 8, texels, false);
    decode_channel(block, (uint8_t *)texels + 3, false);
}

/* One channel is shown as grey, and two as red and green. */
static void decode_channels(const uint8_t *block, uint8_t *texels, int count, bool is_signed)
{
    decode_channel(block, texels, is_signed);
    decode_channel(block + (count == 2 ? 8 : 0), texels + 1, is_signed);
    for (int i = 0; i < 16; i++, texels += 4) {
        texels[2] = count == 1 ? texels[0] : is_signed ? 128 : 0;
        texels[3] = UINT8_MAX;
    }
}

void decode_bc4(const uint8_t *block, void *texels)
{
    decode_channels(block, texels, 1, false);
}

void decode_bc4_signed(const uint8_t *block, void *texels)
{
    decode_channels(block, texels, 1, true);
}

void decode_bc5(const uint8_t *block, void *texels)
{
    decode_channels(block, texels, 2, false);
}

void decode_bc5_signed(const uint8_t *block, void *texels)
{
    decode_channels(block, texels, 2, true);
}
