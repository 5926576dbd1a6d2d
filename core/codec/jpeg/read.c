#include <stdlib.h>
#include <string.h>

#include "core/codec/jpeg/planes.h"
#include "core/codec/jpeg/scan.h"
#include "core/codec/jpeg/source.h"
#include "core/runtime/costs.h"

/* libjpeg makes at most this many rows in one call. */
enum { ROWS_PER_CALL = 4 };

struct jpeg_decoder {
    struct decoder base;
    struct jpeg_source source;
    struct plane_reader *planes;
};

static bool recognises(const uint8_t *bytes, size_t nbytes)
{
    return nbytes >= 3 && memcmp(bytes, "\xff\xd8\xff", 3) == 0;
}

static bool describe(const struct jpeg_source *source, struct image_header *header, struct error *error)
{
    int channels = source->decompressor.num_components;
    if (source->decompressor.data_precision != 8)
        return fail_jpeg_precision(error, source->decompressor.data_precision);
    if (source->decompressor.jpeg_color_space == JCS_UNKNOWN)
        return fail(error, STATUS_UNSUPPORTED_FORMAT,
                    "A JPEG with %d channels is not supported; save it as grey, RGB or CMYK.", channels);
    header->width = (int)source->decompressor.image_width;
    header->height = (int)source->decompressor.image_height;
    header->depth = source->decompressor.data_precision;
    header->orientation = MAX(source->orientation, 1);
    header->opaque = true;
    header->model = channels == 1 ? MODEL_GREY : channels == 3 ? MODEL_RGB : MODEL_CMYK;
    header->has_profile = source_profile_nbytes(source) > 0;
    return true;
}

static bool read_header(struct image_header *header, struct error *error)
{
    struct jpeg_source source;
    bool ok = source_open_jpeg(&source, header, error) && describe(&source, header, error);
    source_close_jpeg(&source);
    return ok;
}

static bool read_colours(const struct image_header *header, size_t most_nbytes,
                         struct colour_description *colours, struct error *error)
{
    struct jpeg_source source;
    bool ok = source_open_jpeg(&source, header, error) &&
              colours_allocate_profile(colours, source_profile_nbytes(&source), most_nbytes, error);
    if (colours->icc)
        source_copy_profile(&source, colours->icc, colours->icc_nbytes);
    /* Photoshop's habit, which every other writer and reader of CMYK has followed. */
    colours->inverted_inks = header->model == MODEL_CMYK;
    source_close_jpeg(&source);
    return ok;
}

static bool has_many_scans(const struct jpeg_decompress_struct *decompressor)
{
    return decompressor->progressive_mode || decompressor->comps_in_scan < decompressor->num_components;
}

static size_t sample_count(const struct jpeg_decompress_struct *decompressor)
{
    size_t blocks = 0;
    for (int i = 0; i < decompressor->num_components; i++) {
        const jpeg_component_info *channel = &decompressor->comp_info[i];
        blocks += (size_t)ROUND_UP(channel->width_in_blocks, channel->h_samp_factor) *
                  ROUND_UP(channel->height_in_blocks, channel->v_samp_factor);
    }
    return blocks * DCTSIZE2;
}

static void set_scale(j_decompress_ptr decompressor, double scale)
{
    decompressor->scale_num = (unsigned)(scale * 8);
    decompressor->scale_denom = 8;
}

/* What the planes are at this scale; PIXELS_RGBA8 for a rare kind. libjpeg shrinks chroma less than luma if
 * it can. */
static enum pixel_format planes_of(struct jpeg_source *source, double scale)
{
    j_decompress_ptr decompressor = &source->decompressor;
    const jpeg_component_info *luma = decompressor->comp_info;
    if (decompressor->jpeg_color_space != JCS_YCbCr || luma->h_samp_factor != luma->v_samp_factor ||
        luma->h_samp_factor > 2)
        return PIXELS_RGBA8;
    for (const jpeg_component_info *chroma = luma + 1; chroma < luma + 3; chroma++)
        if (chroma->h_samp_factor != 1 || chroma->v_samp_factor != 1)
            return PIXELS_RGBA8;
    if (setjmp(source->guard.escape))
        return PIXELS_RGBA8;
    set_scale(decompressor, scale);
    jpeg_calc_output_dimensions(decompressor);
    bool same_size = luma[1].downsampled_width == luma->downsampled_width &&
                     luma[1].downsampled_height == luma->downsampled_height;
    bool tiny = luma->downsampled_width < DCTSIZE || luma->downsampled_height < DCTSIZE;
    return tiny ? PIXELS_RGBA8 : same_size ? PIXELS_YCBCR_444 : PIXELS_YCBCR_420;
}

