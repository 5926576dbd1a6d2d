/* BC6H and BC7, whose blocks are split into subsets that each have two endpoints. The tables are the
 * formats'. */
#include <string.h>

#include "server/helper/formats/blocks.h"
#include "server/helper/formats/reading.h"

/* Each texel's subset, from the lowest bits up. */
static const uint16_t halves[64] = {
    0xcccc, 0x8888, 0xeeee, 0xecc8, 0xc880, 0xfeec, 0xfec8, 0xec80, 0xc800, 0xffec, 0xfe80, 0xe800, 0xffe8,
    0xff00, 0xfff0, 0xf000, 0xf710, 0x008e, 0x7100, 0x08ce, 0x008c, 0x7310, 0x3100, 0x8cce, 0x088c, 0x3110,
    0x6666, 0x366c, 0x17e8, 0x0ff0, 0x718e, 0x399c, 0xaaaa, 0xf0f0, 0x5a5a, 0x33cc, 0x3c3c, 0x55aa, 0x9696,
    0xa55a, 0x73ce, 0x13c8, 0x324c, 0x3bdc, 0x6996, 0xc33c, 0x9966, 0x0660, 0x0272, 0x04e4, 0x4e40, 0x2720,
    0xc936, 0x936c, 0x39c6, 0x639c, 0x9336, 0x9cc6, 0x817e, 0xe718, 0xccf0, 0x0fcc, 0x7744, 0xee22};
static const uint32_t thirds[64] = {
    0xaa685050, 0x6a5a5040, 0x5a5a4200, 0x5450a0a8, 0xa5a50000, 0xa0a05050, 0x5555a0a0, 0x5a5a5050,
    0xaa550000, 0xaa555500, 0xaaaa5500, 0x90909090, 0x94949494, 0xa4a4a4a4, 0xa9a59450, 0x2a0a4250,
    0xa5945040, 0x0a425054, 0xa5a5a500, 0x55a0a0a0, 0xa8a85454, 0x6a6a4040, 0xa4a45000, 0x1a1a0500,
    0x0050a4a4, 0xaaa59090, 0x14696914, 0x69691400, 0xa08585a0, 0xaa821414, 0x50a4a450, 0x6a5a0200,
    0xa9a58000, 0x5090a0a8, 0xa8a09050, 0x24242424, 0x00aa5500, 0x24924924, 0x24499224, 0x50a50a50,
    0x500aa550, 0xaaaa4444, 0x66660000, 0xa5a0a5a0, 0x50a050a0, 0x69286928, 0x44aaaa44, 0x66666600,
    0xaa444444, 0x54a854a8, 0x95809580, 0x96969600, 0xa85454a8, 0x80959580, 0xaa141414, 0x96960000,
    0xaaaa1414, 0xa05050a0, 0xa0a5a5a0, 0x96000000, 0x40804080, 0xa9a8a9a8, 0xaaaaaa44, 0x2a4a5254};

/* The texels whose indices are a bit shorter: of the second half, the second third and the last third. */
static const uint8_t anchors[3][64] = {
    {15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 2,  8, 2, 2, 8,
     8,  15, 2,  8,  2,  2,  8,  8,  2,  2,  15, 15, 6,  8,  2,  8,  15, 15, 2, 8, 2, 2,
     2,  15, 15, 6,  6,  2,  6,  8,  15, 15, 2,  2,  15, 15, 15, 15, 15, 2,  2, 15},
    {3,  3,  15, 15, 8, 3,  15, 15, 8,  8,  6, 6,  6, 5,  3, 3,  3,  3,  8,  15, 3,  3,
     6,  10, 5,  8,  8, 6,  8,  5,  15, 15, 8, 15, 3, 5,  6, 10, 8,  15, 15, 3,  15, 5,
     15, 15, 15, 15, 3, 15, 5,  5,  5,  8,  5, 10, 5, 10, 8, 13, 15, 12, 3,  3},
    {15, 8, 8, 3,  15, 15, 3,  8,  15, 15, 15, 15, 15, 15, 15, 8,  15, 8,  15, 3,  15, 8,
     15, 8, 3, 15, 6,  10, 15, 15, 10, 8,  15, 3,  15, 10, 10, 8,  9,  10, 6,  15, 8,  15,
     3,  6, 6, 8,  15, 3,  15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 3,  15, 15, 8},
};

struct partition {
    int subsets, shape;
};

typedef unsigned __int128 bit_stream;

