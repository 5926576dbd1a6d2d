/* Every pixel of the figures about blending, against what a GPU would compute from the same files. */
#include <math.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/arithmetic.h"
#include "tests/support/scratch.h"
#include "tests/support/shell.h"
#include "tests/support/suite.h"

enum { SIDE = 256, ALPHA = 3 };

struct texture {
    int width, height;
    uint8_t bytes[SIDE * SIDE * 4];
};

/* One channel of the target, from the shader's colour `s` and alpha `a`, and the target's `d`. */
typedef double formula(double s, double a, double d);
#define FORMULA(name, result) \
    static double name(G_GNUC_UNUSED double s, G_GNUC_UNUSED double a, G_GNUC_UNUSED double d) \
    { \
        return result; \
    }

/* clang-format off */
FORMULA(alpha, s * a + d * (1 - a))
FORMULA(premultiplied, s + d * (1 - a))
FORMULA(additive, s * a + d)
FORMULA(soft_additive, s * a + d - s * a * d)
FORMULA(soft_additive_below_one, d > 1 ? d : soft_additive(s, a, d))
FORMULA(multiply, s * d)
FORMULA(multiply_from_white, (s * a + 1 - a) * d)
FORMULA(multiply_2x_from_grey, fmin(2 * (s * a + 0.5 * (1 - a)) * d, 1))
FORMULA(maximum, fmax(s, d))
FORMULA(maximum_premultiplied, fmax(s * a, d))
FORMULA(opaque, s)
/* Drawn into an opaque target of grey 0.2, which is then put over `d`. */
FORMULA(target_with_holes, premultiplied(alpha(s, a, 0.2), alpha(a, a, 1), d))
FORMULA(target_without_holes, alpha(s, a, 0.2))
/* A white sprite whose clear texels are black: when filtered, its colour equals its alpha. */
FORMULA(white_sprite, alpha(1, a, d))
/* clang-format on */

struct draw {
    const char *file;
    int x, y;
    formula *blend;
    double colour[4]; /* Multiplies the texel, channel by channel. */
    int enlargement;  /* With a bilinear filter; 0 for none. */
};

struct figure {
    const char *name;
    struct draw draws[4]; /* On black. */
    bool linear;
    double stops;
};

/* clang-format off */
#define PART(name) "docs/images/parts/" name ".png"
#define PARTICLE(name) "config/assets/particles/" name ".png"
#define DRAW(path, left, top, how, ...) {.file = path, .x = left, .y = top, .blend = how, .colour = {__VA_ARGS__}}
#define GROUND(name) DRAW(PART(name), 0, 0, opaque, 1, 1, 1, 1)
#define BRIGHT_GROUND DRAW(PART("backdrop"), 0, 0, opaque, 4, 4, 4, 1)
#define DISC(how, ...) DRAW(PART("disc"), 40, 40, how, __VA_ARGS__)
#define FIRE(how) DRAW(PARTICLE("fire"), 0, 0, how, 1, 1, 1, 1)
#define PREMULTIPLIED_FIRE(how, ...) DRAW(PARTICLE("fire-premultiplied"), 0, 0, how, __VA_ARGS__)
#define GLASS GROUND("night"), DISC(alpha, 0.4, 0.7, 1, 0.3)
#define HEART(how) {PART("heart"), 20, 8, how, {1, 1, 1, 1}, 24}
#define THREE(part, how, high, low) GROUND("backdrop"), DRAW(PART(part), 40, 4, how, high, low, low, 0.8), \
    DRAW(PART(part), 4, 68, how, low, high, low, 0.8), DRAW(PART(part), 76, 68, how, low, low, high, 0.8)
#define DISCS(how) THREE("disc", how, 1, 0.2)

