#include <lcms2.h>
#include <math.h>

#include "core/codec/colour.h"
#include "core/codec/colour/tables.h"
#include "core/runtime/buffer.h"
#include "tests/support/drawing.h"
#include "tests/support/image_files.h"
#include "tests/support/suite.h"

enum { SAMPLES = 1001 };

static const cmsCIExyY d65 = {0.3127, 0.3290, 1};
static const cmsCIExyYTRIPLE p3 = {{0.680, 0.320, 1}, {0.265, 0.690, 1}, {0.150, 0.060, 1}};
static const cmsCIExyYTRIPLE adobe = {{0.640, 0.330, 1}, {0.210, 0.710, 1}, {0.150, 0.060, 1}};

/* Closes the profile. */
static GString *saved(cmsHPROFILE profile)
{
    cmsUInt32Number nbytes = 0;
    ck_assert(cmsSaveProfileToMem(profile, NULL, &nbytes));
    GString *file = g_string_set_size(g_string_new(""), nbytes);
    ck_assert(cmsSaveProfileToMem(profile, file->str, &nbytes));
    cmsCloseProfile(profile);
    return file;
}

/* Without primaries it is grey. A gamma of 0 stands for sRGB's curve. */
static GString *curve_profile(const cmsCIExyYTRIPLE *primaries, double gamma)
{
    static const double srgb[] = {2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045};
    cmsToneCurve *curve = gamma > 0 ? cmsBuildGamma(NULL, gamma) : cmsBuildParametricToneCurve(NULL, 4, srgb);
    cmsHPROFILE profile = primaries
                              ? cmsCreateRGBProfile(&d65, primaries, (cmsToneCurve *[]){curve, curve, curve})
                              : cmsCreateGrayProfile(cmsD50_xyY(), curve);
    cmsFreeToneCurve(curve);
    return saved(profile);
}

/* Muted colours, well inside sRGB, that depend differently on each channel. */
static int sample_lab(const cmsUInt16Number in[], cmsUInt16Number out[], void *channels)
{
    double a = in[0] / 65535.0, b = in[1] / 65535.0, c = in[2] / 65535.0;
    double d = *(int *)channels == 4 ? in[3] / 65535.0 : 0;
    cmsFloat2LabEncoded(out, &(cmsCIELab){80 - 10 * a - 15 * b * c - 25 * d, 18 * (b - a), 20 * c - 9 * d});
    return true;
}

static GString *table_profile(int channels)
{
    cmsHPROFILE profile = cmsCreateProfilePlaceholder(NULL);
    cmsSetProfileVersion(profile, 4.3);
    cmsSetDeviceClass(profile, cmsSigInputClass);
    cmsSetColorSpace(profile, channels == 4 ? cmsSigCmykData : cmsSigRgbData);
    cmsSetPCS(profile, cmsSigLabData);
    cmsPipeline *pipeline = cmsPipelineAlloc(NULL, channels, 3);
    cmsStage *table = cmsStageAllocCLut16bit(NULL, channels == 4 ? 17 : 9, channels, 3, NULL);
    cmsStageSampleCLut16bit(table, sample_lab, &channels, 0);
    cmsPipelineInsertStage(pipeline, cmsAT_END, cmsStageAllocToneCurves(NULL, channels, NULL));
    cmsPipelineInsertStage(pipeline, cmsAT_END, table);
    cmsPipelineInsertStage(pipeline, cmsAT_END, cmsStageAllocToneCurves(NULL, 3, NULL));
    ck_assert(cmsWriteTag(profile, cmsSigAToB0Tag, pipeline));
    cmsPipelineFree(pipeline);
    return saved(profile);
}

static struct colour_tables *tables_of(const GString *profile, enum colour_model model,
                                       enum pixel_format format)
{
    struct colour_source source = {
        {.icc = (uint8_t *)profile->str, .icc_nbytes = profile->len}, model, format};
    return colour_tables_build(&source);
}

static double sample_of(const struct picture *row, int index)
{
    return row->format == PIXELS_RGBA16 ? ((uint16_t *)row->pixels)[index] / 65535.0
                                        : row->pixels[index] / 255.0;
}

/* It starts with black and white. */
static struct picture random_row(enum pixel_format format, enum colour_model model)
{
    struct picture row = image_blank(format, SAMPLES, 1);
    size_t sample_nbytes = format == PIXELS_RGBA16 ? 2 : 1;
    uint64_t seed = 1;
    for (int i = 0; i < 4 * SAMPLES; i++) {
        uint8_t *sample = row.pixels + i * sample_nbytes;
        uint32_t bits = i < 4 ? 0 : i < 8 ? UINT32_MAX : random_bits(&seed);
        bool repeats = model == MODEL_GREY && (i % 4 == 1 || i % 4 == 2);
        memcpy(sample, repeats ? sample - sample_nbytes : (uint8_t *)&bits, sample_nbytes);
    }
    return row;
}

