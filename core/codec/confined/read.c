/* The readers whose work is done in the helper: one job describes the file, and another decodes it. */
#include "core/codec/confined/read.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/codec/codec.h"
#include "core/codec/confined/describe.h"
#include "core/codec/confined/helper.h"
#include "core/codec/confined/light.h"
#include "core/codec/confined/recognise.h"
#include "core/codec/confined/runs.h"
#include "core/runtime/buffer.h"
#include "core/runtime/costs.h"

/* Runs are fetched about this many words at a time. */
enum { WINDOW_WORDS = 8 << 10 };

struct confined_decoder {
    struct decoder base;
    const struct image_header *header;
    const struct decode_plan *plan;
    uint8_t *early; /* The picture, if it came with its description. There is then no result. */
    struct helper_result result;
    size_t window_start, window_end, next_word; /* Among the result's runs. */
    uint32_t window[];                          /* Runs; or a row, if the picture is of floats. */
};

bool confined_read_colours(const struct image_header *header, size_t most_nbytes,
                           struct colour_description *colours, struct error *error)
{
    const struct confined_facts *facts = &header->confined;
    colours->inverted_inks = facts->inverted_inks;
    colours->has_cicp = facts->primaries;
    memcpy(colours->cicp, (uint8_t[]){facts->primaries, facts->transfer, 0, true}, sizeof colours->cicp);
    if (!colours_allocate_profile(colours, facts->profile_nbytes, most_nbytes, error))
        return false;
    if (colours->icc)
        memcpy(colours->icc, header->bytes + facts->profile_offset, colours->icc_nbytes);
    return true;
}

static size_t row_nbytes(const struct decode_plan *plan)
{
    return 4 * sample_nbytes_of(plan->format) * plan->width;
}

static size_t result_nbytes(const struct image_header *header, const struct decode_plan *plan)
{
    return (comes_in_runs(header->format) ? 4 * longest_packed_row((size_t)plan->width) : row_nbytes(plan)) *
           plan->height;
}

static size_t window_nbytes(const struct image_header *header, const struct decode_plan *plan)
{
    if (comes_in_runs(header->format))
        return 4 * (WINDOW_WORDS + longest_packed_row((size_t)plan->width));
    return plan->format == PIXELS_FLOAT ? row_nbytes(plan) : 0;
}

static size_t heap_nbytes(const struct image_header *header, const struct decode_plan *plan)
{
    return HELPER_BASE_NBYTES + header->confined.heap_nbytes +
           (size_t)header->confined.heap_nbytes_per_pixel * plan->width * plan->height;
}

static struct decode_plan with_costs(const struct image_header *header, struct decode_plan plan,
                                     double pixels)
{
    plan.format = pixel_format_for(header->depth);
    plan.streams = true;
    plan.working_nbytes = heap_nbytes(header, &plan) + header->nbytes + result_nbytes(header, &plan) +
                          window_nbytes(header, &plan);
    plan.seconds = COST_HELPER_READ + header->confined.microseconds * 1e-6 +
                   pixels * header->confined.nanoseconds_per_pixel * 1e-9;
    return plan;
}

struct decode_plan confined_plan_raster(const struct image_header *header, double wanted_scale)
{
    int divisor = 1;
    while (2 * divisor <= header->confined.most_divisor && shrinking_is_hidden(2 * divisor, wanted_scale))
        divisor *= 2;
    struct decode_plan plan = {.scale = 1.0 / divisor,
                               .width = (header->width - 1) / divisor + 1,
                               .height = (header->height - 1) / divisor + 1};
    return with_costs(header, plan, (double)header->width * header->height);
}

static struct decode_plan plan_view(const struct image_header *header, struct view view, int width,
                                    int height)
{
    struct decode_plan plan = {.scale = 1 / view.x_step, .width = width, .height = height, .view = view};
    return with_costs(header, plan, (double)width * height);
}

static struct decode_plan plan_vector(const struct image_header *header, double wanted_scale)
{
    double width = ceil(header->width * wanted_scale), height = ceil(header->height * wanted_scale);
    struct decode_plan plan = plan_view(
        header, (struct view){0, 0, header->width / width, header->height / height}, (int)width, (int)height);
    plan.scale = wanted_scale;
    return plan;
}

