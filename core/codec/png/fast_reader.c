#include "core/codec/png/fast_reader.h"

#include "core/codec/png/expand.h"
#include "core/codec/png/inflater.h"
#include "core/codec/png/unfilter.h"
#include "core/runtime/buffer.h"

/* Rows are inflated in batches that stay in the second-level cache. */
enum { BATCH_NBYTES = 256 << 10 };

/* Which pixels a pass holds. */
struct interlace_pass {
    int left, top, step_x, step_y;
};
static const struct interlace_pass every_pixel = {0, 0, 1, 1};
static const struct interlace_pass adam7[] = {{0, 0, 8, 8}, {4, 0, 8, 8}, {0, 4, 4, 8}, {2, 0, 4, 4},
                                              {0, 2, 2, 4}, {1, 0, 2, 2}, {0, 1, 1, 2}};

struct pass {
    struct interlace_pass grid;
    int width, height; /* No height without a width. */
    int lanes;         /* In a row. */
    size_t row_nbytes; /* With the filter's byte. */
};

struct fast_reader {
    const struct contents *contents;
    const struct deadline *deadline;
    const struct unfilter_kernels *kernels;
    struct inflater *inflater;
    struct expansion expansion;

    /* A plane is the latest finished row, then room for a group unless that goes straight to the picture. */
    uint8_t *planes[2];
    size_t plane_stride;
};

/* How far apart the bytes are that filters relate. */
static int lane_step(const struct contents *contents)
{
    return DIVIDE_UP(contents->depth * contents->channels, 8);
}

static int plane_count(const struct contents *contents)
{
    return DIVIDE_UP(lane_step(contents), 4);
}

static bool lanes_are_pixels(const struct contents *contents)
{
    return contents->depth == 8 && contents->type != TYPE_PALETTE && !contents->transparency.data &&
           !contents->interlaced;
}

static struct pass pass_on(const struct contents *contents, struct interlace_pass grid)
{
    int width = DIVIDE_UP(contents->width - grid.left, grid.step_x);
    int height = width > 0 ? DIVIDE_UP(contents->height - grid.top, grid.step_y) : 0;
    int lanes = contents->depth < 8 ? DIVIDE_UP(width * contents->depth, 8) : width;
    return (struct pass){grid, width, height, lanes, 1 + (size_t)lanes * lane_step(contents)};
}

static int batch_rows(const struct contents *contents)
{
    size_t groups = BATCH_NBYTES / (pass_on(contents, every_pixel).row_nbytes * MOST_UNFILTERED_ROWS);
    return (int)MAX(groups, 1) * MOST_UNFILTERED_ROWS;
}

static struct inflater_shape inflater_shape(const struct contents *contents)
{
    struct inflater_shape shape = {.step_nbytes = pass_on(contents, every_pixel).row_nbytes *
                                                  MIN(batch_rows(contents), contents->height)};
    for (int i = 0; i < (contents->interlaced ? COUNT_OF(adam7) : 1); i++) {
        struct pass pass = pass_on(contents, contents->interlaced ? adam7[i] : every_pixel);
        shape.total_nbytes += pass.row_nbytes * pass.height;
    }
    return shape;
}

size_t filtered_nbytes(const struct contents *contents)
{
    return inflater_shape(contents).total_nbytes;
}

static size_t plane_stride(const struct contents *contents)
{
    return picture_shaped(PIXELS_RGBA8, pass_on(contents, every_pixel).lanes, 1).stride;
}

static size_t plane_nbytes(const struct contents *contents)
{
    return plane_stride(contents) *
           (lanes_are_pixels(contents) ? 1 : 1 + MIN(MOST_UNFILTERED_ROWS, contents->height));
}

static size_t own_nbytes(const struct contents *contents)
{
    return ROUND_UP(sizeof(struct fast_reader), 64) + plane_count(contents) * plane_nbytes(contents);
}

size_t fast_reader_nbytes(const struct contents *contents)
{
    if (contents->doubted || contents->width > MOST_PNG_SIDE || contents->height > MOST_PNG_SIDE)
        return 0;
    size_t for_inflater = inflater_nbytes(contents, inflater_shape(contents));
    return for_inflater ? buffer_footprint(for_inflater) + buffer_footprint(own_nbytes(contents)) : 0;
}

struct fast_reader *fast_reader_open(const struct contents *contents, const struct deadline *deadline)
{
    struct fast_reader *reader = buffer_acquire(own_nbytes(contents));
    if (!reader)
        return NULL;
    reader->contents = contents;
    reader->deadline = deadline;
    reader->kernels = ISA_CHOSEN(unfilter_kernels);
    reader->planes[0] = (uint8_t *)reader + ROUND_UP(sizeof *reader, 64);
    reader->planes[1] = reader->planes[0] + (plane_count(contents) - 1) * plane_nbytes(contents);
    reader->plane_stride = plane_stride(contents);
    if (!lanes_are_pixels(contents))
        expansion_prepare(&reader->expansion, contents);
    reader->inflater = inflater_open(contents, inflater_shape(contents), deadline);
    if (reader->inflater)
        return reader;
    fast_reader_close(reader);
    return NULL;
}

