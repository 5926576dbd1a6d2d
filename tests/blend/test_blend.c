#include <math.h>

#include "core/blend/blend.h"
#include "core/blend/transfer.h"
#include "tests/support/pictures.h"
#include "tests/support/suite.h"

enum { WIDTH = 70, WIDEST_VECTOR = 16 };

static struct blending random_blending(enum blend_mode mode, uint64_t *seed)
{
    struct blending blending = {.blend.mode = mode, .gain = {1, 1, 1, 1}, .hdr = random_bits(seed) & 1};
    for (int c = 0, tinted = random_bits(seed) & 1; c < 4 && tinted; c++)
        blending.gain[c] = (float)random_unit(seed) * (c < 3 ? 2 : 1);
    struct blend_term *terms[] = {&blending.blend.colour, &blending.blend.alpha};
    for (int i = 0; i < 2; i++)
        *terms[i] = (struct blend_term){random_between(seed, 0, FACTOR_COUNT - 1),
                                        random_between(seed, 0, FACTOR_COUNT - 1),
                                        random_between(seed, 0, OPERATION_COUNT - 1)};
    blending.blend.fragment = random_between(seed, FRAGMENT_STRAIGHT, FRAGMENT_MULTIPLY_READY);
    return blending;
}

struct trial {
    struct blending blending;
    struct run run;
    bool fused, straight;
    struct picture source, before;
};

static void check_trial(const struct trial *trial)
{
    static struct span span, loaded;
    const struct blend_kernels *kernels = ISA_CHOSEN(blend_kernels);
    const struct blending *blending = &trial->blending;
    enum blend_mode mode = blending->blend.mode;
    struct run run = trial->run;
    span_from_picture(&span, &trial->before);
    if (trial->fused) {
        kernels->blend_rgba8[mode](&span, run, blending, trial->source.pixels, -run.first, trial->straight);
    } else {
        ISA_CHOSEN(transfer_kernels)
            ->load(&loaded, run, &trial->source, 0, -run.first, trial->straight ? TEXELS_TIMES_ALPHA : 0);
        kernels->blend[mode](&span, run, blending, &loaded);
    }
    struct picture after = picture_new(PIXELS_FLOAT, WIDTH, 1);
    span_to_picture(&span, &after);

    for (int x = 0; x < WIDTH; x++) {
        struct exact want = picture_get(&trial->before, x, 0), got = picture_get(&after, x, 0);
        bool untouched = x < run.first || x >= run.end;
        if (!untouched) {
            struct exact s = picture_get(&trial->source, x - run.first, 0);
            for (int c = 0; c < 4; c++)
                s.v[c] *= blending->gain[c] * (trial->straight && c < 3 ? s.v[3] : 1);
            untouched = blend_modes[mode].traits & SKIPS_CLEAR && s.v[0] + s.v[1] + s.v[2] + s.v[3] == 0;
            want = exact_blend(&blending->blend, blending->hdr, s, want);
        }
        for (int c = 0; c < 4; c++)
            if (untouched ? got.v[c] != picture_get(&trial->before, x, 0).v[c]
                          : !(fabs(got.v[c] - want.v[c]) < 0.1 / 255))
                ck_abort_msg("mode %d, %s, fused %d, run %d to %d, pixel %d, channel %d: %g, not %g", mode,
                             isa_names[isa_chosen()], trial->fused, run.first, run.end, x, c, got.v[c],
                             want.v[c]);
    }
    picture_free(&after);
}

START_TEST(every_mode_matches_exact_arithmetic_on_every_instruction_set_at_every_start_and_width)
{
    uint64_t seed = _i;
    for (int first = 0; first <= WIDEST_VECTOR; first++) {
        for (int width = 1; width <= 3 * WIDEST_VECTOR + 1; width++) {
            struct trial trial = {random_blending(_i, &seed),
                                  {.first = first, .end = first + width},
                                  .straight = random_bits(&seed) & 1};
            /* Some sources and destinations glow. */
            trial.source = picture_random(PIXELS_RGBA8, width, 1, !trial.straight && width % 3, &seed);
            trial.before = picture_random(PIXELS_FLOAT, WIDTH, 1, first % 4, &seed);
            EACH_ISA (isa) {
                for (int fused = 0; fused <= (_i != BLEND_EQUATION); fused++) {
                    trial.fused = fused;
                    check_trial(&trial);
                }
            }
            picture_free(&trial.source);
            picture_free(&trial.before);
        }
    }
}
END_TEST

