#include "tests/load/features.h"

#include <glob.h>
#include <lcms2.h>

#include "tests/support/image_files.h"
#include "tests/support/suite.h"

#define ONE_OF(seed, array) (array)[random_between(seed, 0, COUNT_OF(array) - 1)]

/* Text */

/* The last few are in no font. */
static const char *const phrases[] = {"Waffle office, jiffy",
                                      "Ελληνικά и русский",
                                      "مرحبا بالعالم",
                                      "שלום עולם",
                                      "नमस्ते दुनिया",
                                      "สวัสดีชาวโลก",
                                      "骨头直角门",
                                      "こんにちは世界",
                                      "안녕하세요",
                                      "ሰላም ᏣᎳᎩ",
                                      "😀👩🏽‍🚀🇸🇪",
                                      "∑∫√∞ ♞",
                                      "a\U000e0100\u0378",
                                      "\u0530\U0003fffd",
                                      "\U000f0000\U0010fffd"};

static void ask_for_text(struct question *question, uint64_t *seed, const struct surroundings *surroundings)
{
    GPtrArray *families = surroundings->families;
    g_string_assign(question->body, "{'canvas': {'width': 320, 'height': 120}, 'layers': [");
    for (int i = 0; i < 3; i++) {
        const char *family = families->pdata[random_between(seed, 0, (int)families->len - 1)];
        const char *first = ONE_OF(seed, phrases), *second = ONE_OF(seed, phrases);
        int size = random_between(seed, 9, 40), weight = 100 * random_between(seed, 1, 9),
            style = random_between(seed, 0, 3);
        g_string_append_printf(
            question->body,
            "%s{'text': ['%s ', {'text': '%s', 'size': '7%%', 'letter_spacing': 1, "
            "'decoration': 'underline', 'color': {'linear': 90, 'stops': ['red', 'blue']}}], "
            "'font': ['%s', 'serif'], 'balance': true, 'size': %d, 'weight': %d, 'italic': %s, "
            "'y': %d, 'width': 300%s}",
            i ? "," : "", first, second, family, size, weight, style == 0 ? "true" : "false", 40 * i,
            style == 1 ? ", 'stroke': {'width': 2, 'color': 'red'}" : "");
    }
    g_string_append(question->body, "]}");
}

static void replace_bytes(GString *file, const char *old, const char *new, size_t nbytes)
{
    for (char *found = file->str;
         (found = memmem(found, (size_t)(file->str + file->len - found), old, nbytes));)
        memcpy(found, new, nbytes);
}

/* One of two fonts of the system, as the family "NAME Sans". The names are in both ASCII and UTF-16. */
static GString *renamed_font(const char name[4], int version)
{
    g_autofree char *command =
        g_strdup_printf("fc-match -f %%{file} 'Noto Sans:%s'", version ? "bold" : "regular");
    g_autofree char *path = NULL, *bytes = NULL;
    size_t nbytes = 0;
    ck_assert(g_spawn_command_line_sync(command, &path, NULL, NULL, NULL) &&
              g_file_get_contents(path, &bytes, &nbytes, NULL));
    GString *font = g_string_new_len(bytes, (gssize)nbytes);
    replace_bytes(font, "Noto", name, 4);
    replace_bytes(font, "\0N\0o\0t\0o", (char[]){0, name[0], 0, name[1], 0, name[2], 0, name[3]}, 8);
    return font;
}

static GString *moved_font(int version)
{
    return renamed_font("Move", version);
}

static GString *copied_font(int version)
{
    return renamed_font("Copy", version);
}

static void ask_in_moved_font(struct question *question, uint64_t *seed, const struct surroundings *unused)
{
    (void)unused;
    g_string_printf(question->body, "{'layers': [{'text': 'Moved', 'font': 'Move Sans', 'size': %d}]}",
                    random_between(seed, 10, 90));
}

static void ask_in_copied_font(struct question *question, uint64_t *seed, const struct surroundings *unused)
{
    (void)unused;
    g_string_printf(question->body, "{'layers': [{'text': 'Copied', 'font': 'Copy Sans', 'size': %d}]}",
                    random_between(seed, 10, 90));
}

/* Colour profiles */

