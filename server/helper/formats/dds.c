/* DDS: the top level of the first face, which comes first in the file. */
#include <string.h>

#include "server/helper/formats/blocks.h"
#include "server/helper/formats/reading.h"

enum { HEIGHT_AT = 12, PIXEL_FORMAT_AT = 80, HEADER_NBYTES = 128 };
enum { HAS_ALPHA = 1, ONLY_ALPHA = 2, HAS_FOURCC = 4, IS_RGB = 0x40, IS_LUMINANCE = 0x20000 };
enum { ALPHA_MODE_PREMULTIPLIED = 2 };

enum sample { MASKED, BYTE_BLOCKS, FLOAT_BLOCKS, UINT16, HALF, FLOAT };

static const struct texel_layout {
    uint8_t dxgi[3];  /* Its DXGI_FORMAT numbers. */
    char fourccs[13]; /* Its older names. Direct3D 9 put plain numbers there too, which read as one letter. */
    enum sample sample;
    int nbytes; /* Of a block or a pixel. */
    bool opaque;
    block_decoder *decode;
    uint32_t masks[4];
} layouts[] = {
    {{70, 71, 72}, "DXT1", BYTE_BLOCKS, 8, .decode = decode_bc1},
    {{73, 74, 75}, "DXT2DXT3", BYTE_BLOCKS, 16, .decode = decode_bc2},
    {{76, 77, 78}, "DXT4DXT5", BYTE_BLOCKS, 16, .decode = decode_bc3},
    {{79, 80}, "ATI1BC4U", BYTE_BLOCKS, 8, true, .decode = decode_bc4},
    {{81}, "BC4S", BYTE_BLOCKS, 8, true, .decode = decode_bc4_signed},
    {{82, 83}, "ATI2BC5U", BYTE_BLOCKS, 16, true, .decode = decode_bc5},
    {{84}, "BC5S", BYTE_BLOCKS, 16, true, .decode = decode_bc5_signed},
    {{94, 95}, "", FLOAT_BLOCKS, 16, true, .decode = decode_bc6h},
    {{96}, "", FLOAT_BLOCKS, 16, true, .decode = decode_bc6h_signed},
    {{97, 98, 99}, "", BYTE_BLOCKS, 16, .decode = decode_bc7},
    {{27, 28, 29}, "", MASKED, 4, .masks = {0xff, 0xff00, 0xff0000, 0xff000000}},
    {{87, 90, 91}, "", MASKED, 4, .masks = {0xff0000, 0xff00, 0xff, 0xff000000}},
    {{88, 92, 93}, "", MASKED, 4, .masks = {0xff0000, 0xff00, 0xff}},
    {{23, 24}, "", MASKED, 4, .masks = {0x3ff, 0xffc00, 0x3ff00000, 0xc0000000}},
    {{35}, "", MASKED, 4, .masks = {0xffff, 0xffff0000}},
    {{48, 49}, "", MASKED, 2, .masks = {0xff, 0xff00}},
    {{85}, "", MASKED, 2, .masks = {0xf800, 0x7e0, 0x1f}},
    {{86}, "", MASKED, 2, .masks = {0x7c00, 0x3e0, 0x1f, 0x8000}},
    {{115}, "", MASKED, 2, .masks = {0xf00, 0xf0, 0xf, 0xf000}},
    {{60, 61}, "", MASKED, 1, .masks = {0xff, 0xff, 0xff}},
    {{65}, "", MASKED, 1, .masks = {0, 0, 0, 0xff}},
    {{11}, "$", UINT16, 8, .opaque = false},
    {{56}, "", UINT16, 2, .opaque = true},
    {{10}, "q", HALF, 8, .opaque = false},
    {{34}, "p", HALF, 4, .opaque = true},
    {{54}, "o", HALF, 2, .opaque = true},
    {{2}, "t", FLOAT, 16, .opaque = false},
    {{6}, "", FLOAT, 12, .opaque = true},
    {{16}, "s", FLOAT, 8, .opaque = true},
    {{41}, "r", FLOAT, 4, .opaque = true},
};

struct dds_texture {
    struct texel_layout layout; /* Its `nbytes` is 0 if it is unknown. */
    bool premultiplied;
    struct cursor data;
};

static struct texel_layout find_layout(uint32_t fourcc, uint32_t dxgi)
{
    for (const struct texel_layout *layout = layouts; layout < layouts + COUNT_OF(layouts); layout++)
        for (size_t i = 0; i < 3; i++)
            if ((dxgi && layout->dxgi[i] == dxgi) || (fourcc && FOURCC(layout->fourccs + 4 * i) == fourcc))
                return *layout;
    return (struct texel_layout){0};
}