/* The largest difference, from 0 to 1, between our conversion and Little CMS's own in floating point. */
static double error_of(const struct colour_tables *tables, const GString *file, enum colour_model model)
{
    static const cmsUInt32Number layouts[] = {
        [MODEL_RGB] = TYPE_RGB_DBL, [MODEL_GREY] = TYPE_GRAY_DBL, [MODEL_CMYK] = TYPE_CMYK_DBL};
    cmsHPROFILE profile = cmsOpenProfileFromMem(file->str, file->len), srgb = cmsCreate_sRGBProfile();
    cmsHTRANSFORM reference =
        cmsCreateTransform(profile, layouts[model], srgb, TYPE_RGB_DBL, INTENT_PERCEPTUAL, 0);
    struct picture from = random_row(tables->format, model), to = image_blank(tables->format, SAMPLES, 1);
    ISA_CHOSEN(colour_kernels)->convert[tables->conversion](tables, from.pixels, to.pixels, SAMPLES);
    double worst = 0;
    for (int x = 0; x < SAMPLES; x++) {
        double in[4], want[4] = {[3] = model == MODEL_CMYK ? 1 : sample_of(&from, 4 * x + 3)};
        for (int i = 0; i < 4; i++)
            in[i] = sample_of(&from, 4 * x + i) * (model == MODEL_CMYK ? 100 : 1);
        cmsDoTransform(reference, in, want, 1);
        for (int i = 0; i < 4; i++)
            worst = fmax(worst, fabs(sample_of(&to, 4 * x + i) - CLAMP(want[i], 0, 1)));
    }
    image_free(&from);
    image_free(&to);
    cmsDeleteTransform(reference);
    cmsCloseProfile(profile);
    cmsCloseProfile(srgb);
    return worst;
}

static const struct {
    enum colour_model model;
    int table_channels;
    const cmsCIExyYTRIPLE *primaries;
    double gamma;
    double tolerance; /* Beyond rounding. */
} profiles[] = {
    {MODEL_RGB, 0, &p3, 0, 2e-4},     {MODEL_RGB, 0, &adobe, 2.2, 2e-4}, {MODEL_RGB, 0, &p3, 1, 2e-4},
    {MODEL_GREY, 0, NULL, 1.8, 2e-4}, {MODEL_RGB, 3, NULL, 0, 2e-3},     {MODEL_CMYK, 4, NULL, 0, 2e-3},
};

START_TEST(every_kind_of_profile_converts_as_little_cms_does)
{
    GString *profile = profiles[_i].table_channels
                           ? table_profile(profiles[_i].table_channels)
                           : curve_profile(profiles[_i].primaries, profiles[_i].gamma);
    for (enum pixel_format format = PIXELS_RGBA8; format <= PIXELS_RGBA16; format++) {
        struct colour_tables *tables = tables_of(profile, profiles[_i].model, format);
        ck_assert_int_ne(tables->conversion, CONVERT_NOTHING);
        for (enum isa isa = 0; isa < ISA_COUNT && isa_supported(isa); isa++) {
            isa_choose(isa);
            ck_assert_double_le(error_of(tables, profile, profiles[_i].model),
                                profiles[_i].tolerance + (format == PIXELS_RGBA8 ? 0.5 / 255 : 0));
        }
        buffer_release(tables);
    }
    file_free(profile);
}
END_TEST

static struct colour_tables *cicp_tables(int primaries, int transfer, bool full_range, const GString *profile)
{
    struct colour_source source = {
        {(uint8_t *)profile->str, profile->len, true, {primaries, transfer, 0, full_range}, false, 0},
        MODEL_RGB,
        PIXELS_RGBA8};
    return colour_tables_build(&source);
}

START_TEST(cicp_outranks_a_profile_unless_it_is_unknown)
{
    GString *display_p3 = curve_profile(&p3, 0), *adobe_rgb = curve_profile(&adobe, 2.2);
    struct colour_tables *known = cicp_tables(12, 13, true, adobe_rgb),
                         *unknown = cicp_tables(2, 2, true, adobe_rgb);
    struct colour_tables *srgb = cicp_tables(1, 13, true, adobe_rgb);
    ck_assert_double_le(error_of(known, display_p3, MODEL_RGB), 0.6 / 255);
    ck_assert_double_le(error_of(unknown, adobe_rgb, MODEL_RGB), 0.6 / 255);
    ck_assert_int_eq(srgb->conversion, CONVERT_NOTHING);
    buffer_release(known);
    buffer_release(unknown);
    buffer_release(srgb);
    file_free(display_p3);
    file_free(adobe_rgb);
}
END_TEST