static int take_bits(bit_stream *bits, int count)
{
    int value = (int)((unsigned)*bits & ((1u << count) - 1));
    *bits >>= count;
    return value;
}

static int subset_of(struct partition partition, int texel)
{
    return (int)(partition.subsets == 1   ? 0
                 : partition.subsets == 2 ? halves[partition.shape] >> texel & 1u
                                          : thirds[partition.shape] >> 2 * texel & 3);
}

/* Gives each texel's share of its second endpoint, out of 64. */
static void take_weights(bit_stream *bits, struct partition partition, int index_bits, int weights[16])
{
    int second = partition.subsets > 1 ? anchors[partition.subsets - 2][partition.shape] : 0;
    int third = partition.subsets > 2 ? anchors[2][partition.shape] : 0, most = (1 << index_bits) - 1;
    for (int i = 0; i < 16; i++)
        weights[i] =
            (take_bits(bits, index_bits - (i == 0 || i == second || i == third)) * 64 + most / 2) / most;
}

static int interpolate(int first, int second, int weight)
{
    return (first * (64 - weight) + second * weight + 32) >> 6;
}

static const struct bc7_mode {
    uint8_t subsets, shape_bits, rotation_bits, selector_bits, colour_bits, alpha_bits;
    uint8_t low_bits; /* How many endpoints share each extra low bit; 0 if there are none. */
    uint8_t index_bits, second_index_bits;
} bc7_modes[8] = {
    {3, 4, 0, 0, 4, 0, 1, 3, 0}, {2, 6, 0, 0, 6, 0, 2, 3, 0}, {3, 6, 0, 0, 5, 0, 0, 2, 0},
    {2, 6, 0, 0, 7, 0, 1, 2, 0}, {1, 0, 2, 1, 5, 6, 0, 2, 3}, {1, 0, 2, 0, 7, 8, 0, 2, 2},
    {1, 0, 0, 0, 7, 7, 1, 4, 0}, {2, 6, 0, 0, 5, 5, 1, 2, 0},
};

static void take_bc7_endpoints(bit_stream *bits, const struct bc7_mode *mode, int endpoints[6][4])
{
    int count = 2 * mode->subsets, extra = mode->low_bits > 0, low = 0;
    for (int channel = 0; channel < 4; channel++)
        for (int i = 0; i < count; i++)
            endpoints[i][channel] = take_bits(bits, channel < 3 ? mode->colour_bits : mode->alpha_bits);
    for (int i = 0; i < count; i++) {
        if (extra && i % mode->low_bits == 0)
            low = take_bits(bits, 1);
        for (int channel = 0; channel < 4; channel++) {
            int stored = channel < 3 ? mode->colour_bits : mode->alpha_bits, width = stored + extra;
            int value = (endpoints[i][channel] << extra | low) << (8 - width);
            endpoints[i][channel] = stored ? value | value >> width : UINT8_MAX;
        }
    }
}

void decode_bc7(const uint8_t *block, void *texels)
{
    memset(texels, 0, 64);
    if (block[0] == 0)
        return;
    bit_stream bits;
    memcpy(&bits, block, sizeof bits);
    const struct bc7_mode *mode = &bc7_modes[__builtin_ctz(block[0])];
    take_bits(&bits, __builtin_ctz(block[0]) + 1);
    struct partition partition = {mode->subsets, take_bits(&bits, mode->shape_bits)};
    int rotation = take_bits(&bits, mode->rotation_bits), selector = take_bits(&bits, mode->selector_bits);
    int endpoints[6][4] = {0}, weights[2][16];
    take_bc7_endpoints(&bits, mode, endpoints);
    take_weights(&bits, partition, mode->index_bits, weights[0]);
    if (mode->second_index_bits)
        take_weights(&bits, partition, mode->second_index_bits, weights[1]);
    for (int i = 0; i < 16; i++) {
        int first = 2 * subset_of(partition, i);
        for (int channel = 0; channel < 4; channel++) {
            int weight = weights[mode->second_index_bits && (channel == 3) != selector][i];
            /* A rotation swaps alpha with one colour. */
            int place = channel == rotation - 1 ? 3 : channel == 3 && rotation ? rotation - 1 : channel;
            ((uint8_t *)texels)[4 * i + place] =
                (uint8_t)interpolate(endpoints[first][channel], endpoints[first + 1][channel], weight);
        }
    }
}

/* A channel of one of the four endpoints. */
enum component { END, R0, G0, B0, R1, G1, B1, R2, G2, B2, R3, G3, B3 };

