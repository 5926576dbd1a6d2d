#include <gif_lib.h>
#include <stdlib.h>
#include <string.h>

#include "core/codec/codec.h"
#include "core/codec/gif/lzw.h"
#include "core/runtime/buffer.h"

/* The first frame, and all that is needed to show it. */
struct first_frame {
    const uint8_t *at, *end; /* What giflib has yet to read. */
    bool ran_out;
    int canvas_width, canvas_height;
    int left, top, width, height;
    bool interlaced;
    int clear_index;
    uint32_t palette[256];
};

struct gif_decoder {
    struct decoder base;
    struct first_frame frame;
    const struct deadline *deadline;
    uint8_t *indices;
};

static bool recognises(const uint8_t *bytes, size_t nbytes)
{
    return nbytes >= 4 && memcmp(bytes, "GIF8", 4) == 0;
}

static int on_read(GifFileType *file, GifByteType *to, int wanted)
{
    struct first_frame *frame = file->UserData;
    int nbytes = (int)MIN(wanted, frame->end - frame->at);
    frame->ran_out |= nbytes < wanted;
    memcpy(to, frame->at, (size_t)nbytes);
    frame->at += nbytes;
    return nbytes;
}

static bool read_extension(GifFileType *file, struct first_frame *frame)
{
    int kind;
    GifByteType *block;
    GraphicsControlBlock control;
    if (!DGifGetExtension(file, &kind, &block))
        return false;
    if (kind == GRAPHICS_EXT_FUNC_CODE && block && DGifExtensionToGCB(block[0], block + 1, &control))
        frame->clear_index = control.TransparentColor;
    while (block) {
        if (!DGifGetExtensionNext(file, &block))
            return false;
    }
    return true;
}

static void set_palette(struct first_frame *frame, const uint8_t *triples, int count)
{
    for (int i = 0; i < COUNT_OF(frame->palette); i++) {
        uint8_t pixel[4] = {[3] = i == frame->clear_index ? 0 : 255};
        if (i < count)
            memcpy(pixel, triples + 3 * i, 3);
        memcpy(&frame->palette[i], pixel, sizeof pixel);
    }
}

static const uint8_t *take_bytes(struct first_frame *frame, int nbytes)
{
    frame->ran_out |= frame->end - frame->at < nbytes;
    if (frame->ran_out)
        return NULL;
    frame->at += nbytes;
    return frame->at - nbytes;
}

/* giflib would refuse a code size above 8, which browsers accept. */
static bool read_descriptor(const GifFileType *file, struct first_frame *frame)
{
    enum { DESCRIPTOR_NBYTES = 9, HAS_PALETTE = 0x80, INTERLACED = 0x40 };
    const uint8_t *fields = take_bytes(frame, DESCRIPTOR_NBYTES);
    int colour_count = fields && fields[8] & HAS_PALETTE ? 2 << (fields[8] & 7) : 0;
    const uint8_t *colours = take_bytes(frame, 3 * colour_count), *code_size = take_bytes(frame, 1);
    if (!fields || !code_size)
        return false;
    frame->left = fields[0] | fields[1] << 8;
    frame->top = fields[2] | fields[3] << 8;
    frame->width = fields[4] | fields[5] << 8;
    frame->height = fields[6] | fields[7] << 8;
    frame->interlaced = fields[8] & INTERLACED;
    /* Browsers enlarge a canvas that is too small for its first frame. */
    frame->canvas_width = MAX(file->SWidth, frame->left + frame->width);
    frame->canvas_height = MAX(file->SHeight, frame->top + frame->height);
    if (colour_count == 0 && file->SColorMap)
        set_palette(frame, (const uint8_t *)file->SColorMap->Colors, file->SColorMap->ColorCount);
    else
        set_palette(frame, colours, colour_count);
    return frame->width > 0 && frame->height > 0 && *code_size <= LZW_MAX_CODE_SIZE;
}

static bool find_image(GifFileType *file, struct first_frame *frame)
{
    /* Stray bytes between records are passed over, as browsers do. */
    while (!frame->ran_out) {
        GifRecordType record = UNDEFINED_RECORD_TYPE;
        DGifGetRecordType(file, &record);
        if (record == IMAGE_DESC_RECORD_TYPE)
            return read_descriptor(file, frame);
        if (record == TERMINATE_RECORD_TYPE ||
            (record == EXTENSION_RECORD_TYPE && !read_extension(file, frame)))
            return false;
    }
    return false;
}