START_TEST(cicp_puts_reference_white_at_white)
{
    static const struct {
        int transfer, full_range, black, white;
    } signals[] = {{16, true, 0, 148}, {18, true, 0, 191}, {13, false, 16, 235}};
    struct colour_tables *tables =
        cicp_tables(9, signals[_i].transfer, signals[_i].full_range, &(GString){0});
    ck_assert_float_eq_tol(tables->curves[1][signals[_i].black], 0, 1e-6);
    ck_assert_float_eq_tol(tables->curves[1][signals[_i].white], 1, 0.01);
    buffer_release(tables);
}
END_TEST

/* The first pixel of a flat JPEG, after conversion; or 0 if it needs none. Frees the profile. */
static uint32_t converted_pixel(uint32_t stored, J_COLOR_SPACE space, GString *profile)
{
    struct picture picture = image_blank(PIXELS_RGBA8, 1, 1);
    memcpy(picture.pixels, &(uint32_t){GUINT32_TO_BE(stored)}, 4);
    GString *file =
        jpeg_file(&picture, (struct jpeg_recipe){.space = space, .quality = 100, .profile = profile});
    struct image_header header = image_header_of(file);
    struct picture decoded = image_decode(file);
    struct colour_transform *transform;
    ck_assert(colour_transform_acquire(&header, PIXELS_RGBA8, &transform, &(struct error){0}));
    struct colour_plan plan;
    ck_assert(colour_plan(&header, PIXELS_RGBA8, &plan, &(struct error){0}));
    ck_assert(plan.needed || !transform);
    if (transform)
        colour_transform_row(transform, decoded.pixels, decoded.pixels, 1);
    uint32_t pixel = transform ? GUINT32_FROM_BE(*(uint32_t *)decoded.pixels) : 0;
    colour_transform_release(transform);
    image_free(&decoded);
    image_free(&picture);
    file_free(file);
    if (profile)
        file_free(profile);
    return pixel;
}

START_TEST(a_scene_of_many_profiles_holds_few_at_once)
{
    enum { COUNT = 80, CREATOR_OFFSET = 80 };
    GString *profile = table_profile(3), *layers = g_string_new("");
    struct picture dot = image_shaded(1, 1, 0);
    for (int i = 0; i < COUNT; i++) {
        profile->str[CREATOR_OFFSET] = (char)i;
        GString *file = jpeg_file(&dot, (struct jpeg_recipe){.profile = profile});
        g_autofree char *base64 = g_base64_encode((uint8_t *)file->str, file->len);
        g_string_append_printf(layers, "%s{'image':'%s'}", i ? "," : "", base64);
        file_free(file);
    }
    DRAW_LAYERS(1, 1, "%s", layers->str);
    struct buffer_usage usage = buffers_usage();
    ck_assert_uint_lt(usage.in_use_nbytes + usage.idle_nbytes,
                      COUNT * colour_tables_nbytes(CONVERT_RGB_BY_GRID) * 2 / 3);
    image_free(&dot);
    file_free(profile);
    file_free(layers);
}
END_TEST

START_TEST(srgb_and_unusable_profiles_need_no_transform)
{
    GString *cut = curve_profile(&p3, 0);
    void *useless[] = {NULL,
                       saved(cmsCreate_sRGBProfile()),
                       g_string_new("no profile"),
                       g_string_truncate(cut, cut->len / 2),
                       curve_profile(NULL, 1),
                       table_profile(4)};
    for (int i = 0; i < COUNT_OF(useless); i++)
        ck_assert_uint_eq(converted_pixel(0x808080ff, JCS_RGB, useless[i]), 0);
}
END_TEST

START_TEST(each_file_gets_its_own_profile_from_the_cache)
{
    for (int round = 0; round < 2; round++) {
        ck_assert_uint_eq(converted_pixel(0x808080ff, JCS_RGB, curve_profile(&p3, 1)), 0xbcbcbcff);
        ck_assert_uint_eq(converted_pixel(0x808080ff, JCS_RGB, curve_profile(&p3, 3)), 0x646464ff);
        ck_assert_uint_eq(converted_pixel(0x808080ff, JCS_GRAYSCALE, curve_profile(NULL, 1)), 0xbcbcbcff);
    }
}
END_TEST

START_TEST(cmyk_is_converted_with_or_without_a_profile)
{
    ck_assert_uint_eq(converted_pixel(0x00ffc880, JCS_CMYK, NULL), 0x008064ff);
    ck_assert_uint_eq(converted_pixel(0x00ffc880, JCS_CMYK, curve_profile(&p3, 0)), 0x008064ff);
    /* No ink at all, under a profile that takes several markers, is the grey of lightness 80. */
    ck_assert_uint_eq(converted_pixel(0xffffffff, JCS_YCCK, table_profile(4)), 0xc6c6c6ff);
}
END_TEST

