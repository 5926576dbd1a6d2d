/* HEIC. A grid's tiles are decoded by libde265 side by side, and each is shrunk and converted while it is
 * warm. */
#include <libde265/de265.h>
#include <stdlib.h>

#include "server/helper/formats/heif.h"
#include "server/helper/formats/yuv.h"

/* Offsets in an hvcC box. */
enum { LUMA_DEPTH_AT = 17, LENGTH_SIZE_AT = 21 };

enum { MAX_SIDE = 1 << 20 };

/* A picture's colour, or its alpha. A single image is a grid of one. */
struct tile_grid {
    const struct work *work;
    const struct heif *heif;
    struct heif_item whole, first_tile;
    int columns, rows;
    bool is_alpha;
    struct rect shown;
    atomic_int next_tile;
    _Atomic enum outcome failure;
};

static bool read_grid_shape(struct tile_grid *grid)
{
    size_t nbytes;
    uint8_t *data = heif_data(grid->heif, grid->whole.id, &nbytes);
    if (!data)
        return truncated(grid->work);
    struct cursor fields = cursor_from((struct cursor){data, nbytes, false}, 2);
    grid->rows = (int)take_big(&fields, 1) + 1;
    grid->columns = (int)take_big(&fields, 1) + 1;
    free(data);
    grid->first_tile = heif_item(grid->heif, heif_referred(grid->heif, "dimg", grid->whole.id, 0));
    return true;
}

static bool open_grid(const struct work *work, const struct heif *heif, uint32_t id, struct tile_grid *grid)
{
    struct heif_item whole = heif_item(heif, id);
    *grid = (struct tile_grid){
        .work = work, .heif = heif, .whole = whole, .first_tile = whole, .columns = 1, .rows = 1};
    if (whole.type == FOURCC("grid") && !read_grid_shape(grid))
        return false;
    const struct heif_item *tile = &grid->first_tile;
    if (tile->type && tile->type != FOURCC("hvc1"))
        return unsupported(work, "a HEIF whose picture is neither HEVC nor a grid of it");
    if (tile->configuration.left <= LENGTH_SIZE_AT || MAX(tile->width, tile->height) > MAX_SIDE ||
        MAX(whole.width, whole.height) > MAX_SIDE || whole.width > tile->width * grid->columns ||
        whole.height > tile->height * grid->rows)
        return damaged(work, "its picture is not fully described");
    grid->shown = clean_aperture((int)whole.width, (int)whole.height, whole.clap);
    return true;
}

static int tile_count(const struct tile_grid *grid)
{
    return grid->columns * grid->rows;
}

static void push_unit(de265_decoder_context *decoder, struct cursor *units, int length_nbytes)
{
    struct cursor unit = take(units, take_big(units, length_nbytes));
    if (unit.left > 0)
        de265_push_NAL(decoder, unit.at, (int)unit.left, 0, NULL);
}

/* The parameter sets are in the configuration, and the slices in the item's data. */
static bool push_tile(de265_decoder_context *decoder, struct cursor configuration, struct cursor data)
{
    take(&configuration, LENGTH_SIZE_AT);
    int length_nbytes = (int)(take_big(&configuration, 1) & 3) + 1;
    for (uint64_t arrays = take_big(&configuration, 1); arrays > 0; arrays--)
        for (uint64_t count = take_big(&configuration, 3) & 0xffff; count > 0 && configuration.left; count--)
            push_unit(decoder, &configuration, 2);
    while (data.left > 0)
        push_unit(decoder, &data, length_nbytes);
    return !configuration.overrun && !data.overrun && de265_flush_data(decoder) == DE265_OK;
}

static const struct de265_image *decode_pushed(de265_decoder_context *decoder)
{
    for (int more = true; more && !de265_peek_next_picture(decoder);)
        if (de265_decode(decoder, &more) != DE265_OK)
            break;
    return de265_peek_next_picture(decoder);
}

