/*
 * From a scene to an image file. The input is not JSON but a run of choices, which walk the parser's own
 * tables, so that every key is reached and most scenes are valid. Each is rendered alone and then with
 * helpers and a cache, and the files must be the same. FUZZ_SHOW=1 prints the scenes.
 */
#include <glib.h>
#include <png.h>
#include <sanitizer/lsan_interface.h>
#include <zlib.h>

#include "core/render.h"
#include "core/simd/isa.h"
#include "server/scene/blend.h"
#include "server/scene/colour.h"
#include "server/scene/fill.h"
#include "server/scene/images.h"
#include "server/scene/layer.h"
#include "server/scene/lengths.h"
#include "server/scene/parse.h"
#include "server/scene/scene.h"
#include "server/scene/sizing.h"
#include "server/scene/timing.h"
#include "server/scene/topic.h"
#include "tests/fuzz/require.h"

static const struct scene_limits scene_limits = {
    .max_scene = 1 << 16, .max_text = 1000, .max_layers = 40, .max_depth = 3, .max_blur = 40};
static const struct render_limits render_limits = {.max_side = 700,
                                                   .max_pixels = 80000,
                                                   .max_total_pixels = 600000,
                                                   .max_work_seconds = 0.02,
                                                   .max_frames = 12,
                                                   .max_animation_nbytes = 1 << 20};
static struct renderer alone, helped;
static GPtrArray *payloads;

/* Fontconfig links its configuration by offsets, which the leak checker cannot follow. */
const char *__lsan_default_suppressions(void) // NOLINT(bugprone-reserved-identifier)
{
    return "leak:libfontconfig";
}

static const uint8_t *choices, *choices_end;
static unsigned choices_in_object;

/* 0 once the input has run out, which ends every list. A run of equal bytes still gives varied choices. */
static int choose(int count)
{
    unsigned salt = choices_in_object++ * 37 % 256 + 1;
    return choices < choices_end ? (int)(*choices++ * salt % 257) % count : 0;
}
#define ONE_OF(array) ((array)[choose(COUNT_OF(array))])

/* Mostly small; sometimes fractional, or at the very end of its range. */
static double make_number(double min, double max)
{
    static const double edges[] = {1e-9, 0.001, 0.499, 0.5, 45,   89.999, 90, 100,
                                   180,  270,   360,   699, 4000, 65536,  1e6};
    int style = choose(8);
    double number = max <= 1     ? choose(17) / 16.0
                    : style < 4  ? choose(64) ^ 32
                    : style < 6  ? choose(256) / 8.0
                    : style == 6 ? choose(256)
                                 : ONE_OF(edges);
    number *= min < 0 && choose(3) == 1 ? -1 : 1;
    return CLAMP(number, min, max);
}

static json_t *make_length(double min, double max)
{
    double number = make_number(min, max);
    return choose(4) == 1 ? json_sprintf("%g%%", number) : json_real(number);
}

static json_t *make_lengths(const struct key *key)
{
    json_t *list = json_array();
    for (int count = 1 + choose((int)(key->size / sizeof(struct length))); count > 0; count--)
        json_array_append_new(list, key->type == &margins_type && choose(4) == 1
                                        ? json_string("auto")
                                        : make_length(key->min, key->max));
    return list;
}

static json_t *make_colour(void)
{
    double channels[4];
    for (int i = 0; i < 4; i++)
        channels[i] = 1 - choose(5) / 4.0;
    return json_pack("[ffff]", channels[0], channels[1], channels[2], channels[3]);
}

static json_t *make_name(const struct name *names)
{
    int count = 1;
    while (names[count].text)
        count++;
    /* AVIF is written by the helper, a program that is not built with the fuzzer. */
    const char *name = names[choose(count)].text;
    return json_string(strcmp(name, "avif") == 0 ? "png" : name);
}

static json_t *make_object(const struct object *object, int depth);