static void expect_cicp(int primaries, int transfer, const uint8_t stored[3], const double want[3])
{
    struct colour_tables *tables = cicp_tables(primaries, transfer, true, &(GString){0});
    struct picture row = image_blank(PIXELS_RGBA8, 1, 1);
    for (enum isa isa = 0; isa < ISA_COUNT && isa_supported(isa); isa++) {
        isa_choose(isa);
        memcpy(row.pixels, stored, 3);
        ISA_CHOSEN(colour_kernels)->convert[tables->conversion](tables, row.pixels, row.pixels, 1);
        for (int i = 0; i < 3; i++)
            ck_assert_double_eq_tol(row.pixels[i], want[i], 0.7);
    }
    image_free(&row);
    buffer_release(tables);
}

START_TEST(video_is_shown_with_gamma_2_4)
{
    expect_cicp(1, (int[]){1, 6, 14, 15}[_i], (uint8_t[]){16, 64, 128}, (double[]){4.3, 53.5, 121.0});
}
END_TEST

START_TEST(hlg_has_its_system_gamma_on_luminance)
{
    /* Up to half its range, HLG's scene light is a third of the signal's square; white is 0.26496. */
    static const uint8_t stored[3] = {40, 60, 127};
    double scene[3], want[3];
    for (int i = 0; i < 3; i++)
        scene[i] = pow(stored[i] / 255.0, 2) / 3 / 0.26496;
    double gain = pow(0.2126 * scene[0] + 0.7152 * scene[1] + 0.0722 * scene[2], 0.2);
    for (int i = 0; i < 3; i++)
        want[i] = 255 * (1.055 * pow(scene[i] * gain, 1 / 2.4) - 0.055);
    expect_cicp(1, 18, stored, want);
}
END_TEST

/* Frees the profile. */
static struct colour_plan plan_with(GString *profile)
{
    struct picture dot = image_shaded(1, 1, 0);
    GString *file = jpeg_file(&dot, (struct jpeg_recipe){.profile = profile});
    struct image_header header = image_header_of(file);
    struct colour_plan plan;
    size_t before = buffers_usage().in_use_nbytes;
    ck_assert(colour_plan(&header, PIXELS_RGBA8, &plan, &(struct error){0}));
    ck_assert_msg(buffers_usage().in_use_nbytes == before, "planning built tables");
    image_free(&dot);
    file_free(file);
    file_free(profile);
    return plan;
}

START_TEST(planning_charges_for_tables_and_builds_none)
{
    struct colour_plan matrix = plan_with(curve_profile(&adobe, 1.7)), grid = plan_with(table_profile(3));
    ck_assert(matrix.needed && grid.needed);
    ck_assert_double_gt(matrix.build_seconds, 0);
    ck_assert_double_gt(grid.build_seconds, 10 * matrix.build_seconds);
    ck_assert_uint_gt(grid.nbytes, 2 * colour_tables_nbytes(CONVERT_RGB_BY_GRID));
}
END_TEST

START_TEST(an_srgb_profile_changes_nothing_before_or_after_it_is_known)
{
    struct picture picture = image_shaded(9, 9, 50);
    GString *profile = saved(cmsCreate_sRGBProfile());
    GString *file = jpeg_file(&picture, (struct jpeg_recipe){.profile = profile});
    struct picture want = image_decode(file);
    g_autofree char *base64 = g_base64_encode((uint8_t *)file->str, file->len);
    for (int round = 0; round < 2; round++) {
        struct bitmap got = DRAW_LAYERS(9, 9, "{'image':'%s'}", base64);
        for (int y = 0; y < 9; y++)
            ck_assert_mem_eq(bitmap_at(got, 0, y), picture_row(&want, y), 9UL * 4);
    }
    ck_assert(!plan_with(profile).needed);
    image_free(&want);
    image_free(&picture);
    file_free(file);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_kind_of_profile_converts_as_little_cms_does, 0, COUNT_OF(profiles));
    tcase_add_test(tests, cicp_outranks_a_profile_unless_it_is_unknown);
    tcase_add_loop_test(tests, cicp_puts_reference_white_at_white, 0, 3);
    tcase_add_test(tests, a_scene_of_many_profiles_holds_few_at_once);
    tcase_add_test(tests, srgb_and_unusable_profiles_need_no_transform);
    tcase_add_test(tests, each_file_gets_its_own_profile_from_the_cache);
    tcase_add_test(tests, cmyk_is_converted_with_or_without_a_profile);
    tcase_add_loop_test(tests, video_is_shown_with_gamma_2_4, 0, 4);
    tcase_add_test(tests, hlg_has_its_system_gamma_on_luminance);
    tcase_add_test(tests, planning_charges_for_tables_and_builds_none);
    tcase_add_test(tests, an_srgb_profile_changes_nothing_before_or_after_it_is_known);
}