/* The container's word on the matrix and the range outranks the stream's. */
static void set_matrix(const struct tile_grid *grid, const struct de265_image *picture, avifImage *image)
{
    struct cursor nclx = grid->whole.nclx.left ? grid->whole.nclx : grid->first_tile.nclx;
    bool stated = nclx.left > 0;
    image->colorPrimaries =
        stated ? take_big(&nclx, 4) >> 16 : (uint64_t)de265_get_image_colour_primaries(picture);
    image->matrixCoefficients =
        stated ? take_big(&nclx, 2) : (uint64_t)de265_get_image_matrix_coefficients(picture);
    bool full = stated ? take_big(&nclx, 1) >= 0x80 : de265_get_image_full_range_flag(picture) != 0;
    image->yuvRange = full ? AVIF_RANGE_FULL : AVIF_RANGE_LIMITED;
}

static bool place_colour(const struct tile_grid *grid, const struct de265_image *picture, struct rect area)
{
    static const avifPixelFormat formats[] = {AVIF_PIXEL_FORMAT_YUV400, AVIF_PIXEL_FORMAT_YUV420,
                                              AVIF_PIXEL_FORMAT_YUV422, AVIF_PIXEL_FORMAT_YUV444};
    enum de265_chroma chroma = de265_get_chroma_format(picture);
    avifImage image = {.width = (uint32_t)rect_width(area),
                       .height = (uint32_t)rect_height(area),
                       .depth = (uint32_t)de265_get_bits_per_pixel(picture, 0),
                       .yuvFormat = formats[chroma & 3]};
    for (int i = 0; i < (chroma == de265_chroma_mono ? 1 : 3); i++) {
        int stride;
        image.yuvPlanes[i] = (uint8_t *)de265_get_image_plane(picture, i, &stride);
        image.yuvRowBytes[i] = (uint32_t)stride;
        if (de265_get_bits_per_pixel(picture, i) != (int)image.depth)
            return false;
    }
    set_matrix(grid, picture, &image);
    return place_planes(grid->work, &image, area.left, area.top);
}

static bool place_alpha(const struct tile_grid *grid, const struct de265_image *picture, struct rect area)
{
    int stride, depth = de265_get_bits_per_pixel(picture, 0);
    const uint8_t *plane = de265_get_image_plane(picture, 0, &stride);
    bool wide = grid->work->job->plan.format == PIXELS_RGBA16;
    float scale = (wide ? 65535.0f : 255.0f) / (float)((1 << depth) - 1);
    for (int y = MAX(area.top, 0); y < area.bottom; y++) {
        const uint8_t *from = plane + (size_t)(y - area.top) * stride;
        uint8_t *to = result_at(grid->work, 0, y);
        for (int x = MAX(area.left, 0); x < area.right; x++) {
            int stored = depth > 8 ? ((const uint16_t *)from)[x - area.left] : from[x - area.left];
            int alpha = (int)((float)stored * scale + 0.5f);
            if (wide)
                ((uint16_t *)to)[4 * x + 3] = (uint16_t)alpha;
            else
                to[4 * x + 3] = (uint8_t)alpha;
        }
    }
    return true;
}

/* In the stated picture. It is cut at that one's right and bottom edges only. */
static struct rect tile_area(const struct tile_grid *grid, int index)
{
    int width = (int)grid->first_tile.width, height = (int)grid->first_tile.height;
    struct rect area = rect_at(index % grid->columns * width, index / grid->columns * height, width, height);
    area.right = MIN(area.right, grid->shown.right);
    area.bottom = MIN(area.bottom, grid->shown.bottom);
    return rect_moved(area, -grid->shown.left, -grid->shown.top);
}

static enum outcome decode_tile(const struct tile_grid *grid, int index, de265_decoder_context *decoder)
{
    struct rect area = tile_area(grid, index);
    if (rect_is_empty(area))
        return OUTCOME_DONE;
    struct heif_item tile =
        index ? heif_item(grid->heif, heif_referred(grid->heif, "dimg", grid->whole.id, index))
              : grid->first_tile;
    size_t nbytes;
    uint8_t *data = heif_data(grid->heif, tile.id, &nbytes);
    if (!data)
        return OUTCOME_TRUNCATED;
    bool pushed = push_tile(decoder, tile.configuration, (struct cursor){data, nbytes, false});
    free(data);
    const struct de265_image *picture = pushed ? decode_pushed(decoder) : NULL;
    bool placed = picture && de265_get_image_width(picture, 0) >= rect_width(area) &&
                  de265_get_image_height(picture, 0) >= rect_height(area) &&
                  (grid->is_alpha ? place_alpha : place_colour)(grid, picture, area);
    return placed ? OUTCOME_DONE : OUTCOME_DAMAGED;
}

