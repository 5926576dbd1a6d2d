/*
 * Each strip is compressed as a JPEG of its own with the standard Huffman tables. A restart marker resets
 * all that one strip's data would need from the last, so the first's header and everyone's data make one
 * file.
 */
#include <stdlib.h>
#include <string.h>

#include "core/codec/codec.h"
#include "core/codec/jpeg/guard.h"

enum {
    BLOCK_ROWS = 16,            /* Of the tallest unit that is coded. */
    STRIP_PIXELS = 48 << 10,    /* Enough to outweigh setting a compressor up. */
    SUBSAMPLED_QUALITY = 90,    /* Above it, colour keeps its full resolution. */
    PROGRESSIVE_PIXELS = 40000, /* Below it, the tables of ten scans cost more than they save. */
    MARKER_NBYTES = 2,
    MARKER_FRAME = 0xc0,
    MARKER_SCAN = 0xda,
};

struct strip {
    uint8_t *bytes;
    size_t nbytes;
};

struct jpeg_encoder {
    struct encoder base;
    struct encoding encoding;
    const struct deadline *deadline;
    int strip_rows, strip_count;
    struct strip strips[];
};

struct compression {
    struct jpeg_compress_struct compressor;
    struct jpeg_destination_mgr destination;
    struct guard guard;
    struct strip *strip; /* Until the end, its `nbytes` is the capacity. */
};

static int strip_rows_of(const struct encoding *encoding)
{
    /* Tables fitted to the picture need all of it at once. */
    if (encoding->options.effort == EFFORT_SMALL)
        return encoding->height;
    int rows = BLOCK_ROWS;
    while (rows < 256 && 2 * rows * encoding->width <= STRIP_PIXELS)
        rows *= 2;
    return rows;
}

static bool plan(const struct encoding *encoding, struct encode_plan *result, struct error *error)
{
    if (MAX(encoding->width, encoding->height) > JPEG_MAX_DIMENSION)
        return fail(error, STATUS_BAD_SCENE, "A JPEG cannot be %d x %d; its sides are at most %ld pixels.",
                    encoding->width, encoding->height, JPEG_MAX_DIMENSION);
    bool subsampled = encoding->options.quality <= SUBSAMPLED_QUALITY;
    bool small = encoding->options.effort == EFFORT_SMALL;
    size_t width = ROUND_UP((size_t)encoding->width, BLOCK_ROWS);
    size_t pixels = width * ROUND_UP(encoding->height, BLOCK_ROWS);
    size_t noise_nbytes = (subsampled ? pixels * 5 / 4 : pixels * 5) + 1024;
    size_t coefficient_nbytes = small ? pixels * (subsampled ? 3 : 6) : 0;
    *result = (struct encode_plan){
        .strip_rows = strip_rows_of(encoding),
        .strip_nbytes = (64 << 10) + width * 64 + coefficient_nbytes,
        .working_nbytes = 2 * noise_nbytes, /* The strips, and the file that joins them. */
        .seconds = (double)pixels * (small ? 12e-9 : 2e-9) * (subsampled ? 1 : 2.5),
    };
    return true;
}

static struct encoder *open_encoder(const struct encoding *encoding, const struct deadline *deadline,
                                    struct error *error)
{
    int strip_rows = strip_rows_of(encoding), strip_count = DIVIDE_UP(encoding->height, strip_rows);
    struct jpeg_encoder *encoder = calloc(1, sizeof *encoder + strip_count * sizeof(struct strip));
    if (!encoder) {
        fail_memory(error);
        return NULL;
    }
    encoder->encoding = *encoding;
    encoder->deadline = deadline;
    encoder->strip_rows = strip_rows;
    encoder->strip_count = strip_count;
    return &encoder->base;
}

static void resize_strip(j_compress_ptr compressor, size_t nbytes)
{
    struct strip *strip = ((struct compression *)compressor)->strip;
    uint8_t *bytes = realloc(strip->bytes, nbytes);
    if (!bytes) {
        ERREXIT1(compressor, JERR_OUT_OF_MEMORY, 0);
        return;
    }
    *strip = (struct strip){bytes, nbytes};
}

static boolean on_full(j_compress_ptr compressor)
{
    const struct strip *strip = ((struct compression *)compressor)->strip;
    size_t used = strip->nbytes, more = MAX(used / 2, 16 << 10);
    resize_strip(compressor, used + more);
    compressor->dest->next_output_byte = strip->bytes + used;
    compressor->dest->free_in_buffer = more;
    return TRUE;
}

static void on_start(j_compress_ptr compressor)
{
    on_full(compressor);
}

static void on_end(j_compress_ptr compressor)
{
    resize_strip(compressor,
                 ((struct compression *)compressor)->strip->nbytes - compressor->dest->free_in_buffer);
}

