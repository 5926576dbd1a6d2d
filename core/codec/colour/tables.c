#include "core/codec/colour/tables.h"

#include <lcms2_plugin.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/codec/colour/cicp.h"
#include "core/runtime/buffer.h"

/* The inverse of sRGB's colorants, from XYZ under D50. */
static const double xyz_to_srgb[3][3] = {
    {3.1341864, -1.6172090, -0.4906941},
    {-0.9787485, 1.9161301, 0.0334334},
    {0.0719639, -0.2289939, 1.4057537},
};

/* A profile of a few bytes can claim a table of half a gigabyte. */
static void *allocate_bounded(cmsContext context, cmsUInt32Number nbytes)
{
    (void)context;
    return nbytes <= 4 * MAX_ICC_NBYTES ? malloc(nbytes) : NULL;
}

static void *reallocate_bounded(cmsContext context, void *block, cmsUInt32Number nbytes)
{
    (void)context;
    return nbytes <= 4 * MAX_ICC_NBYTES ? realloc(block, nbytes) : NULL;
}

static void release(cmsContext context, void *block)
{
    (void)context;
    free(block);
}

static cmsContext create_context(void)
{
    cmsPluginMemHandler memory = {
        .base = {.Magic = cmsPluginMagicNumber, .ExpectedVersion = 2000, .Type = cmsPluginMemHandlerSig},
        .MallocPtr = allocate_bounded,
        .FreePtr = release,
        .ReallocPtr = reallocate_bounded,
    };
    return cmsCreateContext(&memory, NULL);
}

static int curve_steps(const struct colour_tables *tables)
{
    return tables->format == PIXELS_RGBA16 ? CURVE_STEPS_16 : 255;
}

static bool read_matrix(cmsHPROFILE profile, struct colour_tables *tables)
{
    static const cmsTagSignature tags[] = {cmsSigRedColorantTag, cmsSigGreenColorantTag,
                                           cmsSigBlueColorantTag};
    for (int column = 0; column < 3; column++) {
        const cmsCIEXYZ *colorant = cmsReadTag(profile, tags[column]);
        if (!colorant)
            return false;
        for (int row = 0; row < 3; row++) {
            const double *to_srgb = xyz_to_srgb[row];
            tables->matrix[row][column] =
                (float)(to_srgb[0] * colorant->X + to_srgb[1] * colorant->Y + to_srgb[2] * colorant->Z);
        }
    }
    return true;
}

static bool read_curves(cmsHPROFILE profile, struct colour_tables *tables)
{
    static const cmsTagSignature tags[] = {cmsSigRedTRCTag, cmsSigGreenTRCTag, cmsSigBlueTRCTag};
    int steps = curve_steps(tables);
    for (int channel = 0; channel < 3; channel++) {
        const cmsToneCurve *curve = cmsReadTag(profile, tags[channel]);
        if (!curve)
            return false;
        for (int i = 0; i <= steps; i++)
            tables->curves[channel][i] = cmsEvalToneCurveFloat(curve, (float)i / (float)steps);
    }
    return true;
}

static void set_all_curves(struct colour_tables *tables, int step, double light)
{
    tables->curves[0][step] = tables->curves[1][step] = tables->curves[2][step] = (float)light;
}

static bool from_cicp(cmsContext context, const uint8_t codes[4], struct colour_tables *tables)
{
    struct cicp_space space;
    if (!cicp_look_up(codes, &space))
        return false;
    for (int i = 0, steps = curve_steps(tables); i <= steps; i++)
        set_all_curves(tables, i, cicp_light(&space, (double)i / steps));
    cmsHPROFILE profile = cmsCreateRGBProfileTHR(context, &space.white, &space.primaries, NULL);
    bool ok = profile && read_matrix(profile, tables);
    tables->scene_referred = ok && space.scene_referred;
    if (profile)
        cmsCloseProfile(profile);
    return ok;
}