struct decoder *confined_open(const struct image_header *header, const struct decode_plan *plan,
                              const struct deadline *deadline, struct error *error)
{
    struct confined_decoder *decoder = malloc(sizeof *decoder + window_nbytes(header, plan));
    if (!decoder) {
        fail_memory(error);
        return NULL;
    }
    *decoder = (struct confined_decoder){.header = header, .plan = plan};
    if (plan->scale == 1 && (decoder->early = take_early_picture(header)))
        return &decoder->base;
    struct helper_job job = {.task = TASK_DECODE,
                             .format = header->format,
                             .result_nbytes = result_nbytes(header, plan),
                             .heap_nbytes = heap_nbytes(header, plan),
                             .plan = *plan,
                             .width = header->width,
                             .height = header->height};
    if (helper_run(job, helper_input_of(header), deadline, &decoder->result, error))
        return &decoder->base;
    free(decoder);
    return NULL;
}

static void spread_floats(const struct confined_decoder *decoder, const struct picture *picture, int y)
{
    for (size_t channel = 0; channel < 4; channel++) {
        float *plane = (float *)(picture_row(picture, y) + channel * picture->stride / 4);
        for (size_t x = 0; x < (size_t)picture->width; x++)
            memcpy(&plane[x], &decoder->window[4 * x + channel], sizeof(float));
    }
    ISA_CHOSEN(light_kernels)->settle(picture, y, decoder->plan->light, decoder->header->premultiplied);
}

static bool fetch(const struct confined_decoder *decoder, size_t offset, void *to, size_t nbytes,
                  struct error *error)
{
    if (!decoder->early)
        return helper_fetch(&decoder->result, offset, to, nbytes, error);
    memcpy(to, decoder->early + offset, nbytes);
    return true;
}

bool confined_read_rows(struct decoder *base, const struct picture *picture, int top, int bottom,
                        struct error *error)
{
    struct confined_decoder *decoder = (struct confined_decoder *)base;
    size_t nbytes = row_nbytes(decoder->plan);
    bool floats = picture->format == PIXELS_FLOAT;
    for (int y = top; y < bottom; y++) {
        if (!fetch(decoder, nbytes * y, floats ? (void *)decoder->window : picture_row(picture, y), nbytes,
                   error))
            return false;
        if (floats)
            spread_floats(decoder, picture, y);
    }
    return true;
}

/* Sees that the window holds the whole of the next row. */
static bool slide_window(struct confined_decoder *decoder, struct error *error)
{
    size_t longest = longest_packed_row((size_t)decoder->plan->width);
    size_t total = MIN(decoder->result.answer.file_nbytes, result_nbytes(decoder->header, decoder->plan)) / 4;
    if (decoder->window_end >= MIN(decoder->next_word + longest, total))
        return true;
    size_t start = decoder->window_start = decoder->next_word;
    decoder->window_end = MIN(start + WINDOW_WORDS + longest, total);
    return helper_fetch(&decoder->result, 4 * start, decoder->window, 4 * (decoder->window_end - start),
                        error);
}

static bool read_runs(struct decoder *base, const struct picture *picture, int top, int bottom,
                      struct error *error)
{
    struct confined_decoder *decoder = (struct confined_decoder *)base;
    for (int y = top; y < bottom; y++) {
        if (!slide_window(decoder, error))
            return false;
        size_t used = unpack_row(decoder->window + (decoder->next_word - decoder->window_start),
                                 decoder->window_end - decoder->next_word,
                                 (uint32_t *)picture_row(picture, y), (size_t)decoder->plan->width);
        if (!used)
            return fail_impossible(decoder->header->format, error);
        decoder->next_word += used;
    }
    return true;
}

void confined_close(struct decoder *base)
{
    struct confined_decoder *decoder = (struct confined_decoder *)base;
    if (!decoder->early)
        close(decoder->result.fd);
    free(decoder->early);
    free(decoder);
}

const struct format_reader reader_for_svg = {is_svg,
                                             CONFINED_DECODER,
                                             .ask_header = describe_svg,
                                             .read = read_runs,
                                             .plan = plan_vector,
                                             .plan_view = plan_view};
const struct format_reader reader_for_avif = {is_avif, CONFINED_RASTER};
const struct format_reader reader_for_heic = {is_heic, CONFINED_RASTER};
const struct format_reader reader_for_jxl = {is_jxl, CONFINED_RASTER};
const struct format_reader reader_for_tiff = {is_tiff, CONFINED_RASTER};
const struct format_reader reader_for_bmp = {is_bmp, CONFINED_RASTER};
const struct format_reader reader_for_ico = {is_ico, CONFINED_RASTER};
const struct format_reader reader_for_tga = {is_tga, CONFINED_RASTER};
const struct format_reader reader_for_dds = {is_dds, CONFINED_RASTER};
const struct format_reader reader_for_psd = {is_psd, CONFINED_RASTER};
const struct format_reader reader_for_exr = {is_exr, CONFINED_RASTER};
const struct format_reader reader_for_hdr = {is_hdr, CONFINED_RASTER};
