/* AVIF, by libavif: read with dav1d, and written with libaom. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "server/helper/formats/heif.h"
#include "server/helper/formats/yuv.h"

#if AVIF_VERSION_MAJOR >= 1
#define MIRROR_OF(image) (image)->imir.axis
#else
#define MIRROR_OF(image) (image)->imir.mode
#endif

static bool check(const struct work *work, avifResult result)
{
    if (result == AVIF_RESULT_TRUNCATED_DATA)
        return truncated(work);
    return result == AVIF_RESULT_OK || damaged(work, avifResultToString(result));
}

static struct rect shown_part(const avifImage *image)
{
    const avifCleanApertureBox *box = &image->clap;
    uint32_t none[8] = {0}, clap[8] = {box->widthN,    box->widthD,    box->heightN,  box->heightD,
                                       box->horizOffN, box->horizOffD, box->vertOffN, box->vertOffD};
    return clean_aperture((int)image->width, (int)image->height,
                          image->transformFlags & AVIF_TRANSFORM_CLAP ? clap : none);
}

static bool describe(const struct work *work, const avifDecoder *decoder, struct rect shown)
{
    const avifImage *image = decoder->image;
    if (!state_size(work, rect_width(shown), rect_height(shown), (int)image->depth))
        return false;
    struct file_facts *facts = facts_of(work);
    facts->opaque = !decoder->alphaPresent;
    facts->premultiplied = decoder->alphaPresent && image->alphaPremultiplied;
    facts->orientation =
        orientation_of(image->transformFlags & AVIF_TRANSFORM_IROT ? image->irot.angle : 0,
                       image->transformFlags & AVIF_TRANSFORM_IMIR ? MIRROR_OF(image) & 1 : -1);
    if (image->icc.size)
        state_profile(work, image->icc.data, image->icc.size);
    else
        state_colour_space(work, image->colorPrimaries, image->transferCharacteristics);
    offer_shrinking(work, shown.left, shown.top);
    /* A frame, its copy with film grain or in a grid, and a converted one to crop; and dav1d's own state. */
    double samples = (double)image->width * image->height * (decoder->alphaPresent ? 18 : 14);
    state_cost(work,
               samples * (image->depth > 8 ? 2 : 1) + LIBRARY_STATE_NBYTES +
                   2.0 * (double)work->job->input_nbytes,
               COST_VIDEO_FORMAT);
    return true;
}

static bool read_with(const struct work *work, avifDecoder *decoder, const uint8_t *file)
{
    decoder->maxThreads = work->job->threads;
    decoder->ignoreExif = decoder->ignoreXMP = true;
    /* Early encoders left out boxes that browsers do without. */
    decoder->strictFlags = AVIF_STRICT_DISABLED;
    if (!check(work, avifDecoderSetIOMemory(decoder, file, work->job->input_nbytes)) ||
        !check(work, avifDecoderParse(decoder)))
        return false;
    struct rect shown = shown_part(decoder->image);
    if (!describe(work, decoder, shown))
        return false;
    return !work->result || (check(work, avifDecoderNextImage(decoder)) &&
                             (place_planes(work, decoder->image, -shown.left, -shown.top) ||
                              unsupported(work, "an AVIF with an unusual colour matrix")));
}

bool read_avif(const struct work *work)
{
    avifDecoder *decoder = avifDecoderCreate();
    uint8_t *mended = heif_join_associations(whole_file(work));
    bool done = read_with(work, decoder, mended ? mended : work->input);
    avifDecoderDestroy(decoder);
    free(mended);
    return done;
}

static avifImage *planes_of(const struct work *work)
{
    const struct encoding *encoding = &work->job->encoding;
    avifImage *image = avifImageCreate(encoding->width, encoding->height, 8, AVIF_PIXEL_FORMAT_YUV444);
    image->colorPrimaries = AVIF_COLOR_PRIMARIES_BT709;
    image->transferCharacteristics = AVIF_TRANSFER_CHARACTERISTICS_SRGB;
    image->matrixCoefficients = AVIF_MATRIX_COEFFICIENTS_BT601;
    avifRGBImage rgb;
    avifRGBImageSetDefaults(&rgb, image);
    rgb.ignoreAlpha = encoding->opaque;
    rgb.pixels = (uint8_t *)work->input;
    rgb.rowBytes = 4 * image->width;
    return avifImageRGBToYUV(image, &rgb) == AVIF_RESULT_OK ? image : NULL;
}

static void set_option(avifEncoder *encoder, const char *key, int value)
{
    char text[16];
    snprintf(text, sizeof text, "%d", value);
    (void)avifEncoderSetCodecSpecificOption(encoder, key, text);
}

/* The child ends with this, so nothing is freed. */
bool write_avif(const struct work *work)
{
    const struct helper_job *job = work->job;
    avifEncoder *encoder = avifEncoderCreate();
    encoder->codecChoice = AVIF_CODEC_CHOICE_AOM;
    encoder->speed = job->method;
    /* libaom writes the same bytes with any number of threads but one. */
    encoder->maxThreads = MAX(job->threads, 2);
    encoder->minQuantizer = encoder->minQuantizerAlpha = AVIF_QUANTIZER_BEST_QUALITY;
    encoder->maxQuantizer = encoder->maxQuantizerAlpha = AVIF_QUANTIZER_WORST_QUALITY;
    /* libheif's scale, and so sharp's, moved to give about its sizes. Errors in alpha show the most. */
    int level = ((100 - job->encoding.options.quality) * AVIF_QUANTIZER_WORST_QUALITY + 50) / 100;
    level = MIN(level + level / 10, AVIF_QUANTIZER_WORST_QUALITY);
    (void)avifEncoderSetCodecSpecificOption(encoder, "end-usage", "q");
    (void)avifEncoderSetCodecSpecificOption(encoder, "color:tune", "ssim");
    set_option(encoder, "color:cq-level", level);
    set_option(encoder, "alpha:cq-level", level / 2);

    avifImage *image = planes_of(work);
    avifRWData file = AVIF_DATA_EMPTY;
    if (!image || avifEncoderWrite(encoder, image, &file) != AVIF_RESULT_OK || file.size > job->result_nbytes)
        return false;
    memcpy(work->result, file.data, file.size);
    work->answer->file_nbytes = file.size;
    return true;
}