static const struct figure figures[] = {
    {"modes/alpha", .draws = {DISCS(alpha)}},
    {"modes/premultiplied", .draws = {THREE("halo-disc", premultiplied, 0.8, 0.16)}},
    {"modes/additive", .draws = {DISCS(additive)}},
    {"modes/soft-additive", .draws = {DISCS(soft_additive)}},
    {"modes/modulate", .draws = {DISCS(multiply_from_white)}},
    {"modes/modulate-2x", .draws = {DISCS(multiply_2x_from_grey)}},
    {"modes/max", .draws = {DISCS(maximum_premultiplied)}},
    {"modes/opaque", .draws = {DISCS(opaque)}},

    {"urp/alpha", .draws = {GROUND("backdrop"), FIRE(alpha)}},
    {"urp/premultiply", .draws = {GROUND("backdrop"), PREMULTIPLIED_FIRE(premultiplied, 1, 1, 1, 1)}},
    {"urp/additive", .draws = {GROUND("backdrop"), FIRE(additive)}},
    {"urp/multiply", .draws = {GROUND("backdrop"), FIRE(multiply_from_white)}},
    {"urp/specular-faded", .draws = {GLASS, DRAW(PARTICLE("spark"), -24, -24, alpha, 1, 1, 1, 0.3)}},
    {"urp/specular-preserved", .draws = {GLASS, DRAW(PARTICLE("spark"), -24, -24, additive, 1, 1, 1, 1)}},

    {"premultiplied/cover-and-glow",
     .draws = {GROUND("backdrop"), DRAW(PART("halo-disc"), 40, 40, premultiplied, 1, 0.6, 0.2, 1)}},
    {"premultiplied/filtered-straight", .draws = {GROUND("sky"), HEART(alpha)}},
    {"premultiplied/filtered", .draws = {GROUND("sky"), HEART(white_sprite)}},
    {"premultiplied/grouped", .draws = {DISCS(alpha)}},

    {"pitfalls/ring-wrong", .draws = {GROUND("sky"), PREMULTIPLIED_FIRE(alpha, 1, 1, 1, 1)}},
    {"pitfalls/ring-right", .draws = {GROUND("sky"), PREMULTIPLIED_FIRE(premultiplied, 1, 1, 1, 1)}},
    {"pitfalls/fade-wrong", .draws = {GROUND("sky"), PREMULTIPLIED_FIRE(premultiplied, 1, 1, 1, 0.5)}},
    {"pitfalls/fade-right", .draws = {GROUND("sky"), PREMULTIPLIED_FIRE(premultiplied, 0.5, 0.5, 0.5, 0.5)}},
    /* Colour 2 at alpha 0.25 is, premultiplied, the page's 0.5 and 0.25. */
    {"pitfalls/twice-wrong", .draws = {GROUND("backdrop"), DISC(alpha, 2, 2, 2, 0.25)}},
    {"pitfalls/twice-right", .draws = {GROUND("backdrop"), DISC(alpha, 1, 1, 1, 0.5)}},
    {"pitfalls/soft-additive-wrong", {BRIGHT_GROUND, DISC(soft_additive, 1, 1, 1, 1)}, true, -2},
    {"pitfalls/soft-additive-right", {BRIGHT_GROUND, DISC(soft_additive_below_one, 1, 1, 1, 1)}, true, -2},
    {"pitfalls/multiply-wrong", .draws = {GROUND("sky"), DISC(multiply, 1, 0.6, 0.2, 1)}},
    {"pitfalls/multiply-right", .draws = {GROUND("sky"), DISC(multiply_from_white, 1, 0.6, 0.2, 1)}},
    {"pitfalls/holes-wrong", .draws = {GROUND("checker"), DISC(target_with_holes, 1, 0.6, 0.2, 0.5)}},
    {"pitfalls/holes-right", .draws = {GROUND("checker"), DISC(target_without_holes, 1, 0.6, 0.2, 0.5)}},
    {"pitfalls/linear-wrong", .draws = {DISC(alpha, 1, 1, 1, 0.5)}},
    {"pitfalls/linear-right", {DISC(alpha, 1, 1, 1, 0.5)}, .linear = true},
    {"pitfalls/max-wrong", .draws = {GROUND("night"), FIRE(maximum)}},
    {"pitfalls/max-right", .draws = {GROUND("night"), FIRE(maximum_premultiplied)}},
};

