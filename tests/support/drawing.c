#include "tests/support/drawing.h"

#include <glib.h>
#include <math.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>
#include <webp/decode.h>
#include <zlib.h>

#include "server/scene/parse.h"
#include "tests/support/suite.h"

size_t test_held_nbytes = SIZE_MAX;
struct renderer test_renderer = {.limits = {16384, 120000000, 400000000, 10, 1000, 64 << 20}};

static struct arena kept;
static pthread_mutex_t kept_lock = PTHREAD_MUTEX_INITIALIZER;

static void forget_all(void)
{
    arena_free(&kept);
}

__attribute__((constructor)) static void start_drawing(void)
{
    scene_parser_start();
    atexit(forget_all);
}

static void *keep(size_t nbytes)
{
    pthread_mutex_lock(&kept_lock);
    void *memory = arena_allocate(&kept, nbytes);
    pthread_mutex_unlock(&kept_lock);
    if (!memory)
        abort();
    return memory;
}

/* Takes over a string of GLib's. */
static const char *keep_text(char *text)
{
    const char *copy = memcpy(keep(strlen(text) + 1), text, strlen(text) + 1);
    g_free(text);
    return copy;
}

const char *text_of(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return keep_text(text);
}

uint8_t *bitmap_at(struct bitmap bitmap, int x, int y)
{
    return bitmap.pixels + 4 * ((size_t)y * bitmap.width + x);
}

struct bitmap bitmap_filled(int width, int height, int r, int g, int b, int a)
{
    struct bitmap bitmap = {width, height, keep(4 * (size_t)width * height)};
    for (int i = 0; i < width * height; i++)
        memcpy(bitmap_at(bitmap, i, 0), (uint8_t[]){r, g, b, a}, 4);
    return bitmap;
}

struct bitmap bitmap_noise(int width, int height, bool opaque, uint64_t *seed)
{
    struct bitmap bitmap = bitmap_filled(width, height, 0, 0, 0, 0);
    for (int i = 0; i < width * height; i++)
        memcpy(bitmap_at(bitmap, i, 0), &(uint32_t){random_bits(seed) | (opaque ? 0xff000000 : 0)}, 4);
    return bitmap;
}

struct bitmap bitmap_part(struct bitmap bitmap, struct rect part)
{
    struct bitmap cut = bitmap_filled(rect_width(part), rect_height(part), 0, 0, 0, 0);
    for (int y = 0; y < cut.height; y++)
        memcpy(bitmap_at(cut, 0, y), bitmap_at(bitmap, part.left, part.top + y), 4 * (size_t)cut.width);
    return cut;
}

const char *png_oriented(struct bitmap bitmap, int orientation)
{
    enum { HEADER_NBYTES = 33 };
    uint8_t exif[] = "\0\0\0\x1a"
                     "eXIfMM\0\x2a\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0?\0\0\0\0\0\0sum";
    exif[27] = (uint8_t)orientation;
    png_save_uint_32(exif + 34, (uint32_t)crc32(0, exif + 4, 30));

    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = bitmap.width,
                       .height = bitmap.height,
                       .format = PNG_FORMAT_RGBA,
                       .flags = PNG_IMAGE_FLAG_FAST};
    size_t nbytes = PNG_IMAGE_PNG_SIZE_MAX(image);
    uint8_t *file = g_malloc(nbytes + sizeof exif);
    ck_assert(png_image_write_to_memory(&image, file + sizeof exif, &nbytes, 0, bitmap.pixels, 0, NULL));
    memmove(file, file + sizeof exif, HEADER_NBYTES);
    memcpy(file + HEADER_NBYTES, exif, sizeof exif);
    const char *text = keep_text(g_base64_encode(file, nbytes + sizeof exif));
    g_free(file);
    return text;
}

const char *png_of(struct bitmap bitmap)
{
    return png_oriented(bitmap, 1);
}

static struct bitmap read_png(const struct encoded *file)
{
    GByteArray *bytes = g_byte_array_new();
    for (int i = 0; i < file->piece_count; i++)
        g_byte_array_append(bytes, file->pieces[i].iov_base, (unsigned)file->pieces[i].iov_len);
    png_image image = {.version = PNG_IMAGE_VERSION};
    ck_assert(png_image_begin_read_from_memory(&image, bytes->data, bytes->len));
    image.format = PNG_FORMAT_RGBA;
    struct bitmap bitmap = bitmap_filled((int)image.width, (int)image.height, 0, 0, 0, 0);
    ck_assert(png_image_finish_read(&image, NULL, bitmap.pixels, 0, NULL));
    g_byte_array_unref(bytes);
    return bitmap;
}

