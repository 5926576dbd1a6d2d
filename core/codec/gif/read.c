/* GIF in: the first frame as a still, or each frame for a player. */
#include <stdlib.h>
#include <string.h>

#include "core/codec/codec.h"
#include "core/codec/gif/blocks.h"
#include "core/codec/gif/lzw.h"
#include "core/runtime/buffer.h"
#include "core/runtime/costs.h"

/* One image, as indices and the pixels that they stand for. */
struct unpacked {
    struct gif_image image;
    uint8_t *indices; /* From buffer_acquire, and the caller's to release, even after a failure. */
    uint32_t palette[256];
};

static size_t unpacking_nbytes(double pixels)
{
    return buffer_footprint((size_t)pixels + LZW_SLACK_NBYTES) + (32 << 10);
}

static bool unpack(const struct image_header *header, const struct file_frame *frame,
                   const struct deadline *deadline, struct unpacked *result, struct error *error)
{
    const struct gif_image image = result->image = gif_image_of(header, frame);
    for (int i = 0; i < COUNT_OF(result->palette); i++) {
        uint8_t pixel[4] = {[3] = i == frame->clear_index ? 0 : 255};
        if (i < image.colour_count)
            memcpy(pixel, image.colours + 3 * (size_t)i, 3);
        memcpy(&result->palette[i], pixel, sizeof pixel);
    }
    size_t count = (size_t)rect_pixels(image.area);
    if (!(result->indices = buffer_acquire(count + LZW_SLACK_NBYTES)))
        return fail_memory(error);
    if (*image.data > LZW_MAX_CODE_SIZE)
        return fail_damaged_gif(error);
    return lzw_unpack(image.data, (size_t)(header->bytes + header->nbytes - image.data), result->indices,
                      count, deadline, error);
}

/* An interlaced frame stores every eighth row, then those halfway between, and so on. */
static int stored_row(const struct gif_image *image, int y)
{
    if (!image->interlaced)
        return y;
    if (y % 8 == 0)
        return y / 8;
    int step = 2 * (y & -y);
    return DIVIDE_UP(rect_height(image->area), step) + y / step;
}

static void paint_row(const struct unpacked *unpacked, int y, uint32_t *to)
{
    int width = rect_width(unpacked->image.area);
    const uint8_t *indices = unpacked->indices + (size_t)stored_row(&unpacked->image, y) * width;
    for (int x = 0; x < width; x++)
        to[x] = unpacked->palette[indices[x]];
}

struct gif_decoder {
    struct decoder base;
    const struct image_header *header;
    const struct deadline *deadline;
    struct unpacked first;
};

static bool recognises(const uint8_t *bytes, size_t nbytes)
{
    return nbytes >= 4 && memcmp(bytes, "GIF8", 4) == 0;
}

static bool read_header(struct image_header *header, struct error *error)
{
    struct gif_cursor cursor = gif_cursor_of(header);
    struct file_frame first;
    if (!gif_next_image(&cursor, &first))
        return cursor.ran_out || cursor.at[-1] != ';' ? fail_truncated_gif(error) : fail_damaged_gif(error);
    if (rect_is_empty(first.area) || *gif_image_of(header, &first).data > LZW_MAX_CODE_SIZE)
        return fail_damaged_gif(error);
    /* Browsers enlarge a canvas that is too small for its first frame. */
    header->width = MAX(cursor.screen_width, first.area.right);
    header->height = MAX(cursor.screen_height, first.area.bottom);
    header->depth = 8;
    header->opaque = first.opaque && rect_holds(first.area, rect_at(0, 0, header->width, header->height));
    return true;
}

static struct decode_plan plan(const struct image_header *header, double wanted_scale)
{
    (void)wanted_scale;
    double pixels = (double)header->width * header->height;
    return (struct decode_plan){
        .scale = 1,
        .width = header->width,
        .height = header->height,
        .format = PIXELS_RGBA8,
        .streams = true,
        .working_nbytes = unpacking_nbytes(pixels),
        .seconds = pixels * COST_GIF_READ_PIXEL,
    };
}

static void close_decoder(struct decoder *base)
{
    buffer_release(((struct gif_decoder *)base)->first.indices);
    free(base);
}

static struct decoder *open_decoder(const struct image_header *header, const struct decode_plan *planned,
                                    const struct deadline *deadline, struct error *error)
{
    (void)planned;
    struct gif_decoder *decoder = malloc(sizeof *decoder);
    if (!decoder) {
        fail_memory(error);
        return NULL;
    }
    *decoder = (struct gif_decoder){.header = header, .deadline = deadline};
    return &decoder->base;
}

static bool unpack_first(struct gif_decoder *decoder, struct error *error)
{
    struct gif_cursor cursor = gif_cursor_of(decoder->header);
    struct file_frame frame;
    gif_next_image(&cursor, &frame);
    return unpack(decoder->header, &frame, decoder->deadline, &decoder->first, error);
}

static bool read_rows(struct decoder *base, const struct picture *picture, int top, int bottom,
                      struct error *error)
{
    struct gif_decoder *decoder = (struct gif_decoder *)base;
    if (top == 0 && !unpack_first(decoder, error))
        return false;
    struct rect area = decoder->first.image.area;
    for (int y = top; y < bottom; y++) {
        if (!deadline_check(decoder->deadline, error))
            return false;
        uint32_t *row = (uint32_t *)picture_row(picture, y);
        bool in_frame = y >= area.top && y < area.bottom;
        if (!in_frame || rect_width(area) < decoder->header->width)
            memset(row, 0, decoder->header->width * sizeof *row);
        if (in_frame)
            paint_row(&decoder->first, y - area.top, row + area.left);
    }
    return true;
}

const struct format_reader reader_for_gif = {
    .recognises = recognises,
    .read_header = read_header,
    .plan = plan,
    .open = open_decoder,
    .read = read_rows,
    .close = close_decoder,
};

static bool walk_frames(const struct image_header *header, struct frame_list *list, struct error *error)
{
    struct gif_cursor cursor = gif_cursor_of(header);
    for (struct file_frame frame; gif_next_image(&cursor, &frame);) {
        gif_skip_data(&cursor);
        if (cursor.ran_out)
            break;
        frame.working_nbytes = unpacking_nbytes(rect_pixels(frame.area));
        frame.work_seconds =
            rect_pixels(frame.area) * COST_GIF_READ_PIXEL +
            (double)(cursor.at - cursor.start - (ptrdiff_t)frame.offset) * COST_GIF_READ_BYTE;
        frames_note(header, list, frame);
    }
    list->loop = cursor.loop;
    return !cursor.ran_out || fail_truncated_gif(error);
}

static bool decode_frame(const struct image_header *header, const void *context,
                         const struct file_frame *frame, const struct picture *picture,
                         const struct deadline *deadline, struct error *error)
{
    (void)context;
    struct unpacked unpacked;
    bool ok = unpack(header, frame, deadline, &unpacked, error);
    for (int y = 0; ok && y < picture->height; y++)
        paint_row(&unpacked, y, (uint32_t *)picture_row(picture, y));
    buffer_release(unpacked.indices);
    return ok;
}

const struct frame_reader frame_reader_for_gif = {.walk = walk_frames, .decode = decode_frame};