/* Intensity 8 times the tint 1, 0.5, 0.25, as light. */
#define LAMP(how) GROUND("night"), DISC(how, 8, 8 * 0.214041, 8 * 0.050876, 1)
FORMULA(additive_clipped, fmin(s * a, 1) + d)
static const struct figure clipped = {"pitfalls/clipped-wrong", {LAMP(additive_clipped)}, .linear = true};
static const struct figure bloomed = {"pitfalls/clipped-right", {LAMP(additive)}, .linear = true};
/* clang-format on */

static struct texture drawn, sprite;
static double target[SIDE][SIDE][3];

static void load(struct texture *texture, const char *path)
{
    png_image file = {.version = PNG_IMAGE_VERSION};
    ck_assert_msg(png_image_begin_read_from_file(&file, path), "%s: %s", path, file.message);
    ck_assert(file.width <= SIDE && file.height <= SIDE);
    file.format = PNG_FORMAT_RGBA;
    ck_assert(png_image_finish_read(&file, NULL, texture->bytes, 0, NULL));
    texture->width = (int)file.width;
    texture->height = (int)file.height;
}

static int code_at(const struct texture *texture, int x, int y, int channel)
{
    x = CLAMP(x, 0, texture->width - 1);
    y = CLAMP(y, 0, texture->height - 1);
    return texture->bytes[4 * (y * texture->width + x) + channel];
}

/* Into `drawn`, after a sed command has edited the scene. */
static void render(const char *name, const char *edit)
{
    g_autofree char *script = g_strdup_printf(
        "sed '%s' \"$PROJECT/docs/scenes/%s.json\" | blendd render - --assets \"$PROJECT\" > drawn", edit,
        name);
    g_free(shell_run(script));
    load(&drawn, scratch_path("drawn"));
    ck_assert(drawn.width == SIDE && drawn.height == SIDE);
}

static double sample(int x, int y, int enlargement, int channel)
{
    double u = (x + 0.5) / enlargement - 0.5, v = (y + 0.5) / enlargement - 0.5, sum = 0;
    for (int row = (int)floor(v); row < v + 1; row++)
        for (int column = (int)floor(u); column < u + 1; column++)
            sum += code_at(&sprite, column, row, channel) * (1 - fabs(u - column)) * (1 - fabs(v - row));
    return sum / 255;
}

static void apply(const struct draw *draw, bool linear)
{
    load(&sprite, draw->file);
    int scale = MAX(draw->enlargement, 1);
    for (int y = MAX(draw->y, 0); y < MIN(draw->y + sprite.height * scale, SIDE); y++) {
        for (int x = MAX(draw->x, 0); x < MIN(draw->x + sprite.width * scale, SIDE); x++) {
            double a = sample(x - draw->x, y - draw->y, scale, ALPHA) * draw->colour[ALPHA];
            for (int channel = 0; channel < ALPHA; channel++) {
                double texel = sample(x - draw->x, y - draw->y, scale, channel);
                double s = (linear ? exact_to_linear(texel) : texel) * draw->colour[channel];
                target[y][x][channel] = draw->blend(s, a, target[y][x][channel]);
            }
        }
    }
}

/* Into `target`, which is black at the start of each test. */
static void work_out(const struct figure *figure)
{
    for (int i = 0; i < COUNT_OF(figure->draws) && figure->draws[i].file; i++)
        apply(&figure->draws[i], figure->linear);
}

static void clear_target(void)
{
    memset(target, 0, sizeof target);
}

static void expect_target(const struct figure *figure, double tolerance)
{
    render(figure->name, "");
    for (int i = 0; i < SIDE * SIDE * 4; i++) {
        int x = i / 4 % SIDE, y = i / 4 / SIDE, channel = i % 4;
        double value = channel == ALPHA ? 1 : fmin(target[y][x][channel] * exp2(figure->stops), 1);
        double want = 255 * (figure->linear ? exact_to_srgb(value) : value);
        if (fabs(drawn.bytes[i] - want) > tolerance)
            ck_abort_msg("%s at %d, %d: channel %d is %d, not %.2f", figure->name, x, y, channel,
                         drawn.bytes[i], want);
    }
}

START_TEST(a_figure_is_within_one_code_of_the_gpus_arithmetic)
{
    work_out(&figures[_i]);
    expect_target(&figures[_i], 1);
}
END_TEST