static struct bitmap read_webp(const struct rendering *result)
{
    const struct iovec *file = result->file.pieces;
    struct bitmap bitmap = bitmap_filled(result->width, result->height, 0, 0, 0, 0);
    ck_assert(WebPDecodeRGBAInto(file->iov_base, file->iov_len, bitmap.pixels,
                                 4 * (size_t)bitmap.width * bitmap.height, 4 * bitmap.width));
    return bitmap;
}

static void keep_file(const struct encoded *file, struct attempt *attempt)
{
    uint8_t *to = keep(file->nbytes);
    attempt->file = to;
    attempt->file_nbytes = file->nbytes;
    for (int i = 0; i < file->piece_count; i++)
        to = mempcpy(to, file->pieces[i].iov_base, file->pieces[i].iov_len);
}

struct attempt attempt_scene(const char *scene)
{
    static const struct scene_limits limits = {64 << 20, 16 << 10, 2048, 16, 500};
    struct attempt attempt = {0};
    struct deadline never = {0};
    struct parsed_scene parsed;
    struct rendering result;
    char *json = g_strdelimit(g_strdup(scene), "'", '"');
    if (!parse_scene((struct body){(uint8_t *)json, strlen(json), NULL}, &limits, &parsed, &attempt.error))
        ck_abort_msg("%s: %s", attempt.error.pointer, attempt.error.detail);

    struct plan *plan = plan_create(&test_renderer, &parsed.scene, &never, &attempt.error);
    while (plan && plan_awaits_survey(plan)) {
        if (!plan_survey(plan, test_held_nbytes, &attempt.error)) {
            plan_free(plan);
            plan = NULL;
        }
    }
    if (plan && plan_render(plan, &result, &attempt.error)) {
        attempt = (struct attempt){.cost = plan_cost(plan), .format = result.file.format};
        keep_file(&result.file, &attempt);
        if (attempt.format == FORMAT_PNG || (attempt.format == FORMAT_WEBP && result.file.piece_count == 1))
            attempt.picture = attempt.format == FORMAT_PNG ? read_png(&result.file) : read_webp(&result);
        memcpy(attempt.stage_seconds, result.stage_seconds, sizeof result.stage_seconds);
        encoded_free(&result.file);
    }
    plan_free(plan);
    parsed_scene_free(&parsed);
    g_free(json);
    return attempt;
}

struct bitmap draw_scene(const char *scene)
{
    struct attempt attempt = attempt_scene(scene);
    ck_assert_msg(attempt.error.status == STATUS_OK, "%s: %s", attempt.error.pointer, attempt.error.detail);
    return attempt.picture;
}

void expect_alike(struct bitmap got, struct bitmap want, int tolerance, const char *what)
{
    ck_assert_msg(got.width == want.width && got.height == want.height, "%.200s: %d by %d, not %d by %d",
                  what, got.width, got.height, want.width, want.height);
    for (int i = 0; i < 4 * got.width * got.height; i++)
        if (abs(got.pixels[i] - want.pixels[i]) > tolerance)
            ck_abort_msg("%.200s: channel %d of (%d, %d) is %d, not %d", what, i % 4, i / 4 % got.width,
                         i / 4 / got.width, got.pixels[i], want.pixels[i]);
}

void expect_pixel(struct bitmap bitmap, int x, int y, const double want[4])
{
    const uint8_t *got = bitmap_at(bitmap, x, y);
    for (int c = 0; c < 4; c++)
        if (fabs(got[c] - want[c]) > 0.55)
            ck_abort_msg("(%d, %d) is %d %d %d %d, not %g %g %g %g", x, y, got[0], got[1], got[2], got[3],
                         want[0], want[1], want[2], want[3]);
}

double covered_area(struct bitmap bitmap)
{
    double area = 0;
    for (int i = 0; i < bitmap.width * bitmap.height; i++)
        area += bitmap_at(bitmap, i, 0)[3] / 255.0;
    return area;
}