/* Takes `rows` with all but their source and destination. */
static void unfilter_plane(struct fast_reader *reader, int plane, const uint8_t *filtered,
                           struct filtered_rows rows)
{
    int step = lane_step(reader->contents);
    rows.above = reader->planes[plane];
    rows.from = filtered + 1 + 4 * plane;
    if (step != 4) {
        for (int y = 0; y < rows.count; y++)
            reader->kernels->spread(rows.from + y * rows.from_stride, step, rows.to + y * rows.to_stride,
                                    rows.width);
        rows.from = rows.to;
        rows.from_stride = rows.to_stride;
    }
    reader->kernels->unfilter(&rows);
    memcpy(reader->planes[plane], rows.to + (rows.count - 1) * rows.to_stride, rows.width * sizeof(uint32_t));
}

static void expand_group(struct fast_reader *reader, const struct pass *pass, const struct picture *picture,
                         int top, int count)
{
    size_t left_nbytes =
        pass->grid.left * (picture->format == PIXELS_RGBA16 ? sizeof(uint64_t) : sizeof(uint32_t));
    for (int y = 0; y < count; y++) {
        size_t offset = (y + 1) * reader->plane_stride;
        uint8_t *row = picture_row(picture, pass->grid.top + (top + y) * pass->grid.step_y);
        expand_row(&reader->expansion, (const void *)(reader->planes[0] + offset),
                   (const void *)(reader->planes[1] + offset), pass->width, row + left_nbytes,
                   pass->grid.step_x);
    }
}

static bool decode_group(struct fast_reader *reader, const struct pass *pass, const uint8_t *filtered,
                         const struct picture *picture, int top, int count)
{
    const struct contents *contents = reader->contents;
    bool direct = lanes_are_pixels(contents);
    struct filtered_rows rows = {.width = pass->lanes,
                                 .count = count,
                                 .from_stride = pass->row_nbytes,
                                 .to_stride = direct ? picture->stride : reader->plane_stride,
                                 .set_bits =
                                     contents->depth == 8 && contents->channels % 2 ? 0xffU << 24 : 0};
    for (int y = 0; y < count; y++) {
        rows.filters[y] = filtered[y * pass->row_nbytes];
        if (rows.filters[y] > ROW_PAETH)
            return false;
    }
    for (int plane = 0; plane < plane_count(contents); plane++) {
        if (top == 0)
            memset(reader->planes[plane], 0, reader->plane_stride);
        rows.to = direct ? picture_row(picture, top) : reader->planes[plane] + reader->plane_stride;
        unfilter_plane(reader, plane, filtered, rows);
    }
    if (!direct)
        expand_group(reader, pass, picture, top, count);
    return true;
}

/* A group's rows lie one after another, so it stops where a ring of rows wraps round. */
static int group_rows(const struct picture *picture, int top, int bottom)
{
    uint32_t more_in_ring = picture->row_mask - ((uint32_t)top & picture->row_mask);
    return (int)MIN((uint32_t)MIN(bottom - top, MOST_UNFILTERED_ROWS) - 1, more_in_ring) + 1;
}

static bool read_pass(struct fast_reader *reader, const struct pass *pass, const struct picture *picture,
                      int top, int bottom)
{
    while (top < bottom) {
        int batch_bottom = MIN(bottom, top + batch_rows(reader->contents));
        struct error ignored;
        const uint8_t *filtered = inflater_next(reader->inflater, (batch_bottom - top) * pass->row_nbytes);
        if (!filtered || !deadline_check(reader->deadline, &ignored))
            return false;
        while (top < batch_bottom) {
            int count = group_rows(picture, top, batch_bottom);
            if (!decode_group(reader, pass, filtered, picture, top, count))
                return false;
            top += count;
            filtered += count * pass->row_nbytes;
        }
    }
    return true;
}

bool fast_reader_read(struct fast_reader *reader, const struct picture *picture, int top, int bottom)
{
    const struct contents *contents = reader->contents;
    for (int i = 0; i < (contents->interlaced ? COUNT_OF(adam7) : 1); i++) {
        struct pass pass = pass_on(contents, contents->interlaced ? adam7[i] : every_pixel);
        if (!read_pass(reader, &pass, picture, top, MIN(bottom, pass.height)))
            return false;
    }
    return bottom < contents->height || inflater_finish(reader->inflater);
}

void fast_reader_close(struct fast_reader *reader)
{
    if (reader)
        inflater_close(reader->inflater);
    buffer_release(reader);
}
