#include "core/codec/gif/frame.h"

#include <string.h>

#include "core/codec/gif/lzw.h"
#include "core/runtime/buffer.h"
#include "core/runtime/costs.h"

enum { CONTROL_NBYTES = 8, DESCRIPTOR_NBYTES = 10 };

static uint8_t *put_pair(uint8_t *to, int first, int second)
{
    return mempcpy(to, (uint8_t[]){first, first >> 8, second, second >> 8}, 4);
}

uint8_t *gif_put_opening(uint8_t *to, int width, int height)
{
    /* Eight bits a channel, and no global palette. */
    static const uint8_t fields[3] = {0x70};
    return mempcpy(put_pair(mempcpy(to, "GIF89a", 6), width, height), fields, sizeof fields);
}

size_t gif_frame_room(int width, int height)
{
    return CONTROL_NBYTES + DESCRIPTOR_NBYTES + 3 * MAX_PALETTE_COLOURS +
           lzw_packed_room((size_t)width * height);
}

size_t gif_frame_working_nbytes(int width, int height)
{
    return quantise_nbytes(width, height);
}

double gif_frame_seconds(int width, int height)
{
    return quantise_seconds(width, height) + (double)width * height * COST_GIF_WRITE_PIXEL;
}

static uint8_t *put_control(uint8_t *to, const struct gif_frame *frame, int clear_index)
{
    enum { KEEP = 1 << 2, CLEAR = 2 << 2 };
    uint8_t flags = (frame->cleared_after ? CLEAR : KEEP) | (clear_index >= 0);
    uint8_t control[CONTROL_NBYTES] = {
        '!', 0xf9, 4, flags, frame->centiseconds, frame->centiseconds >> 8, MAX(clear_index, 0)};
    return mempcpy(to, control, sizeof control);
}

static uint8_t *put_descriptor(uint8_t *to, struct rect area, const struct palette *palette, int bits)
{
    enum { HAS_PALETTE = 0x80 };
    *to++ = ',';
    to = put_pair(put_pair(to, area.left, area.top), rect_width(area), rect_height(area));
    *to++ = HAS_PALETTE | (bits - 1);
    for (int i = 0; i < 1 << bits; i++)
        to = mempcpy(to, &(uint32_t){i < palette->count ? palette->colours[i] : 0}, 3);
    return to;
}

uint8_t *gif_put_frame(uint8_t *to, const struct gif_frame *frame, const struct deadline *deadline,
                       struct error *error)
{
    struct palette_source source = frame->source;
    source.binary_alpha = true;
    struct indexed_picture indexed;
    int most_colours = MIN(frame->most_colours, MAX_PALETTE_COLOURS - frame->names_clear);
    if (!quantise(&source, most_colours, frame->dither, deadline, &indexed, error))
        return NULL;
    if (frame->approximated && !indexed.exact)
        *frame->approximated = true;
    int clear_index = indexed.palette.translucent_count > 0 ? 0
                      : frame->names_clear                  ? indexed.palette.count
                                                            : -1;
    int bits = 1;
    while (1 << bits < MAX(indexed.palette.count, clear_index + 1))
        bits++;
    to = put_descriptor(put_control(to, frame, clear_index), rect_moved(source.area, frame->left, frame->top),
                        &indexed.palette, bits);
    to = lzw_pack(to, indexed.indices, (size_t)indexed.width * indexed.height, MAX(bits, 2), deadline, error);
    buffer_release(indexed.indices);
    return to;
}