START_TEST(standard_range_clips_a_bright_lamp)
{
    work_out(&clipped);
    expect_target(&clipped, 1);
}
END_TEST

/* Blurs each row, and stores it as a column: twice is a whole Gaussian blur. */
static void blur_and_transpose(double from[SIDE][SIDE], double to[SIDE][SIDE], double sigma)
{
    double weights[SIDE];
    for (int distance = 0; distance < SIDE; distance++)
        weights[distance] = exp(-distance * distance / (2 * sigma * sigma)) / (sigma * sqrt(2 * M_PI));
    for (int y = 0; y < SIDE; y++) {
        for (int x = 0; x < SIDE; x++) {
            double sum = 0;
            for (int i = 0; i < SIDE; i++)
                sum += from[y][i] * weights[abs(i - x)];
            to[x][y] = sum;
        }
    }
}

/* The share of a pixel's light by which its brightest channel passes 1. */
static double share_above_one(const double light[3])
{
    return 1 - 1 / fmax(fmax(light[0], light[1]), fmax(light[2], 1));
}

START_TEST(bloom_spreads_the_light_above_one_in_its_own_hue)
{
    static double excess[3][SIDE][SIDE], turned[SIDE][SIDE];
    work_out(&bloomed);
    for (int i = 0; i < SIDE * SIDE * 3; i++) {
        const double *light = target[i / 3 / SIDE][i / 3 % SIDE];
        excess[i % 3][i / 3 / SIDE][i / 3 % SIDE] = light[i % 3] * share_above_one(light);
    }
    for (int channel = 0; channel < ALPHA; channel++) {
        blur_and_transpose(excess[channel], turned, 20);
        blur_and_transpose(turned, excess[channel], 20);
        for (int i = 0; i < SIDE * SIDE; i++)
            target[i / SIDE][i % SIDE][channel] += 0.25 * excess[channel][i / SIDE][i % SIDE];
    }
    expect_target(&bloomed, 2);
}
END_TEST

START_TEST(half_of_white_is_128_in_srgb_and_188_in_linear)
{
    render(_i ? "pitfalls/linear-right" : "pitfalls/linear-wrong", "");
    ck_assert_int_eq(code_at(&drawn, SIDE / 2, SIDE / 2, 0), _i ? 188 : 128);
}
END_TEST

/* What each surface makes of the target's alpha: `s` is the shader's alpha too. */
FORMULA(unchanged, d)
FORMULA(sum, fmin(s + d, 1))
static const struct {
    const char *name;
    formula *blend;
} surfaces[] = {{"urp/alpha", premultiplied},
                {"urp/premultiply", premultiplied},
                {"urp/additive", sum},
                {"urp/multiply", unchanged}};

START_TEST(a_surface_leaves_its_own_alpha_in_a_translucent_target)
{
    render(surfaces[_i].name,
           "s/backdrop.png\"}/&, \"opacity\": 0.4/; 1s/{/{\"output\": {\"alpha\": \"premultiplied\"},/");
    load(&sprite, PARTICLE("fire"));
    for (int x = 0; x < SIDE; x++) {
        double a = code_at(&sprite, x, SIDE / 2, ALPHA) / 255.0;
        ck_assert_double_eq_tol(code_at(&drawn, x, SIDE / 2, ALPHA), 255 * surfaces[_i].blend(a, a, 0.4), 1);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, scratch_create, scratch_remove);
    tcase_add_checked_fixture(tests, clear_target, NULL);
    tcase_add_loop_test(tests, a_figure_is_within_one_code_of_the_gpus_arithmetic, 0, COUNT_OF(figures));
    tcase_add_test(tests, standard_range_clips_a_bright_lamp);
    tcase_add_test(tests, bloom_spreads_the_light_above_one_in_its_own_hue);
    tcase_add_loop_test(tests, half_of_white_is_128_in_srgb_and_188_in_linear, 0, 2);
    tcase_add_loop_test(tests, a_surface_leaves_its_own_alpha_in_a_translucent_target, 0, COUNT_OF(surfaces));
}
