/* JPEG XL, by libjxl: the first frame. */
#include <jxl/decode.h>
#include <jxl/thread_parallel_runner.h>
#include <jxl/version.h>
#include <lcms2.h>
#include <stdlib.h>

#include "server/helper/formats/reading.h"

/* Until 0.9 the calls about colour took a pixel format, which they ignored. */
#if JPEGXL_MAJOR_VERSION == 0 && JPEGXL_MINOR_VERSION < 9
#define PROFILE(target) NULL, JXL_COLOR_PROFILE_TARGET_##target
#else
#define PROFILE(target) JXL_COLOR_PROFILE_TARGET_##target
#endif

struct jxl_reading {
    const struct work *work;
    JxlDecoder *decoder;
    JxlBasicInfo info;
    bool converts; /* The profile is compressed, so the daemon cannot find it in the file. */
};

static bool describe(struct jxl_reading *reader)
{
    const JxlBasicInfo *info = &reader->info;
    const struct work *work = reader->work;
    if (JxlDecoderGetBasicInfo(reader->decoder, &reader->info) != JXL_DEC_SUCCESS ||
        !state_size(work, info->xsize, info->ysize, (int)MIN(info->bits_per_sample, 16)))
        return damaged(work, NULL);
    facts_of(work)->orientation = (int32_t)info->orientation;
    facts_of(work)->opaque = !info->alpha_bits;
    facts_of(work)->premultiplied = info->alpha_bits && info->alpha_premultiplied;
    /* Every channel may be held as integers, as floats, and in a frame that a later one refers to. */
    state_cost(work, pixel_count(work) * (3 + info->num_extra_channels) * 12 + LIBRARY_STATE_NBYTES,
               COST_MODELLED_FORMAT);
    return true;
}

/* JPEG XL numbers its spaces as H.273 does, but for P3, whose white it states apart. */
static bool state_named_space(const struct work *work, const JxlColorEncoding *space)
{
    enum { DISPLAY_P3 = 12 };
    bool grey = space->color_space == JXL_COLOR_SPACE_GRAY;
    JxlTransferFunction transfer = space->transfer_function;
    if (space->white_point != JXL_WHITE_POINT_D65 || (!grey && space->primaries == JXL_PRIMARIES_CUSTOM) ||
        transfer == JXL_TRANSFER_FUNCTION_GAMMA || transfer == JXL_TRANSFER_FUNCTION_DCI)
        return false;
    int primaries = grey ? JXL_PRIMARIES_SRGB : (int)space->primaries;
    state_colour_space(work, primaries == JXL_PRIMARIES_P3 ? DISPLAY_P3 : primaries, (int)transfer);
    return true;
}

static void choose_colours(struct jxl_reading *reader)
{
    JxlColorEncoding space;
    if (JxlDecoderGetColorAsEncodedProfile(reader->decoder, PROFILE(ORIGINAL), &space) == JXL_DEC_SUCCESS &&
        state_named_space(reader->work, &space))
        return;
    JxlColorEncoding srgb = {.color_space = reader->info.num_color_channels == 1 ? JXL_COLOR_SPACE_GRAY
                                                                                 : JXL_COLOR_SPACE_RGB,
                             .white_point = JXL_WHITE_POINT_D65,
                             .primaries = JXL_PRIMARIES_SRGB,
                             .transfer_function = JXL_TRANSFER_FUNCTION_SRGB};
    reader->converts = reader->info.uses_original_profile ||
                       JxlDecoderSetPreferredColorProfile(reader->decoder, &srgb) != JXL_DEC_SUCCESS;
}

static cmsHPROFILE open_profile(const struct jxl_reading *reader)
{
    size_t nbytes;
    if (JxlDecoderGetICCProfileSize(reader->decoder, PROFILE(DATA), &nbytes) != JXL_DEC_SUCCESS)
        return NULL;
    uint8_t *icc = malloc(nbytes);
    bool got = JxlDecoderGetColorAsICCProfile(reader->decoder, PROFILE(DATA), icc, nbytes) == JXL_DEC_SUCCESS;
    cmsHPROFILE profile = got ? cmsOpenProfileFromMem(icc, (cmsUInt32Number)nbytes) : NULL;
    free(icc);
    return profile;
}

/* As elsewhere, a profile that cannot be used is ignored. */
static void convert_to_srgb(const struct jxl_reading *reader)
{
    const struct work *work = reader->work;
    cmsUInt32Number size = BYTES_SH((cmsUInt32Number)pixel_nbytes(work) / 4);
    cmsUInt32Number rgba = COLORSPACE_SH(PT_RGB) | CHANNELS_SH(3) | EXTRA_SH(1) | size;
    cmsUInt32Number grey = COLORSPACE_SH(PT_GRAY) | CHANNELS_SH(1) | EXTRA_SH(3) | size;
    cmsHPROFILE profile = open_profile(reader);
    cmsHTRANSFORM transform =
        profile ? cmsCreateTransform(profile, reader->info.num_color_channels == 1 ? grey : rgba,
                                     cmsCreate_sRGBProfile(), rgba, INTENT_PERCEPTUAL, 0)
                : NULL;
    for (int y = 0; transform && y < facts_of(work)->height; y++)
        cmsDoTransform(transform, result_at(work, 0, y), result_at(work, 0, y), reader->info.xsize);
}

static bool expect(const struct jxl_reading *reader, JxlDecoderStatus wanted)
{
    JxlDecoderStatus status = JxlDecoderProcessInput(reader->decoder);
    return status == wanted ||
           (status == JXL_DEC_NEED_MORE_INPUT ? truncated(reader->work) : damaged(reader->work, NULL));
}

static bool decode(const struct jxl_reading *reader)
{
    const struct work *work = reader->work;
    JxlPixelFormat format = {4, pixel_nbytes(work) == 4 ? JXL_TYPE_UINT8 : JXL_TYPE_UINT16, JXL_NATIVE_ENDIAN,
                             0};
    if (!expect(reader, JXL_DEC_NEED_IMAGE_OUT_BUFFER))
        return false;
    JxlDecoderSetImageOutBuffer(reader->decoder, &format, work->result, work->job->result_nbytes);
    if (!expect(reader, JXL_DEC_FULL_IMAGE))
        return false;
    if (reader->converts)
        convert_to_srgb(reader);
    return true;
}

/* The child ends with this, so nothing is freed. */
bool read_jxl(const struct work *work)
{
    struct jxl_reading reader = {.work = work, .decoder = JxlDecoderCreate(NULL)};
    JxlDecoderSubscribeEvents(reader.decoder,
                              JXL_DEC_BASIC_INFO | JXL_DEC_COLOR_ENCODING | JXL_DEC_FULL_IMAGE);
    JxlDecoderSetKeepOrientation(reader.decoder, JXL_TRUE);
    if (work->result && work->job->threads > 1)
        JxlDecoderSetParallelRunner(reader.decoder, JxlThreadParallelRunner,
                                    JxlThreadParallelRunnerCreate(NULL, (size_t)work->job->threads));
    JxlDecoderSetInput(reader.decoder, work->input, work->job->input_nbytes);
    if (!expect(&reader, JXL_DEC_BASIC_INFO) || !describe(&reader) ||
        !expect(&reader, JXL_DEC_COLOR_ENCODING))
        return false;
    choose_colours(&reader);
    return !work->result || decode(&reader);
}