static cmsHPROFILE curve_profile(uint64_t *seed)
{
    static const cmsCIExyYTRIPLE primaries = {{0.68, 0.32, 1}, {0.265, 0.69, 1}, {0.15, 0.06, 1}};
    cmsToneCurve *curve = cmsBuildGamma(NULL, 1.5 + random_unit(seed));
    cmsHPROFILE profile =
        cmsCreateRGBProfile(cmsD50_xyY(), &primaries, (cmsToneCurve *[]){curve, curve, curve});
    cmsFreeToneCurve(curve);
    return profile;
}

static cmsHPROFILE table_profile(uint64_t *seed)
{
    cmsUInt16Number corners[2 * 2 * 2 * 3];
    for (int i = 0; i < COUNT_OF(corners); i++)
        corners[i] = (cmsUInt16Number)random_between(seed, 25000, 40000);
    cmsPipeline *pipeline = cmsPipelineAlloc(NULL, 3, 3);
    cmsPipelineInsertStage(pipeline, cmsAT_END, cmsStageAllocToneCurves(NULL, 3, NULL));
    cmsPipelineInsertStage(pipeline, cmsAT_END, cmsStageAllocCLut16bit(NULL, 2, 3, 3, corners));
    cmsPipelineInsertStage(pipeline, cmsAT_END, cmsStageAllocToneCurves(NULL, 3, NULL));
    cmsHPROFILE profile = curve_profile(seed);
    cmsSetPCS(profile, cmsSigLabData);
    ck_assert(cmsWriteTag(profile, cmsSigAToB0Tag, pipeline));
    cmsPipelineFree(pipeline);
    return profile;
}

static void ask_with_profile(struct question *question, uint64_t *seed, const struct surroundings *unused)
{
    (void)unused;
    cmsHPROFILE profile = random_between(seed, 0, 2) ? curve_profile(seed) : table_profile(seed);
    char bytes[8192];
    cmsUInt32Number nbytes = sizeof bytes;
    ck_assert(cmsSaveProfileToMem(profile, bytes, &nbytes));
    cmsCloseProfile(profile);

    struct picture picture = image_shaded(96, 64, 4);
    g_autoptr(GString) saved = g_string_new_len(bytes, nbytes);
    g_autoptr(GString) file = jpeg_file(&picture, (struct jpeg_recipe){.profile = saved});
    g_autofree char *base64 = g_base64_encode((const guchar *)file->str, file->len);
    image_free(&picture);
    g_string_printf(question->body, "{'layers': [{'image': '%s'}]}", base64);
}

/* Assets, templates and URLs */

static GString *photograph(int version)
{
    struct picture picture = image_shaded(640 + 90 * version, 480, 6 + version);
    GString *file = image_encode(&picture, (struct file_options){FORMAT_PNG, .depth = 8});
    image_free(&picture);
    return file;
}

static void ask_for_asset(struct question *question, uint64_t *seed, const char *name)
{
    static const char *const formats[] = {"png", "jpeg", "webp"};
    int width = random_between(seed, 20, 400);
    g_string_printf(question->target, "/v1/assets/%s?width=%d&format=%s", name, width, ONE_OF(seed, formats));
}

static void ask_for_moved_asset(struct question *question, uint64_t *seed, const struct surroundings *unused)
{
    (void)unused;
    ask_for_asset(question, seed, "moved.png");
}

static void ask_for_copied_asset(struct question *question, uint64_t *seed, const struct surroundings *unused)
{
    (void)unused;
    ask_for_asset(question, seed, "copied.png");
}

static GString *card_template(int version)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text,
                    "{'variables': {'title': null, 'dots': [{'x': 9}, {}, {'x': 99}]},"
                    "'canvas': {'width': 400, 'height': 210}, 'layers': [{'fill': '%s'},"
                    "{'each': 'dots', 'if': 'item.x', 'fill': 'oklch(0.6 0.2 {{item.x}})', 'x': "
                    "'{{item.x}}', 'width': 9},"
                    "{'text': '{{title}}', 'width': 380, 'height': 190, 'size': 60, 'min_size': 12}]}",
                    version ? "gold" : "teal");
    g_strdelimit(text->str, "'", '"');
    return text;
}

static void ask_for_card(struct question *question, uint64_t *seed, const struct surroundings *unused)
{
    (void)unused;
    const char *title = ONE_OF(seed, phrases);
    g_string_assign(question->target, "/v1/templates/card");
    if (random_between(seed, 0, 1))
        g_string_printf(question->body, "{'title': '%s'}", title);
    else
        g_string_append_uri_escaped(g_string_append(question->target, "?title="), title, NULL, false);
}