static void configure(j_compress_ptr compressor, const struct jpeg_encoder *encoder, int rows)
{
    const struct encoding *encoding = &encoder->encoding;
    compressor->image_width = (JDIMENSION)encoding->width;
    compressor->image_height = (JDIMENSION)rows;
    compressor->input_components = 4;
    compressor->in_color_space = JCS_EXT_RGBX;
    jpeg_set_defaults(compressor);
    jpeg_set_quality(compressor, encoding->options.quality, TRUE);
    int sampling = encoding->options.quality <= SUBSAMPLED_QUALITY ? 2 : 1;
    compressor->comp_info[0].h_samp_factor = compressor->comp_info[0].v_samp_factor = sampling;
    compressor->optimize_coding = encoding->options.effort == EFFORT_SMALL;
    if (compressor->optimize_coding && (double)encoding->width * encoding->height >= PROGRESSIVE_PIXELS)
        jpeg_simple_progression(compressor);
    if (encoder->strip_count > 1)
        compressor->restart_in_rows = encoder->strip_rows / (DCTSIZE * sampling);
}

static void push_rows(j_compress_ptr compressor, const struct picture *picture, int top, int bottom)
{
    jpeg_start_compress(compressor, TRUE);
    while (top < bottom) {
        JSAMPROW rows[BLOCK_ROWS];
        int count = MIN(bottom - top, BLOCK_ROWS);
        for (int i = 0; i < count; i++)
            rows[i] = picture_row(picture, top + i);
        top += (int)jpeg_write_scanlines(compressor, rows, (JDIMENSION)count);
    }
    jpeg_finish_compress(compressor);
}

static bool compress_strip(struct compression *compression, const struct jpeg_encoder *encoder,
                           const struct picture *picture, int top, int bottom)
{
    j_compress_ptr compressor = &compression->compressor;
    compressor->err = guard_errors(&compression->guard);
    if (setjmp(compression->guard.escape))
        return false;
    jpeg_create_compress(compressor);
    compressor->progress = guard_progress(&compression->guard, encoder->deadline);
    compressor->dest = &compression->destination;
    configure(compressor, encoder, bottom - top);
    push_rows(compressor, picture, top, bottom);
    return true;
}

static bool write_strip(struct encoder *base, const struct picture *picture, int top, int bottom,
                        struct error *error)
{
    struct jpeg_encoder *encoder = (struct jpeg_encoder *)base;
    struct compression compression = {
        .destination = {.init_destination = on_start,
                        .empty_output_buffer = on_full,
                        .term_destination = on_end},
        .guard.error = error,
        .strip = &encoder->strips[top / encoder->strip_rows],
    };
    bool ok = compress_strip(&compression, encoder, picture, top, bottom);
    jpeg_destroy_compress(&compression.compressor);
    return ok;
}

static uint8_t *after_segment(uint8_t *segment)
{
    return segment + MARKER_NBYTES + (segment[2] << 8 | segment[3]);
}

/* The strip has the marker, since libjpeg wrote it. */
static uint8_t *find_segment(const struct strip *strip, int marker)
{
    uint8_t *segment = strip->bytes + MARKER_NBYTES;
    while (segment[1] != marker)
        segment = after_segment(segment);
    return segment;
}

/* What a strip gives to the file: the first its header too, and each its end marker. */
static struct iovec share_of(const struct jpeg_encoder *encoder, int index)
{
    const struct strip *strip = &encoder->strips[index];
    uint8_t *start = index == 0 ? strip->bytes : after_segment(find_segment(strip, MARKER_SCAN));
    return (struct iovec){start, (size_t)(strip->bytes + strip->nbytes - start)};
}

static bool finish(struct encoder *base, struct encoded *file, struct error *error)
{
    const struct jpeg_encoder *encoder = (struct jpeg_encoder *)base;
    if (encoder->strip_count > 1) {
        uint8_t *height = find_segment(&encoder->strips[0], MARKER_FRAME) + 5;
        height[0] = (uint8_t)(encoder->encoding.height >> 8);
        height[1] = (uint8_t)encoder->encoding.height;
    }
    size_t nbytes = 0;
    for (int i = 0; i < encoder->strip_count; i++)
        nbytes += share_of(encoder, i).iov_len;
    uint8_t *to = encoded_allocate(file, FORMAT_JPEG, nbytes);
    if (!to)
        return fail_memory(error);
    for (int i = 0; i < encoder->strip_count; i++) {
        struct iovec share = share_of(encoder, i);
        to = mempcpy(to, share.iov_base, share.iov_len);
        to[-1] = i + 1 < encoder->strip_count ? JPEG_RST0 + i % 8 : JPEG_EOI;
    }
    return true;
}

static void close_encoder(struct encoder *base)
{
    struct jpeg_encoder *encoder = (struct jpeg_encoder *)base;
    for (int i = 0; i < encoder->strip_count; i++)
        free(encoder->strips[i].bytes);
    free(encoder);
}

const struct format_writer writer_for_jpeg = {
    .plan = plan,
    .open = open_encoder,
    .write = write_strip,
    .finish = finish,
    .close = close_encoder,
};