/* A field is a component's bits from `first` to `last`, which may run downwards. */
struct field {
    uint8_t component, first, last;
};

/* clang-format off */
#define BASE {R0,0,9}, {G0,0,9}, {B0,0,9}

/* By the block's first two bits, or if the second is set, five. */
static const struct bc6h_mode {
    uint8_t subsets, bits, delta_bits[3]; /* Without deltas, the later endpoints are stored whole. */
    struct field fields[24];
} bc6h_modes[32] = {
    [0] = {2, 10, {5, 5, 5}, {{G2,4,4}, {B2,4,4}, {B3,4,4}, BASE, {R1,0,4}, {G3,4,4}, {G2,0,3}, {G1,0,4},
        {B3,0,0}, {G3,0,3}, {B1,0,4}, {B3,1,1}, {B2,0,3}, {R2,0,4}, {B3,2,2}, {R3,0,4}, {B3,3,3}}},
    [1] = {2, 7, {6, 6, 6}, {{G2,5,5}, {G3,4,5}, {R0,0,6}, {B3,0,1}, {B2,4,4}, {G0,0,6}, {B2,5,5}, {B3,2,2},
        {G2,4,4}, {B0,0,6}, {B3,3,3}, {B3,5,4}, {R1,0,5}, {G2,0,3}, {G1,0,5}, {G3,0,3}, {B1,0,5}, {B2,0,3},
        {R2,0,5}, {R3,0,5}}},
    [2] = {2, 11, {5, 4, 4}, {BASE, {R1,0,4}, {R0,10,10}, {G2,0,3}, {G1,0,3}, {G0,10,10}, {B3,0,0}, {G3,0,3},
        {B1,0,3}, {B0,10,10}, {B3,1,1}, {B2,0,3}, {R2,0,4}, {B3,2,2}, {R3,0,4}, {B3,3,3}}},
    [6] = {2, 11, {4, 5, 4}, {BASE, {R1,0,3}, {R0,10,10}, {G3,4,4}, {G2,0,3}, {G1,0,4}, {G0,10,10}, {G3,0,3},
        {B1,0,3}, {B0,10,10}, {B3,1,1}, {B2,0,3}, {R2,0,3}, {B3,0,0}, {B3,2,2}, {R3,0,3}, {G2,4,4}, {B3,3,3}}},
    [10] = {2, 11, {4, 4, 5}, {BASE, {R1,0,3}, {R0,10,10}, {B2,4,4}, {G2,0,3}, {G1,0,3}, {G0,10,10}, {B3,0,0},
        {G3,0,3}, {B1,0,4}, {B0,10,10}, {B2,0,3}, {R2,0,3}, {B3,1,2}, {R3,0,3}, {B3,4,3}}},
    [14] = {2, 9, {5, 5, 5}, {{R0,0,8}, {B2,4,4}, {G0,0,8}, {G2,4,4}, {B0,0,8}, {B3,4,4}, {R1,0,4}, {G3,4,4},
        {G2,0,3}, {G1,0,4}, {B3,0,0}, {G3,0,3}, {B1,0,4}, {B3,1,1}, {B2,0,3}, {R2,0,4}, {B3,2,2}, {R3,0,4},
        {B3,3,3}}},
    [18] = {2, 8, {6, 5, 5}, {{R0,0,7}, {G3,4,4}, {B2,4,4}, {G0,0,7}, {B3,2,2}, {G2,4,4}, {B0,0,7}, {B3,3,4},
        {R1,0,5}, {G2,0,3}, {G1,0,4}, {B3,0,0}, {G3,0,3}, {B1,0,4}, {B3,1,1}, {B2,0,3}, {R2,0,5}, {R3,0,5}}},
    [22] = {2, 8, {5, 6, 5}, {{R0,0,7}, {B3,0,0}, {B2,4,4}, {G0,0,7}, {G2,5,4}, {B0,0,7}, {G3,5,5}, {B3,4,4},
        {R1,0,4}, {G3,4,4}, {G2,0,3}, {G1,0,5}, {G3,0,3}, {B1,0,4}, {B3,1,1}, {B2,0,3}, {R2,0,4}, {B3,2,2},
        {R3,0,4}, {B3,3,3}}},
    [26] = {2, 8, {5, 5, 6}, {{R0,0,7}, {B3,1,1}, {B2,4,4}, {G0,0,7}, {B2,5,5}, {G2,4,4}, {B0,0,7}, {B3,5,4},
        {R1,0,4}, {G3,4,4}, {G2,0,3}, {G1,0,4}, {B3,0,0}, {G3,0,3}, {B1,0,5}, {B2,0,3}, {R2,0,4}, {B3,2,2},
        {R3,0,4}, {B3,3,3}}},
    [30] = {2, 6, {0}, {{R0,0,5}, {G3,4,4}, {B3,0,1}, {B2,4,4}, {G0,0,5}, {G2,5,5}, {B2,5,5}, {B3,2,2},
        {G2,4,4}, {B0,0,5}, {G3,5,5}, {B3,3,3}, {B3,5,4}, {R1,0,5}, {G2,0,3}, {G1,0,5}, {G3,0,3}, {B1,0,5},
        {B2,0,3}, {R2,0,5}, {R3,0,5}}},
    [3] = {1, 10, {0}, {BASE, {R1,0,9}, {G1,0,9}, {B1,0,9}}},
    [7] = {1, 11, {9, 9, 9}, {BASE, {R1,0,8}, {R0,10,10}, {G1,0,8}, {G0,10,10}, {B1,0,8}, {B0,10,10}}},
    [11] = {1, 12, {8, 8, 8}, {BASE, {R1,0,7}, {R0,11,10}, {G1,0,7}, {G0,11,10}, {B1,0,7}, {B0,11,10}}},
    [15] = {1, 16, {4, 4, 4}, {BASE, {R1,0,3}, {R0,15,10}, {G1,0,3}, {G0,15,10}, {B1,0,3}, {B0,15,10}}},
};
/* clang-format on */