START_TEST(the_traits_of_each_mode_are_true)
{
    struct blend blend = {.mode = _i};
    struct exact nothing = {{0}}, grey = {{0.2, 0.2, 0.2, 0.4}}, opaque = {{0.3, 0.6, 0.9, 1}};
    struct exact after_nothing = exact_blend(&blend, false, nothing, opaque);
    unsigned traits = blend_modes[_i].traits;
    ck_assert_int_eq(!!(traits & SKIPS_CLEAR), after_nothing.v[0] == 0.3 && after_nothing.v[3] == 1);
    ck_assert_int_eq(!!(traits & KEEPS_OPAQUE),
                     fabs(exact_blend(&blend, false, grey, opaque).v[3] - 1) < 1e-9);
}
END_TEST

static void check_round_trip(enum pixel_format format, bool linear, int first_code)
{
    static struct span span;
    int largest = format == PIXELS_RGBA8 ? 255 : 65535;
    struct picture from = picture_new(format, SPAN_PIXELS, 1), to = picture_new(format, SPAN_PIXELS, 1);
    for (int x = 0; x < SPAN_PIXELS; x++) {
        double colour = (double)((first_code + x) % (largest + 1)) / largest,
               alpha = (first_code / SPAN_PIXELS * 2 + x / 256) % 255 + 1;
        picture_set(&from, x, 0, (struct exact){{colour, 1 - colour, 0, alpha / 255}});
    }
    const struct transfer_kernels *kernels = ISA_CHOSEN(transfer_kernels);
    kernels->load(&span, (struct run){.end = SPAN_PIXELS}, &from, 0, 0,
                  TEXELS_TIMES_ALPHA | (linear ? TEXELS_LINEARISED : 0));
    kernels->pack(&span, SPAN_PIXELS, &to, 0, 0, (struct packing){OUTPUT_STRAIGHT, linear});
    double tolerance = linear && format == PIXELS_RGBA16 ? 1.01 / largest : 0;
    for (int x = 0; x < SPAN_PIXELS; x++)
        for (int c = 0; c < 4; c++)
            if (fabs(picture_get(&to, x, 0).v[c] - picture_get(&from, x, 0).v[c]) > tolerance)
                ck_abort_msg("%s, code %d: %g, not %g", isa_names[isa_chosen()], first_code + x,
                             picture_get(&to, x, 0).v[c] * largest, picture_get(&from, x, 0).v[c] * largest);
    picture_free(&from);
    picture_free(&to);
}

START_TEST(every_code_comes_back_from_premultiplied_float)
{
    EACH_ISA (isa)
        for (int code = 0; code < 65536; code += SPAN_PIXELS)
            check_round_trip(_i % 2 ? PIXELS_RGBA16 : PIXELS_RGBA8, _i / 2, code);
}
END_TEST

START_TEST(packing_reports_translucency_only_within_its_pixels)
{
    static struct span span;
    struct picture from = picture_new(PIXELS_FLOAT, WIDTH, 1), to = picture_new(PIXELS_RGBA8, WIDTH, 1);
    for (int x = 0; x < WIDTH; x++)
        picture_set(&from, x, 0, (struct exact){{0, 0, 0, x == _i ? 0.99 : 1}});
    EACH_ISA (isa) {
        span_from_picture(&span, &from);
        ck_assert(!ISA_CHOSEN(transfer_kernels)->pack(&span, _i, &to, 0, 0, (struct packing){0}));
        ck_assert(ISA_CHOSEN(transfer_kernels)->pack(&span, _i + 1, &to, 0, 0, (struct packing){0}));
    }
    picture_free(&from);
    picture_free(&to);
}
END_TEST

START_TEST(an_opaque_stretch_is_found_and_holds_no_translucent_pixel)
{
    uint64_t seed = _i;
    int low = random_between(&seed, 0, 200), high = random_between(&seed, low + 230, SPAN_PIXELS);
    struct picture row = picture_new(PIXELS_RGBA8, SPAN_PIXELS, 1);
    for (int x = 0; x < SPAN_PIXELS; x++)
        picture_set(&row, x, 0, (struct exact){{1, 1, 1, x >= low && x < high ? 1 : 254 / 255.0}});
    EACH_ISA (isa) {
        struct run run = {.end = SPAN_PIXELS};
        ck_assert(ISA_CHOSEN(blend_kernels)->find_opaque(&run, row.pixels, 0));
        ck_assert(run.first >= low && run.first < low + 16 && run.end <= high && run.end > high - 16);
    }
    picture_free(&row);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests,
                        every_mode_matches_exact_arithmetic_on_every_instruction_set_at_every_start_and_width,
                        0, BLEND_EQUATION + 1);
    tcase_add_loop_test(tests, the_traits_of_each_mode_are_true, 0, BLEND_EQUATION);
    tcase_add_loop_test(tests, every_code_comes_back_from_premultiplied_float, 0, 4);
    tcase_add_loop_test(tests, packing_reports_translucency_only_within_its_pixels, 1, 2 * WIDEST_VECTOR);
    tcase_add_loop_test(tests, an_opaque_stretch_is_found_and_holds_no_translucent_pixel, 0, 10);
}