static json_t *make_list(const struct object *object, int least, int depth)
{
    json_t *list = json_array();
    for (int count = least + (depth <= scene_limits.max_depth ? choose(4) : 0); count > 0; count--)
        json_array_append_new(list, make_object(object, depth));
    return list;
}

/* Around a square, or few would be convex. */
static json_t *make_corners(void)
{
    json_t *corners = json_array();
    for (int i = 0, side = choose(80); i < 4; i++) {
        double x = make_number(-1e5, 1e5) + (i == 1 || i == 2 ? side : 0),
               y = make_number(-1e5, 1e5) + (i >= 2 ? side : 0);
        json_array_append_new(corners, json_pack("[ff]", x, y));
    }
    return corners;
}

/* For the keys whose types are private to the parser; NULL for the rest. */
static json_t *make_special(const char *key)
{
    static const char *const texts[] = {
        "Ag", "", " ", "Words that wrap onto\nseveral lines", "שלום abc", "😀!", "a\u0301\u0301\u0301\t\n\n"};
    static const char *const languages[] = {"ja", "zh-Hant", "sr"};
    static const char *const easings[] = {"ease", "step-start", "steps(3)", "cubic-bezier(0.3, -9, 0.6, 9)"};
    if (strcmp(key, "keyframes") == 0)
        return make_list(&keyframe_object, 1, 0);
    if (strcmp(key, "easing") == 0)
        return json_string(ONE_OF(easings));
    if (strcmp(key, "size") == 0)
        return choose(4) ? json_real(make_number(1, MAX_FONT_SIZE)) : json_string("9%");
    if (strcmp(key, "trim") == 0)
        return json_integer(choose(256));
    if (strcmp(key, "palette") == 0)
        return json_pack("{s:o,s:o}", "white", make_colour(), "black", make_colour());
    if (strcmp(key, "lang") == 0)
        return json_string(ONE_OF(languages));
    return strcmp(key, "text") == 0 || strcmp(key, "qr") == 0 ? json_string(ONE_OF(texts))
           : strcmp(key, "clip") == 0                         ? json_boolean(choose(2))
           : strcmp(key, "font") == 0                         ? json_string("Nothing, Noto Serif")
           : strcmp(key, "corners") == 0                      ? make_corners()
           : strcmp(key, "stops") == 0                        ? make_list(&stop_object, 2, 0)
           : strcmp(key, "depth") == 0                        ? json_integer(16)
                                                              : NULL;
}

/* NULL leaves the key out. */
static json_t *make_value(const struct key *key, int depth)
{
    const struct type *type = key->type;
    if (type == &layers_type)
        return make_list(&layer_object, depth == 0, depth + 1);
    if (key->only == TEXTS && key->makes && choose(2) == 1)
        return make_list(&run_object, 0, 0);
    if (type == &image_type)
        return json_string(payloads->pdata[choose((int)payloads->len)]);
    if (type == &colour_type || (type == &fill_type && choose(2) == 0))
        return make_colour();
    if (type == &position_type && choose(2) == 1)
        return choose(2) ? json_string("attention") : json_pack("[ff]", make_number(0, 1), make_number(0, 1));
    if (key->names && (!key->object || choose(4) != 1))
        return make_name(key->names);
    if (key->object)
        return make_object(key->object, depth);
    if (key->max == MAX_SECONDS)
        return json_real(MAX(choose(9) / 16.0, key->min));
    if (type == &boolean_type || type == &choice_type)
        return json_boolean(choose(3) != 1);
    if (type == &length_type)
        return make_length(key->min, key->max);
    if (type == &sides_type || type == &margins_type || type == &pair_type)
        return make_lengths(key);
    if (type == &integer_type)
        return json_integer((json_int_t)make_number(key->min, key->max));
    if (type == &number_type || type == &sigma_type)
        return json_real(make_number(key->min, type == &sigma_type ? scene_limits.max_blur : key->max));
    return make_special(key->name);
}