static void ask_for_urls(struct question *question, uint64_t *seed, const struct surroundings *surroundings)
{
    static const char *const kinds[] = {"kept", "uncached", "down"};
    int number = random_between(seed, 0, 99);
    g_string_printf(question->body,
                    "{'layers': [{'image': {'url': '%s/kept/%d'}, 'width': 120}, {'opacity': 0.5, 'image': "
                    "{'url': '%s/%s/%d', 'fallback': {'asset': 'fixed.png'}}}]}",
                    surroundings->origin, number, surroundings->origin, ONE_OF(seed, kinds), number + 1);
}

static void ask_for_layout(struct question *question, uint64_t *seed, const struct surroundings *unused)
{
    (void)unused;
    static const char *const layouts[] = {"'row', 'wrap': true", "'column'", "'grid', 'columns': 3"};
    g_string_printf(question->body,
                    "{'layers': [{'layout': %s, 'width': 400, 'gap': 6, 'padding': 9, 'background': 'white', "
                    "'layers': [{'qr': '%s'}",
                    ONE_OF(seed, layouts), ONE_OF(seed, phrases));
    for (int count = random_between(seed, 1, 9); count > 0; count--)
        g_string_append_printf(
            question->body, ", {'text': '%s', 'size': 14, 'padding': 4, 'radius': 9, 'border': {'width': 1}}",
            ONE_OF(seed, phrases));
    g_string_append(question->body, "]}]}");
}

/* Few variants, so that equal requests meet, and share a fetch or a render. */
static void ask_for_mounted(struct question *question, uint64_t *seed, const struct surroundings *unused)
{
    (void)unused;
    const char *kind = random_between(seed, 0, 1) ? "kept" : "uncached";
    int number = random_between(seed, 0, 2), width = random_between(seed, 300, 900);
    g_string_printf(question->target, "/v1/assets/origin/%s/%d?w=%d&blur=2", kind, number, width);
}

/* Each file is uploaded at many sizes, and some of them are written as AVIF. */
static void ask_for_confined(struct question *question, uint64_t *seed, const struct surroundings *unused)
{
    (void)unused;
    glob_t paths;
    ck_assert_int_eq(glob("tests/helper/files/quarters/*", 0, NULL, &paths), 0);
    g_autofree char *bytes = NULL;
    size_t nbytes = 0;
    ck_assert(g_file_get_contents(paths.gl_pathv[random_between(seed, 0, (int)paths.gl_pathc - 1)], &bytes,
                                  &nbytes, NULL));
    globfree(&paths);
    g_autofree char *base64 = g_base64_encode((const guchar *)bytes, nbytes);
    int width = random_between(seed, 10, 300);
    g_string_printf(question->body, "{'layers': [{'image': '%s', 'width': %d}], 'output': {'format': '%s'}}",
                    base64, width, random_between(seed, 0, 4) ? "png" : "avif");
}

/* A file, a flipbook and keyframes, each on a clock of its own. */
static void ask_for_animation(struct question *question, uint64_t *seed, const struct surroundings *unused)
{
    (void)unused;
    static const char *const files[] = {"moving.gif", "moving.png", "moving.webp"};
    static const char *const outputs[] = {"'format': 'gif'", "'format': 'apng'",
                                          "'format': 'webp', 'animate': true",
                                          "'format': 'webp', 'lossless': true", "'time': 0.3"};
    g_autofree char *path = g_strconcat("tests/fuzz/seeds/frames/", ONE_OF(seed, files), NULL), *bytes = NULL;
    size_t nbytes = 0;
    ck_assert(g_file_get_contents(path, &bytes, &nbytes, NULL));
    g_autofree char *base64 = g_base64_encode((const guchar *)bytes, nbytes);
    int width = random_between(seed, 40, 240), turn = random_between(seed, 0, 360);
    g_string_printf(
        question->body,
        "{'animation': {'duration': 0.5}, 'images': {'file': '%s'}, 'output': {%s}, 'layers': ["
        "{'image': {'ref': 'file'}, 'width': %d}, "
        "{'image': {'ref': 'file'}, 'frames': {'columns': 2, 'fps': 9}, 'blend': 'additive', 'delay': 0.1}, "
        "{'text': 'Hit!', 'shadow': true, 'keyframes': [{'at': 0, 'x': 0, 'rotate': 0}, "
        "{'at': 0.4, 'x': '50%%', 'rotate': %d}]}]}",
        base64, ONE_OF(seed, outputs), width, turn);
}