static struct decode_plan plan(const struct image_header *header, double wanted_scale)
{
    /* libjpeg has other eighths too, but vector code only for these. */
    int divisor = 8;
    while (divisor > 1 && !shrinking_is_hidden(divisor, wanted_scale))
        divisor /= 2;
    struct decode_plan result = {.scale = 1.0 / divisor,
                                 .width = DIVIDE_UP(header->width, divisor),
                                 .height = DIVIDE_UP(header->height, divisor),
                                 .format = PIXELS_RGBA8,
                                 .streams = true};

    /* The header has been read once, so this can fail only for lack of memory; then assume the worst. */
    struct jpeg_source source;
    struct error ignored;
    bool known = source_open_jpeg(&source, header, &ignored);
    bool whole = !known || has_many_scans(&source.decompressor);
    size_t samples = known ? sample_count(&source.decompressor) : (size_t)header->width * header->height * 4;
    result.planes = known ? planes_of(&source, result.scale) : PIXELS_RGBA8;
    double seconds_per_byte = source.decompressor.arith_code ? COST_JPEG_ARITHMETIC_BYTE
                              : whole                        ? COST_JPEG_MULTISCAN_BYTE
                                                             : COST_JPEG_READ_BYTE;
    source_close_jpeg(&source);

    /* Tables, and a row of the tallest blocks with its neighbours. Many scans need every coefficient. */
    result.working_nbytes = (96 << 10) + PLANE_READER_NBYTES + (size_t)result.width * 192 +
                            (whole ? samples * sizeof(JCOEF) : SCAN_READER_NBYTES);
    result.seconds = (double)header->nbytes * seconds_per_byte +
                     (double)samples * (whole ? COST_JPEG_MULTISCAN_SAMPLE : COST_JPEG_READ_SAMPLE) +
                     (double)result.width * result.height * COST_JPEG_READ_PIXEL;
    return result;
}

static void close_decoder(struct decoder *base)
{
    struct jpeg_decoder *decoder = (struct jpeg_decoder *)base;
    source_close_jpeg(&decoder->source);
    free(decoder);
}

static struct decoder *open_decoder(const struct image_header *header, const struct decode_plan *planned,
                                    const struct deadline *deadline, struct error *error)
{
    struct jpeg_decoder *decoder = malloc(sizeof *decoder);
    if (!decoder) {
        fail_memory(error);
        return NULL;
    }
    if (!source_open_jpeg(&decoder->source, header, error)) {
        close_decoder(&decoder->base);
        return NULL;
    }
    j_decompress_ptr decompressor = &decoder->source.decompressor;
    decompressor->progress = guard_progress(&decoder->source.guard, deadline);
    decompressor->out_color_space = header->model == MODEL_CMYK ? JCS_CMYK : JCS_EXT_RGBA;
    decompressor->raw_data_out = is_planar(planned->format);
    set_scale(decompressor, planned->scale);
    return &decoder->base;
}

/* A file that stops between two scans draws no warning from libjpeg, nor does an arithmetic one anywhere. */
static bool lacks_data(const struct jpeg_source *source)
{
    const struct jpeg_decompress_struct *decompressor = &source->decompressor;
    bool cut = source->guard.reached_end_of_file;
    for (int channel = 0; channel < decompressor->num_components; channel++) {
        if (!decompressor->comp_info[channel].quant_table)
            return true;
        for (int i = 0; cut && decompressor->progressive_mode && i < DCTSIZE2; i++) {
            if (decompressor->coef_bits[channel][i] != 0)
                return true;
        }
    }
    return cut && decompressor->arith_code;
}

static void pull_rows(j_decompress_ptr decompressor, const struct picture *picture, int top, int bottom)
{
    while (top < bottom) {
        JSAMPROW rows[ROWS_PER_CALL];
        int count = MIN(bottom - top, ROWS_PER_CALL);
        for (int i = 0; i < count; i++)
            rows[i] = picture_row(picture, top + i);
        top += (int)jpeg_read_scanlines(decompressor, rows, (JDIMENSION)count);
    }
}

static bool read_rows(struct decoder *base, const struct picture *picture, int top, int bottom,
                      struct error *error)
{
    struct jpeg_decoder *decoder = (struct jpeg_decoder *)base;
    struct jpeg_source *source = &decoder->source;
    source->guard.error = error;
    if (setjmp(source->guard.escape))
        return false;
    if (top == 0) {
        jpeg_start_decompress(&source->decompressor);
        bool has_own_scan = scan_take_over(&source->decompressor);
        decoder->planes =
            is_planar(picture->format) ? planes_open(&source->decompressor, picture, has_own_scan) : NULL;
    }
    if (decoder->planes)
        planes_read(decoder->planes, picture, top, bottom);
    else
        pull_rows(&source->decompressor, picture, top, bottom);
    return !lacks_data(source) || fail_truncated_jpeg(error);
}

const struct format_reader reader_for_jpeg = {
    .recognises = recognises,
    .read_header = read_header,
    .read_colours = read_colours,
    .plan = plan,
    .open = open_decoder,
    .read = read_rows,
    .close = close_decoder,
};