static int sign_extended(int value, int bits)
{
    return (value ^ 1 << (bits - 1)) - (1 << (bits - 1));
}

/* To 16 bits, the sign included if there is one. */
static int unquantised(int value, int bits, bool is_signed)
{
    value = is_signed ? sign_extended(value, bits) : value;
    if (bits == 16 || value == 0)
        return value;
    int magnitude = value < 0 ? -value : value, width = bits - is_signed, full = 16 - is_signed;
    magnitude = magnitude >= (1 << width) - 1 ? (1 << full) - 1 : (2 * magnitude + 1) << (full - 1 - width);
    return value < 0 ? -magnitude : magnitude;
}

static void take_bc6h_endpoints(bit_stream *bits, const struct bc6h_mode *mode, bool is_signed,
                                int endpoints[12])
{
    int stored[12] = {0};
    for (const struct field *field = mode->fields; field->component != END; field++) {
        int step = field->last < field->first ? -1 : 1;
        for (int bit = field->first; bit != field->last + step; bit += step)
            stored[field->component - R0] |= take_bits(bits, 1) << bit;
    }
    for (int i = 0; i < 6 * mode->subsets; i++) {
        int delta_bits = i < 3 ? 0 : mode->delta_bits[i % 3];
        int value = delta_bits ? stored[i % 3] + sign_extended(stored[i], delta_bits) : stored[i];
        endpoints[i] = unquantised(value & ((1 << mode->bits) - 1), mode->bits, is_signed);
    }
}

static void decode_floats(const uint8_t *block, float *texels, bool is_signed)
{
    bit_stream bits;
    memcpy(&bits, block, sizeof bits);
    const struct bc6h_mode *mode = &bc6h_modes[take_bits(&bits, block[0] & 2 ? 5 : 2)];
    /* A reserved mode is black. */
    struct partition partition = {MAX(mode->subsets, 1), 0};
    int endpoints[12] = {0}, weights[16];
    take_bc6h_endpoints(&bits, mode, is_signed, endpoints);
    partition.shape = take_bits(&bits, partition.subsets == 2 ? 5 : 0);
    take_weights(&bits, partition, partition.subsets == 2 ? 3 : 4, weights);
    for (int i = 0; i < 16; i++, texels += 4) {
        int first = 6 * subset_of(partition, i);
        for (int channel = 0; channel < 3; channel++) {
            int value = interpolate(endpoints[first + channel], endpoints[first + 3 + channel], weights[i]);
            int magnitude = (value < 0 ? -value : value) * 31 >> (is_signed ? 5 : 6);
            texels[channel] = half_to_float((uint16_t)(magnitude | (value < 0 ? 0x8000 : 0)));
        }
        texels[3] = 1;
    }
}

void decode_bc6h(const uint8_t *block, void *texels)
{
    decode_floats(block, texels, false);
}

void decode_bc6h_signed(const uint8_t *block, void *texels)
{
    decode_floats(block, texels, true);
}
