/* The readers whose work is done in the helper: one job describes the file, and another decodes it. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/codec/codec.h"
#include "core/codec/confined/helper.h"
#include "core/codec/confined/light.h"
#include "core/codec/confined/markup.h"
#include "core/codec/confined/recognise.h"
#include "core/runtime/buffer.h"
#include "core/runtime/costs.h"

/* A file is described before its request has reserved anything, so this is what a worker may take besides. */
enum { DESCRIBING_NBYTES = 80 << 20, DESCRIBING_NBYTES_PER_BYTE = 16, MOST_DESCRIBING_NBYTES = 256 << 20 };

struct confined_decoder {
    struct decoder base;
    const struct image_header *header;
    const struct decode_plan *plan;
    struct helper_result result;
    float interleaved[]; /* A row, if the picture is of floats. */
};

static struct helper_input input_of(const struct image_header *header)
{
    return (struct helper_input){.bytes = header->bytes, .row_nbytes = header->nbytes, .rows = 1};
}

static bool are_sound(const struct file_facts *facts, size_t file_nbytes)
{
    const struct confined_facts *more = &facts->more;
    return facts->width > 0 && facts->height > 0 && facts->depth > 0 && facts->depth <= 32 &&
           facts->model >= MODEL_RGB && facts->model <= (facts->depth > 16 ? MODEL_GREY : MODEL_CMYK) &&
           more->profile_offset <= file_nbytes &&
           more->profile_nbytes <= file_nbytes - more->profile_offset && more->heap_nbytes < 1ULL << 52;
}

static bool ask_header(struct image_header *header, const struct deadline *deadline, struct error *error)
{
    struct helper_job job = {
        .task = TASK_DESCRIBE,
        .format = header->format,
        .heap_nbytes =
            MIN(DESCRIBING_NBYTES + DESCRIBING_NBYTES_PER_BYTE * header->nbytes, MOST_DESCRIBING_NBYTES)};
    struct helper_result result;
    if (!helper_run(job, input_of(header), deadline, &result, error))
        return false;
    close(result.fd);
    const struct file_facts *facts = &result.answer.facts;
    if (!are_sound(facts, header->nbytes))
        return fail(error, STATUS_BAD_IMAGE, "The %s decoder gave an impossible answer; send an intact file.",
                    format_traits(header->format)->title);
    header->width = facts->width;
    header->height = facts->height;
    header->depth = facts->depth;
    header->orientation = facts->orientation >= 1 && facts->orientation <= 8 ? facts->orientation : 1;
    header->opaque = facts->opaque;
    header->premultiplied = facts->premultiplied;
    header->model = (enum colour_model)facts->model;
    header->has_profile = facts->depth <= 16 && (facts->more.profile_nbytes || facts->more.primaries);
    header->confined = facts->more;
    return true;
}

/* A job takes as long as drawing a logo does, so one is saved where the markup is plain. */
static bool ask_svg_header(struct image_header *header, const struct deadline *deadline, struct error *error)
{
    const char *text = (const char *)header->bytes;
    if (!read_plain_svg_size(text, header->nbytes, &header->width, &header->height) ||
        memmem(text, header->nbytes, ";base64,", strlen(";base64,")))
        return ask_header(header, deadline, error);
    header->depth = 8;
    header->confined = estimate_svg_cost(text, header->nbytes);
    return true;
}

static bool read_colours(const struct image_header *header, size_t most_nbytes,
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

static size_t heap_nbytes(const struct image_header *header, const struct decode_plan *plan)
{
    return header->confined.heap_nbytes +
           (size_t)header->confined.heap_nbytes_per_pixel * plan->width * plan->height;
}

static struct decode_plan with_costs(const struct image_header *header, struct decode_plan plan,
                                     double pixels)
{
    plan.format = pixel_format_for(header->depth);
    plan.streams = true;
    plan.working_nbytes = HELPER_BASE_NBYTES + heap_nbytes(header, &plan) + header->nbytes +
                          row_nbytes(&plan) * ((size_t)plan.height + 1);
    plan.seconds = COST_HELPER_READ + header->confined.microseconds * 1e-6 +
                   pixels * header->confined.nanoseconds_per_pixel * 1e-9;
    return plan;
}

static struct decode_plan plan_raster(const struct image_header *header, double wanted_scale)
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

static struct decoder *open_decoder(const struct image_header *header, const struct decode_plan *plan,
                                    const struct deadline *deadline, struct error *error)
{
    struct confined_decoder *decoder =
        malloc(sizeof *decoder + (plan->format == PIXELS_FLOAT ? row_nbytes(plan) : 0));
    if (!decoder) {
        fail_memory(error);
        return NULL;
    }
    *decoder = (struct confined_decoder){.header = header, .plan = plan};
    struct helper_job job = {.task = TASK_DECODE,
                             .format = header->format,
                             .result_nbytes = row_nbytes(plan) * plan->height,
                             .heap_nbytes = heap_nbytes(header, plan),
                             .plan = *plan,
                             .width = header->width,
                             .height = header->height};
    if (helper_run(job, input_of(header), deadline, &decoder->result, error))
        return &decoder->base;
    free(decoder);
    return NULL;
}

static void spread_floats(const struct confined_decoder *decoder, const struct picture *picture, int y)
{
    for (size_t channel = 0; channel < 4; channel++) {
        float *plane = (float *)(picture_row(picture, y) + channel * picture->stride / 4);
        for (size_t x = 0; x < (size_t)picture->width; x++)
            plane[x] = decoder->interleaved[4 * x + channel];
    }
    ISA_CHOSEN(light_kernels)->settle(picture, y, decoder->plan->light, decoder->header->premultiplied);
}

static bool read_rows(struct decoder *base, const struct picture *picture, int top, int bottom,
                      struct error *error)
{
    struct confined_decoder *decoder = (struct confined_decoder *)base;
    size_t nbytes = row_nbytes(decoder->plan);
    bool floats = picture->format == PIXELS_FLOAT;
    for (int y = top; y < bottom; y++) {
        void *to = floats ? (void *)decoder->interleaved : picture_row(picture, y);
        if (!helper_fetch(&decoder->result, nbytes * y, to, nbytes, error))
            return false;
        if (floats)
            spread_floats(decoder, picture, y);
    }
    return true;
}

static void close_decoder(struct decoder *decoder)
{
    close(((struct confined_decoder *)decoder)->result.fd);
    free(decoder);
}

#define CONFINED .read_colours = read_colours, .open = open_decoder, .read = read_rows, .close = close_decoder
#define RASTER CONFINED, .ask_header = ask_header, .plan = plan_raster

const struct format_reader reader_for_svg = {is_svg, CONFINED, .ask_header = ask_svg_header,
                                             .plan = plan_vector, .plan_view = plan_view};
const struct format_reader reader_for_avif = {is_avif, RASTER};
const struct format_reader reader_for_heic = {is_heic, RASTER};
const struct format_reader reader_for_jxl = {is_jxl, RASTER};
const struct format_reader reader_for_tiff = {is_tiff, RASTER};
const struct format_reader reader_for_bmp = {is_bmp, RASTER};
const struct format_reader reader_for_ico = {is_ico, RASTER};
const struct format_reader reader_for_tga = {is_tga, RASTER};
const struct format_reader reader_for_dds = {is_dds, RASTER};
const struct format_reader reader_for_psd = {is_psd, RASTER};
const struct format_reader reader_for_exr = {is_exr, RASTER};
const struct format_reader reader_for_hdr = {is_hdr, RASTER};