static cmsHTRANSFORM transform_to_srgb(cmsHPROFILE profile, cmsUInt32Number layout)
{
    /* These chains of any length could keep a thread for minutes. Every profile must also work without. */
    static const cmsTagSignature chains[] = {cmsSigDToB0Tag, cmsSigDToB1Tag, cmsSigDToB2Tag, cmsSigDToB3Tag};
    for (int i = 0; i < COUNT_OF(chains); i++)
        cmsWriteTag(profile, chains[i], NULL);

    cmsContext context = cmsGetProfileContextID(profile);
    cmsHPROFILE srgb = cmsCreate_sRGBProfileTHR(context);
    if (!srgb)
        return NULL;
    cmsHTRANSFORM transform = cmsCreateTransformTHR(context, profile, layout, srgb, TYPE_RGB_16,
                                                    INTENT_PERCEPTUAL, cmsFLAGS_NOOPTIMIZE);
    cmsCloseProfile(srgb);
    return transform;
}

static bool from_grey_profile(cmsHPROFILE profile, struct colour_tables *tables)
{
    cmsHTRANSFORM transform = transform_to_srgb(profile, TYPE_GRAY_16);
    if (!transform)
        return false;
    for (int i = 0, steps = curve_steps(tables); i <= steps; i++) {
        uint16_t grey = (uint16_t)lround(65535.0 * i / steps), rgb[3];
        cmsDoTransform(transform, &grey, rgb, 1);
        set_all_curves(tables, i, srgb_to_light(rgb[1] / 65535.0));
    }
    cmsDeleteTransform(transform);
    memcpy(tables->matrix, (float[3][3]){{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, sizeof tables->matrix);
    return true;
}

static enum conversion grid_for(const struct colour_source *source)
{
    return source->model == MODEL_CMYK ? CONVERT_CMYK_BY_GRID : CONVERT_RGB_BY_GRID;
}

static const int node_counts[CONVERSION_COUNT] = {
    [CONVERT_RGB_BY_GRID] = RGB_GRID_POINTS * RGB_GRID_POINTS * RGB_GRID_POINTS,
    [CONVERT_CMYK_BY_GRID] = CMYK_GRID_POINTS * CMYK_GRID_POINTS * CMYK_GRID_POINTS * CMYK_GRID_POINTS,
};

static uint32_t pack_node(const uint16_t rgb[3])
{
    return (rgb[0] * NODE_RED_GREEN_MAX + 32767U) / 65535 |
           (rgb[1] * NODE_RED_GREEN_MAX + 32767U) / 65535 << 11 |
           (rgb[2] * NODE_BLUE_MAX + 32767U) / 65535 << 22;
}

/* With no transform, each ink and black simply take their shares of the light. */
static void fill_grid(cmsHTRANSFORM transform, const struct colour_source *source,
                      struct colour_tables *tables)
{
    tables->conversion = grid_for(source);
    int points = source->model == MODEL_CMYK ? CMYK_GRID_POINTS : RGB_GRID_POINTS;
    for (int node = 0; node < node_counts[tables->conversion]; node++) {
        uint16_t samples[4], rgb[3];
        for (int channel = 0, rest = node; channel < 4; channel++, rest /= points) {
            int point = source->description.inverted_inks ? points - 1 - rest % points : rest % points;
            samples[channel] = (uint16_t)((point * 65535 + points / 2) / (points - 1));
        }
        for (int channel = 0; channel < 3; channel++)
            rgb[channel] = (uint16_t)((65535U - samples[channel]) * (65535U - samples[3]) / 65535);
        if (transform)
            cmsDoTransform(transform, samples, rgb, 1);
        tables->nodes[node] = pack_node(rgb);
    }
}

static void from_table_profile(cmsHPROFILE profile, const struct colour_source *source,
                               struct colour_tables *tables)
{
    cmsHTRANSFORM transform =
        transform_to_srgb(profile, source->model == MODEL_CMYK ? TYPE_CMYK_16 : TYPE_RGB_16);
    if (transform) {
        fill_grid(transform, source, tables);
        cmsDeleteTransform(transform);
    }
}

/* The many published sRGB profiles differ by their rounding, which is worth less than half an 8-bit code. */
static bool is_srgb(const struct colour_tables *tables)
{
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++) {
            if (fabsf(tables->matrix[row][column] - (row == column)) > 0.002f)
                return false;
        }
        for (int i = 0, steps = curve_steps(tables); i <= steps; i++) {
            double signal = (double)i / steps, light = tables->curves[row][i];
            if (light < srgb_to_light(signal - 0.5 / 255) || light > srgb_to_light(signal + 0.5 / 255))
                return false;
        }
    }
    return true;
}