static struct texel_layout masked_layout(uint32_t flags, struct cursor fields)
{
    uint32_t bits = take_little(&fields, 4);
    struct texel_layout layout = {.sample = MASKED};
    for (int i = 0; i < 4; i++)
        layout.masks[i] = take_little(&fields, 4);
    if (flags & IS_LUMINANCE)
        layout.masks[1] = layout.masks[2] = layout.masks[0];
    if (!(flags & (HAS_ALPHA | ONLY_ALPHA)))
        layout.masks[3] = 0;
    if (flags & (IS_RGB | IS_LUMINANCE | ONLY_ALPHA) && bits % 8 == 0 && bits <= 32)
        layout.nbytes = (int)bits / 8;
    return layout;
}

static struct dds_texture read_header(struct cursor file)
{
    struct cursor fields = cursor_from(file, PIXEL_FORMAT_AT);
    struct dds_texture texture = {.data = cursor_from(file, HEADER_NBYTES)};
    uint32_t flags = take_little(&fields, 4), fourcc = (uint32_t)take_big(&fields, 4);
    if (!(flags & HAS_FOURCC)) {
        texture.layout = masked_layout(flags, fields);
    } else if (fourcc == FOURCC("DX10")) {
        texture.layout = find_layout(0, take_little(&texture.data, 4));
        take(&texture.data, 12);
        texture.premultiplied = (take_little(&texture.data, 4) & 7) == ALPHA_MODE_PREMULTIPLIED;
    } else {
        texture.layout = find_layout(fourcc, 0);
        texture.premultiplied = fourcc == FOURCC("DXT2") || fourcc == FOURCC("DXT4");
    }
    return texture;
}

static void decode_block_row(const struct work *work, const struct texel_layout *layout, const uint8_t *block,
                             int top)
{
    const struct file_facts *facts = facts_of(work);
    size_t nbytes = pixel_nbytes(work);
    for (int left = 0; left < facts->width; left += 4, block += layout->nbytes) {
        float texels[16 * 4];
        layout->decode(block, texels);
        for (int y = 0; y < MIN(4, facts->height - top); y++)
            memcpy(result_at(work, left, top + y), (uint8_t *)texels + 4 * nbytes * y,
                   MIN(4, facts->width - left) * nbytes);
    }
}

static int channel_count(const struct texel_layout *layout)
{
    return layout->nbytes / (layout->sample == FLOAT ? 4 : 2);
}

static void decode_row(const struct work *work, const struct texel_layout *layout, struct cursor row, int y)
{
    int width = facts_of(work)->width, channels = channel_count(layout);
    if (layout->decode)
        decode_block_row(work, layout, row.at, y);
    else if (layout->sample == MASKED)
        unpack_masked(row.at, layout->nbytes, layout->masks, result_at(work, 0, y), width);
    else if (layout->sample == HALF)
        for (int i = 0; row.left > 0; i++)
            ((float *)result_at(work, i / channels, y))[i % channels] =
                half_to_float((uint16_t)take_little(&row, 2));
    else
        for (int i = 0; i < channels; i++)
            copy_channel(work, result_at(work, 0, y), i, row.at + i * pixel_nbytes(work) / 4, channels,
                         width);
}

static bool decode(const struct work *work, struct dds_texture *texture)
{
    int side = texture->layout.decode ? 4 : 1;
    uint64_t row_nbytes = DIVIDE_UP((uint64_t)facts_of(work)->width, side) * texture->layout.nbytes;
    for (int y = 0; y < facts_of(work)->height; y += side) {
        struct cursor row = take(&texture->data, row_nbytes);
        if (row.overrun)
            return truncated(work);
        decode_row(work, &texture->layout, row, y);
    }
    return complete_channels(work);
}

bool read_dds(const struct work *work)
{
    static const int depths[] = {
        [MASKED] = 8, [BYTE_BLOCKS] = 8, [FLOAT_BLOCKS] = 32, [UINT16] = 16, [HALF] = 32, [FLOAT] = 32};
    struct dds_texture texture = read_header(whole_file(work));
    const struct texel_layout *layout = &texture.layout;
    if (texture.data.overrun)
        return truncated(work);
    if (!layout->nbytes)
        return unsupported(work, "a DDS that is neither plain RGB nor BC1 to BC7");
    struct cursor size = cursor_from(whole_file(work), HEIGHT_AT);
    uint32_t height = take_little(&size, 4), width = take_little(&size, 4);
    if (!state_size(work, width, height, depths[layout->sample]))
        return false;
    struct file_facts *facts = facts_of(work);
    facts->opaque = layout->sample == MASKED ? !layout->masks[3] : layout->opaque;
    facts->premultiplied = texture.premultiplied && !facts->opaque;
    facts->model = layout->sample >= UINT16 && channel_count(layout) == 1 ? MODEL_GREY : MODEL_RGB;
    state_cost(work, 0, COST_STORED_FORMAT);
    return !work->result || decode(work, &texture);
}