static void *decode_tiles(void *context)
{
    struct tile_grid *grid = context;
    for (int index; !grid->failure && (index = grid->next_tile++) < tile_count(grid);) {
        de265_decoder_context *decoder = de265_new_decoder();
        if (tile_count(grid) == 1 && grid->work->job->threads > 1)
            de265_start_worker_threads(decoder, grid->work->job->threads);
        enum outcome outcome = decode_tile(grid, index, decoder);
        de265_free_decoder(decoder);
        if (outcome != OUTCOME_DONE)
            grid->failure = outcome;
    }
    return NULL;
}

static bool decode_grid(struct tile_grid *grid)
{
    pthread_t others[MAX_HELPER_THREADS];
    int count = 0;
    while (count + 1 < MIN(grid->work->job->threads, tile_count(grid)) &&
           pthread_create(&others[count], NULL, decode_tiles, grid) == 0)
        count++;
    decode_tiles(grid);
    while (count > 0)
        pthread_join(others[--count], NULL);
    return !grid->failure ||
           (grid->failure == OUTCOME_TRUNCATED ? truncated(grid->work) : damaged(grid->work, NULL));
}

static void describe_colours(const struct tile_grid *grid)
{
    struct cursor profile = grid->whole.profile.left ? grid->whole.profile : grid->first_tile.profile;
    struct cursor nclx = grid->whole.nclx.left ? grid->whole.nclx : grid->first_tile.nclx;
    int primaries = (int)take_big(&nclx, 2), transfer = (int)take_big(&nclx, 2);
    if (profile.left)
        state_profile(grid->work, profile.at, profile.left);
    else
        state_colour_space(grid->work, primaries, transfer);
}

static double heap_nbytes_of(const struct tile_grid *grid)
{
    /* Planes, their copy for a filter, libde265's notes on each block, and a converted tile. */
    double tile = (double)grid->first_tile.width * grid->first_tile.height *
                  (facts_of(grid->work)->depth > 8 ? 24 : 14);
    return tile * MIN(tile_count(grid), grid->work->job->threads) +
           3.0 * (double)grid->work->job->input_nbytes;
}

static bool describe(const struct tile_grid *colour, const struct tile_grid *alpha)
{
    const struct work *work = colour->work;
    const struct heif_item *tile = &colour->first_tile;
    if (!state_size(work, rect_width(colour->shown), rect_height(colour->shown),
                    8 + (tile->configuration.at[LUMA_DEPTH_AT] & 7)))
        return false;
    struct file_facts *facts = facts_of(work);
    facts->orientation = orientation_of(colour->whole.turns, colour->whole.mirror);
    facts->opaque = !alpha;
    facts->premultiplied =
        alpha && heif_referred(colour->heif, "prem", colour->whole.id, 0) == alpha->whole.id;
    describe_colours(colour);
    offer_shrinking(work, colour->shown.left | (colour->columns > 1 ? (int)tile->width : 0),
                    colour->shown.top | (colour->rows > 1 ? (int)tile->height : 0));
    state_cost(work, MAX(heap_nbytes_of(colour), alpha ? heap_nbytes_of(alpha) : 0), COST_VIDEO_FORMAT);
    return true;
}

static bool open_alpha(const struct tile_grid *colour, uint32_t id, struct tile_grid *alpha)
{
    if (!open_grid(colour->work, colour->heif, id, alpha))
        return false;
    alpha->is_alpha = true;
    alpha->shown = colour->shown;
    return (alpha->whole.width == colour->whole.width && alpha->whole.height == colour->whole.height) ||
           unsupported(colour->work, "a HEIC whose alpha has a size of its own");
}

bool read_heic(const struct work *work)
{
    struct heif heif;
    if (!heif_open(whole_file(work), &heif))
        return heif.file.overrun ? truncated(work) : unsupported(work, "a HEIF without a still picture");
    struct tile_grid colour, alpha;
    uint32_t alpha_id = heif_alpha_of(&heif, heif.primary);
    if (!open_grid(work, &heif, heif.primary, &colour) ||
        (alpha_id && !open_alpha(&colour, alpha_id, &alpha)) || !describe(&colour, alpha_id ? &alpha : NULL))
        return false;
    return !work->result || (decode_grid(&colour) && (!alpha_id || decode_grid(&alpha)));
}