/* Leaves `at` just after the code size. */
static bool read_frame(const struct image_header *header, struct first_frame *frame, struct error *error)
{
    *frame = (struct first_frame){
        .at = header->bytes, .end = header->bytes + header->nbytes, .clear_index = NO_TRANSPARENT_COLOR};
    int code = D_GIF_SUCCEEDED;
    GifFileType *file = DGifOpen(frame, on_read, &code);
    bool found = file && find_image(file, frame);
    if (file) {
        code = file->Error;
        DGifCloseFile(file, NULL);
    }
    if (found)
        return true;
    if (code == D_GIF_ERR_NOT_ENOUGH_MEM)
        return fail_memory(error);
    return frame->ran_out ? fail_truncated_gif(error) : fail_damaged_gif(error);
}

static bool read_header(struct image_header *header, struct error *error)
{
    struct first_frame frame;
    if (!read_frame(header, &frame, error))
        return false;
    header->width = frame.canvas_width;
    header->height = frame.canvas_height;
    header->depth = 8;
    header->opaque = frame.clear_index == NO_TRANSPARENT_COLOR && frame.width == frame.canvas_width &&
                     frame.height == frame.canvas_height;
    return true;
}

static struct decode_plan plan(const struct image_header *header, double wanted_scale)
{
    (void)wanted_scale;
    size_t pixels = (size_t)header->width * header->height;
    return (struct decode_plan){
        .scale = 1,
        .width = header->width,
        .height = header->height,
        .format = PIXELS_RGBA8,
        .streams = true,
        .working_nbytes = buffer_footprint(pixels + LZW_SLACK_NBYTES) + (32 << 10),
        .seconds = (double)pixels * 2e-9,
    };
}

static void close_decoder(struct decoder *base)
{
    buffer_release(((struct gif_decoder *)base)->indices);
    free(base);
}

static struct decoder *open_decoder(const struct image_header *header, const struct decode_plan *planned,
                                    const struct deadline *deadline, struct error *error)
{
    (void)planned;
    struct gif_decoder *decoder = calloc(1, sizeof *decoder);
    if (!decoder) {
        fail_memory(error);
        return NULL;
    }
    if (!read_frame(header, &decoder->frame, error)) {
        close_decoder(&decoder->base);
        return NULL;
    }
    decoder->deadline = deadline;
    return &decoder->base;
}

static bool unpack(struct gif_decoder *decoder, struct error *error)
{
    const struct first_frame *frame = &decoder->frame;
    size_t count = (size_t)frame->width * frame->height;
    decoder->indices = buffer_acquire(count + LZW_SLACK_NBYTES);
    if (!decoder->indices)
        return fail_memory(error);
    const uint8_t *data = frame->at - 1;
    return lzw_unpack(data, (size_t)(frame->end - data), decoder->indices, count, decoder->deadline, error);
}

/* An interlaced frame stores every eighth row, then those halfway between, and so on. */
static int stored_row(const struct first_frame *frame, int y)
{
    if (!frame->interlaced)
        return y;
    if (y % 8 == 0)
        return y / 8;
    int step = 2 * (y & -y);
    return DIVIDE_UP(frame->height, step) + y / step;
}

static void paint_row(const struct gif_decoder *decoder, int y, uint32_t *row)
{
    const struct first_frame *frame = &decoder->frame;
    bool in_frame = y >= frame->top && y < frame->top + frame->height;
    if (!in_frame || frame->width < frame->canvas_width)
        memset(row, 0, frame->canvas_width * sizeof *row);
    if (!in_frame)
        return;
    const uint8_t *indices = decoder->indices + (size_t)stored_row(frame, y - frame->top) * frame->width;
    uint32_t *to = row + frame->left;
    for (int x = 0, width = frame->width; x < width; x++)
        to[x] = frame->palette[indices[x]];
}

static bool read_rows(struct decoder *base, const struct picture *picture, int top, int bottom,
                      struct error *error)
{
    struct gif_decoder *decoder = (struct gif_decoder *)base;
    if (top == 0 && !unpack(decoder, error))
        return false;
    for (int y = top; y < bottom; y++) {
        if (!deadline_check(decoder->deadline, error))
            return false;
        paint_row(decoder, y, (uint32_t *)picture_row(picture, y));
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