static json_t *make_object(const struct object *object, int depth)
{
    json_t *made = json_object();
    choices_in_object = 0;
    int kind = object->choice_count > 1 ? choose(object->choice_count) : 0;
    for (int i = 0; i < object->count; i++) {
        const struct key *key = &object->keys[i];
        bool of_another_kind = key->only && !(key->only & object->keys[kind].only);
        bool needed = key->object && object == &scene_object;
        needed |= strcmp(key->name, "stops") == 0 || (strcmp(key->name, "layout") == 0 && choose(2)) ||
                  (strcmp(object->title, "Canvas") == 0 && i < 2 && choose(8) != 1);
        if (i < object->choice_count ? i == kind
                                     : !of_another_kind && (needed || choose(object->count > 8 ? 6 : 2) == 1))
            json_object_set_new(made, key->name, make_value(key, depth));
    }
    return made;
}

/* Takes out the key that a refusal points to, such as one that cannot go with another. */
static bool remove_key(json_t *scene, const char *pointer)
{
    g_auto(GStrv) steps = g_strsplit(pointer, "/", 0);
    guint count = g_strv_length(steps);
    for (guint i = 1; i + 1 < count; i++)
        scene = json_is_array(scene) ? json_array_get(scene, strtoul(steps[i], NULL, 10))
                                     : json_object_get(scene, steps[i]);
    return count > 1 && json_object_del(scene, steps[count - 1]) == 0;
}

/* NULL if the scene is refused. */
static GByteArray *render(const struct renderer *renderer, const char *json, struct error *error)
{
    struct body body = {writable_copy(json, strlen(json)), strlen(json), NULL};
    struct deadline deadline = {.at = seconds_now() + 3600};
    struct parsed_scene parsed;
    struct plan *plan = parse_scene(body, &scene_limits, &parsed, error)
                            ? plan_create(renderer, &parsed.scene, &deadline, error)
                            : NULL;
    while (plan && plan_awaits_survey(plan))
        if (!plan_survey(plan, renderer == &alone ? 0 : SIZE_MAX, error))
            g_clear_pointer(&plan, plan_free);
    GByteArray *file = plan ? g_byte_array_new() : NULL;
    if (plan) {
        struct rendering rendering;
        REQUIRE(plan_render(plan, &rendering, error));
        for (int i = 0; i < rendering.file.piece_count; i++)
            g_byte_array_append(file, rendering.file.pieces[i].iov_base,
                                (guint)rendering.file.pieces[i].iov_len);
        encoded_free(&rendering.file);
    }
    plan_free(plan);
    parsed_scene_free(&parsed);
    free(body.bytes);
    return file;
}

static void add_png(png_uint_32 format, png_uint_32 width, png_uint_32 height)
{
    static uint8_t samples[1 << 16], file[1 << 17];
    for (size_t i = 0; i < sizeof samples; i++)
        samples[i] = i / 96 % 3 == 0 ? (uint8_t)(i * i / 7) : i / 96 % 3 == 1 ? 255 : 0;
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = width,
                       .height = height,
                       .format = format,
                       .colormap_entries = 256};
    png_alloc_size_t nbytes = sizeof file;
    REQUIRE(png_image_write_to_memory(&image, file, &nbytes, false, samples, 0, samples));
    g_ptr_array_add(payloads, g_base64_encode(file, nbytes));
}

/* The first PNG again, marked as Display P3. */
static void add_wide_gamut(void)
{
    enum { HEADER_NBYTES = 33 };
    uint8_t chunk[16] = {0, 0, 0, 4, 'c', 'I', 'C', 'P', 12, 13, 0, 1};
    uint32_t check = GUINT32_TO_BE((uint32_t)crc32(0, chunk + 4, 8));
    memcpy(chunk + 12, &check, sizeof check);
    gsize nbytes;
    g_autofree guchar *plain = g_base64_decode(payloads->pdata[0], &nbytes);
    g_autoptr(GArray) file = g_array_append_vals(g_array_new(false, false, 1), plain, (guint)nbytes);
    g_array_insert_vals(file, HEADER_NBYTES, chunk, sizeof chunk);
    g_ptr_array_add(payloads, g_base64_encode((guchar *)file->data, file->len));
}