static void ask_for_subject(struct question *question, uint64_t *seed, const struct surroundings *unused)
{
    (void)unused;
    static const char *const keys[] = {"position=attention",          "position=attention&trim=40",
                                       "trim=true&enlarge=false",     "position=0.2,0.9&sharpen=2",
                                       "crop.x=20%25&adjust.sepia=1", "slice=40&channel=g"};
    int width = random_between(seed, 20, 400);
    g_string_printf(question->target, "/v1/assets/moved.png?w=%d&h=150&%s", width, ONE_OF(seed, keys));
}

static void ask_for_upload_cut(struct question *question, uint64_t *seed, const struct surroundings *unused)
{
    (void)unused;
    struct picture picture = image_shaded(random_between(seed, 100, 500), 200, 4);
    g_autoptr(GString) file = jpeg_file(&picture, (struct jpeg_recipe){0});
    g_autofree char *base64 = g_base64_encode((const guchar *)file->str, file->len);
    image_free(&picture);
    g_string_printf(
        question->body,
        "{'layers': [{'image': '%s', 'width': 40, 'height': 90, 'position': 'attention', 'trim': %s}]}",
        base64, random_between(seed, 0, 1) ? "30" : "false");
}

static GString *atlas_text(int version)
{
    GString *text = g_string_new(NULL);
    g_string_printf(
        text,
        "{'meta': {'image': 'fixed.png'}, 'frames': {'a': {'frame': {'x': %d, 'y': 9, 'w': 90, 'h': 60}}, "
        "'b': {'frame': {'x': 9, 'y': %d, 'w': 70, 'h': 50}, 'rotated': true}}}",
        200 * version, 100 * version);
    g_strdelimit(text->str, "'", '"');
    return text;
}

static void ask_for_sprites(struct question *question, uint64_t *seed, const struct surroundings *unused)
{
    (void)unused;
    g_string_printf(
        question->body,
        "{'layers': [{'image': {'atlas': 'atlas.json', 'sprite': 'a'}, 'slice': 12, 'width': %d}, "
        "{'image': {'atlas': 'atlas.json', 'sprite': '*b'}, 'palette': {'black': 'red'}}], "
        "'output': {'tonemap': 'urp-aces'}}",
        random_between(seed, 60, 300));
}

static void ask_for_review(struct question *question, uint64_t *seed, const struct surroundings *unused)
{
    (void)unused;
    int tenths = random_between(seed, 1, 5);
    if (random_between(seed, 0, 1))
        g_string_printf(question->target, "/v1/diff?a=fixed.png&b=moved.png&width=%d0", tenths);
    else
        g_string_printf(question->target, "/v1/preview/moved.png?blends=add&over=fixed.png&zoom=0.%d",
                        tenths);
}

const struct feature features[] = {
    {"subjects and looks", 10, 30, .ask = ask_for_subject},
    {"uploads that are surveyed", 5, 20, .ask = ask_for_upload_cut},
    {"sprites", 5, 12, ask_for_sprites, "assets/atlas.json", atlas_text, .replacement = RENAMED_OVER},
    {"previews and differences", 3, 8, .ask = ask_for_review},
    {"animations", 10, 40, .ask = ask_for_animation},
    {"confined formats", 15, 80, ask_for_confined, .confined = true},
    {"layout and QR codes", 15, 60, .ask = ask_for_layout},
    {"text", 30, 200, .ask = ask_for_text},
    {"a font that is renamed over", 5, 12, ask_in_moved_font, "fonts/moved.ttf", moved_font,
     .replacement = RENAMED_OVER},
    {"a font that is overwritten", 5, 12, ask_in_copied_font, "fonts/copied.ttf", copied_font,
     .replacement = OVERWRITTEN},
    {"colour profiles", 10, 40, .ask = ask_with_profile},
    {"an asset that is renamed over", 10, 20, ask_for_moved_asset, "assets/moved.png", photograph,
     .replacement = RENAMED_OVER},
    {"an asset that is overwritten", 5, 20, ask_for_copied_asset, "assets/copied.png", photograph,
     .replacement = OVERWRITTEN},
    {"templates", 15, 24, ask_for_card, "templates/card.json", card_template, .replacement = RENAMED_OVER},
    {"links to a mount", 15, 6, .ask = ask_for_mounted},
    {"URLs", 15, 40, ask_for_urls, "assets/fixed.png", photograph, .replacement = NEVER_REPLACED},
};
const int feature_count = COUNT_OF(features);