/* Whatever its gamut, a sound profile has a white that is bright and a black that is darker. */
static bool is_sound(const struct colour_tables *tables)
{
    int steps = curve_steps(tables);
    for (int row = 0; row < 3; row++) {
        const float *curve = tables->curves[row], *weights = tables->matrix[row];
        for (int i = 0; i <= steps; i++) {
            if (!isfinite(curve[i]))
                return false;
        }
        if (curve[steps] <= curve[0] || weights[0] + weights[1] + weights[2] < 0.25f)
            return false;
    }
    return true;
}

static void settle_matrix(struct colour_tables *tables)
{
    for (int channel = 0, steps = curve_steps(tables); channel < 3; channel++)
        tables->curves[channel][steps + 1] = tables->curves[channel][steps];
    if (is_sound(tables) && !is_srgb(tables))
        tables->conversion = CONVERT_BY_MATRIX;
}

static void from_profile(cmsHPROFILE profile, const struct colour_source *source,
                         struct colour_tables *tables)
{
    cmsColorSpaceSignature space = cmsGetColorSpace(profile);
    cmsProfileClassSignature class = cmsGetDeviceClass(profile);
    if (class == cmsSigLinkClass || class == cmsSigAbstractClass || class == cmsSigNamedColorClass)
        return;
    if (space == cmsSigGrayData) {
        if (source->model == MODEL_GREY && from_grey_profile(profile, tables))
            settle_matrix(tables);
    } else if (space == (source->model == MODEL_CMYK ? cmsSigCmykData : cmsSigRgbData)) {
        if (cmsIsCLUT(profile, INTENT_PERCEPTUAL, LCMS_USED_AS_INPUT))
            from_table_profile(profile, source, tables);
        else if (space == cmsSigRgbData && read_matrix(profile, tables) && read_curves(profile, tables))
            settle_matrix(tables);
    }
}

static void fill_tables(cmsContext context, const struct colour_source *source, struct colour_tables *tables)
{
    const struct colour_description *description = &source->description;
    if (description->has_cicp && from_cicp(context, description->cicp, tables)) {
        settle_matrix(tables);
    } else if (description->icc) {
        cmsHPROFILE profile =
            cmsOpenProfileFromMemTHR(context, description->icc, (cmsUInt32Number)description->icc_nbytes);
        if (profile) {
            from_profile(profile, source, tables);
            cmsCloseProfile(profile);
        }
    }
    if (source->model == MODEL_CMYK && tables->conversion == CONVERT_NOTHING)
        fill_grid(NULL, source, tables);
}

size_t colour_tables_nbytes(enum conversion conversion)
{
    return sizeof(struct colour_tables) + node_counts[conversion] * sizeof(uint32_t);
}

size_t colour_tables_build_nbytes(const struct colour_source *source, enum conversion conversion)
{
    return buffer_footprint(colour_tables_nbytes(grid_for(source))) +
           buffer_footprint(colour_tables_nbytes(conversion));
}

struct colour_tables *colour_tables_build(const struct colour_source *source)
{
    /* Most profiles turn out to need no grid, and are kept without the room for one. */
    struct colour_tables *draft = buffer_acquire(colour_tables_nbytes(grid_for(source))), *tables = NULL;
    cmsContext context = draft ? create_context() : NULL;
    if (context) {
        *draft = (struct colour_tables){.conversion = CONVERT_NOTHING, .format = source->format};
        fill_tables(context, source, draft);
        cmsDeleteContext(context);
        tables = buffer_acquire(colour_tables_nbytes(draft->conversion));
    }
    if (tables)
        memcpy(tables, draft, colour_tables_nbytes(draft->conversion));
    buffer_release(draft);
    return tables;
}