/* A JPEG is given an EXIF orientation. */
static void add_rendered(const char *format, uint8_t orientation)
{
    g_autofree char *json = g_strdup_printf(
        "{\"layers\": [{\"image\": \"%s\", \"width\": 67}], \"output\": {\"format\": \"%s\"}}",
        (char *)payloads->pdata[0], format);
    const uint8_t start[] = {0xff, 0xd8, 0xff, 0xe1, 0, 34,          'E', 'x', 'i', 'f', 0,    0, 'M',
                             'M',  0,    42,   0,    0, 0,           8,   0,   1,   1,   0x12, 0, 3,
                             0,    0,    0,    1,    0, orientation, 0,   0,   0,   0,   0,    0};
    g_autoptr(GByteArray) file = render(&alone, json, &(struct error){0});
    REQUIRE(file);
    if (orientation)
        g_byte_array_prepend(g_byte_array_remove_range(file, 0, 2), start, sizeof start);
    g_ptr_array_add(payloads, g_base64_encode(file->data, file->len));
}

static void add_animated(const char *format)
{
    g_autofree char *json = g_strdup_printf("{\"layers\": [{\"image\": \"%s\", \"frames\": {\"columns\": 3, "
                                            "\"fps\": 8}}], \"output\": {\"format\": \"%s\"}}",
                                            (char *)payloads->pdata[0], format);
    g_autoptr(GByteArray) file = render(&alone, json, &(struct error){0});
    REQUIRE(file);
    g_ptr_array_add(payloads, g_base64_encode(file->data, file->len));
}

static void start(void)
{
    scene_parser_start();
    alone = (struct renderer){.limits = render_limits};
    helped = (struct renderer){render_limits, pool_create(2), cache_create(1 << 20)};
    payloads = g_ptr_array_new();
    add_png(PNG_FORMAT_RGBA, 21, 13);
    add_png(PNG_FORMAT_RGB, 8, 70);
    add_png(PNG_FORMAT_RGBA, 1, 1);
    add_png(PNG_FORMAT_GRAY, 130, 3);
    add_png(PNG_FORMAT_GA, 5, 5);
    add_png(PNG_FORMAT_RGBA_COLORMAP, 17, 16);
    add_png(PNG_FORMAT_LINEAR_RGB_ALPHA, 9, 11);
    add_png(PNG_FORMAT_RGB, 110, 190);
    add_wide_gamut();
    add_rendered("webp", 0);
    add_rendered("jpeg", 1);
    add_rendered("jpeg", 3);
    add_rendered("jpeg", 6);
    add_animated("gif");
    add_animated("apng");
    add_animated("webp");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!payloads)
        start();
    choices = data;
    choices_end = data + size;
    choices_in_object = 0;
    enum isa isa = choose(ISA_COUNT);
    isa_choose(isa_supported(isa) ? isa : ISA_PORTABLE);
    json_auto_t *scene = make_object(&scene_object, 0);
    struct error error;
    for (bool again = true; again;) {
        g_autofree char *json = json_dumps(scene, JSON_REAL_PRECISION(9));
        if (getenv("FUZZ_SHOW"))
            fprintf(stderr, "%s %s\n", isa_names[isa_chosen()], json);
        g_autoptr(GByteArray) first = render(&alone, json, &error);
        /* The cache keeps what it has seen before, so it is the third time that hits. */
        for (int i = 0; first && i < 3; i++) {
            g_autoptr(GByteArray) next = render(&helped, json, &error);
            REQUIRE(!next || (next->len == first->len && memcmp(next->data, first->data, first->len) == 0));
        }
        again = !first && remove_key(scene, error.pointer);
    }
    /* So that one input fails by itself, or not at all. */
    cache_shrink(helped.cache, 0);
    return 0;
}
