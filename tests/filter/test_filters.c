#include <math.h>
#include <stdlib.h>

#include "core/filter/adjust.h"
#include "core/filter/resample.h"
#include "core/filter/warp.h"
#include "tests/support/pictures.h"
#include "tests/support/suite.h"

static double sinc(double x)
{
    return x == 0 ? 1 : sin(M_PI * x) / (M_PI * x);
}

/* Of the source pixel `j`, for the result's pixel `i`. */
static double exact_weight(const struct axis *axis, int i, int j)
{
    double start = axis->origin + i * axis->step, centre = start + axis->step / 2;
    double x = fabs(j + 0.5 - centre) / fmax(axis->step, 1);
    switch (axis->filter) {
    case FILTER_LANCZOS:
        return x < 3 ? sinc(x) * sinc(x / 3) : 0;
    case FILTER_CUBIC:
        return x < 1   ? 1.5 * x * x * x - 2.5 * x * x + 1
               : x < 2 ? -0.5 * x * x * x + 2.5 * x * x - 4 * x + 2
                       : 0;
    case FILTER_LINEAR:
        return fmax(0, 1 - x);
    case FILTER_BOX:
        return fmax(0, fmin(j + 1, start + axis->step) - fmax(j, start));
    default:
        return j == (int)floor(centre + 1e-9);
    }
}

/* The part of each source pixel, with the edges repeated. */
static void exact_weights(const struct axis *axis, int i, double *weights)
{
    int centre = (int)(axis->origin + i * axis->step), margin = (int)(4 * fmax(axis->step, 1)) + 2;
    double total = 0;
    for (int j = 0; j < axis->high; j++)
        weights[j] = 0;
    for (int j = centre - margin; j <= centre + margin; j++)
        total += exact_weight(axis, i, j);
    for (int j = centre - margin; j <= centre + margin; j++)
        weights[CLAMP(j, axis->low, axis->high - 1)] += exact_weight(axis, i, j) / total;
}

static struct exact exact_texel(const struct picture *picture, int x, int y, enum texels texels)
{
    struct exact p = picture_get(picture, x, y);
    for (int c = 0; c < 3; c++)
        p.v[c] = (texels & TEXELS_LINEARISED ? exact_to_linear(p.v[c]) : p.v[c]) *
                 (texels & TEXELS_TIMES_ALPHA ? p.v[3] : 1);
    return p;
}

enum { LONGEST = 330 };

static struct exact exact_resampled(const struct picture *from, const struct resampling *how, int x, int y)
{
    double across[LONGEST], down[LONGEST], glow = 0, top = from->format == PIXELS_FLOAT ? INFINITY : 1;
    exact_weights(&how->across, x, across);
    exact_weights(&how->down, y, down);
    struct exact sum = {{0}};
    for (int j = how->down.low; j < how->down.high; j++) {
        for (int i = how->across.low; i < how->across.high && down[j] != 0; i++) {
            struct exact p = across[i] == 0 ? (struct exact){{0}} : exact_texel(from, i, j, how->texels);
            for (int c = 0; c < 4; c++)
                sum.v[c] += p.v[c] * across[i] * down[j];
            glow += fmax(0, fmax(p.v[0], fmax(p.v[1], p.v[2])) - p.v[3]) * across[i] * down[j];
        }
    }
    double alpha = sum.v[3] = how->channels == CHANNELS_OPAQUE ? 1 : CLAMP(sum.v[3], 0, 1);
    if (how->channels >= CHANNELS_COVERED)
        top = fmin(top, alpha + (how->channels == CHANNELS_GLOWING ? fmax(glow, 0) : 0));
    for (int c = 0; c < 3; c++)
        sum.v[c] = how->channels == CHANNELS_ALPHA ? alpha : CLAMP(sum.v[c], 0, top);
    return sum;
}

static struct axis random_axis(int length, enum filter filter, uint64_t *seed)
{
    int low = random_between(seed, 0, length / 4),
        high = random_between(seed, MAX(low + 1, length * 3 / 4), length);
    int whole = random_between(seed, 1, 45), first = random_between(seed, 0, whole / 3);
    double step = (double)(high - low) / whole;
    return (struct axis){low + first * step, step, 0, low, high, whole - first, filter, false, false};
}

static void resample_all(const struct resampling *how, const struct picture *from, const struct picture *to)
{
    void *across = malloc(weights_nbytes(&how->across)), *down = malloc(weights_nbytes(&how->down));
    void *scratch = aligned_alloc(64, resample_scratch_nbytes(how));
    struct resampler resampler = {*how, .across = weights_compute(&how->across, across),
                                  .down = weights_compute(&how->down, down)};
    ISA_CHOSEN(resample_kernels)->resample(&resampler, from, to, 0, to->height, scratch);
    free(across);
    free(down);
    free(scratch);
}

static void expect_near(struct exact got, struct exact want, double tolerance, int x, int y)
{
    for (int c = 0; c < 4; c++)
        if (!(fabs(got.v[c] - want.v[c]) <= tolerance))
            ck_abort_msg("%s, (%d, %d), channel %d: %g, not %g", isa_names[isa_chosen()], x, y, c, got.v[c],
                         want.v[c]);
}

START_TEST(resampling_matches_its_definition)
{
    uint64_t seed = _i;
    enum filter filter = _i % 5;
    int longest = _i % 4 ? 40 : LONGEST;
    struct picture from =
        picture_random(_i % 3, random_between(&seed, 1, 60), random_between(&seed, 1, longest), false, &seed);
    struct resampling how = {random_axis(from.width, filter, &seed), random_axis(from.height, filter, &seed),
                             random_between(&seed, 0, 3), _i / 5 % 5};
    struct picture want = picture_new(PIXELS_FLOAT, how.across.count, how.down.count);
    for (int i = 0; i < want.width * want.height; i++)
        picture_set(&want, i % want.width, i / want.width,
                    exact_resampled(&from, &how, i % want.width, i / want.width));
    EACH_ISA (isa) {
        struct picture got = picture_new(PIXELS_FLOAT, want.width, want.height);
        resample_all(&how, &from, &got);
        for (int y = 0; y < got.height; y++)
            for (int x = 0; x < got.width; x++)
                expect_near(picture_get(&got, x, y), picture_get(&want, x, y), 1e-4, x, y);
        picture_free(&got);
    }
    picture_free(&from);
    picture_free(&want);
}
END_TEST

static struct exact exact_bilinear(const struct picture *from, struct point at, enum texels texels)
{
    double x = CLAMP(at.x - 0.5, 0, from->width - 1), y = CLAMP(at.y - 0.5, 0, from->height - 1);
    struct exact sum = {{0}};
    for (int j = (int)y; j <= ceil(y); j++)
        for (int i = (int)x; i <= ceil(x); i++)
            for (int c = 0; c < 4; c++)
                sum.v[c] += exact_texel(from, i, j, texels).v[c] * (1 - fabs(x - i)) * (1 - fabs(y - j));
    return sum;
}

START_TEST(a_warp_mixes_the_four_nearest_pixels)
{
    static struct span span;
    uint64_t seed = _i;
    struct picture from =
        picture_random(_i % 3, random_between(&seed, 1, 40), random_between(&seed, 1, 40), false, &seed);
    struct picture got = picture_new(PIXELS_FLOAT, 50, 1);
    enum texels texels = from.format == PIXELS_FLOAT ? 0 : random_between(&seed, 0, 3);
    struct point corners[] = {{5 + random_unit(&seed), -3}, {44, 4 * random_unit(&seed)}, {39, 28}, {-2, 33}};
    struct warp warp = {.bounds = rect_at(0, 0, from.width, from.height), .samples = 1, .exact = _i % 2};
    warp.to_picture = warp.exact ? homography_affine(_i % 4 - 2, 0, _i % 4 == 1 ? 30 : -3, 0, 1, 0)
                                 : homography_inverse(homography_onto(warp.bounds, corners));
    EACH_ISA (isa) {
        for (int y = 0; y < 30; y++) {
            ISA_CHOSEN(warp_kernels)->sample(&span, (struct run){0, y, 0, got.width}, &warp, &from, texels);
            span_to_picture(&span, &got);
            for (int x = 0; x < got.width; x++) {
                struct point at = homography_apply(&warp.to_picture, (struct point){x + 0.5, y + 0.5});
                expect_near(picture_get(&got, x, 0), exact_bilinear(&from, at, texels), 1e-4, x, y);
            }
        }
    }
    picture_free(&from);
    picture_free(&got);
}
END_TEST

START_TEST(a_homography_takes_corners_to_corners)
{
    struct point to[] = {{10, 20}, {300, -40}, {250, 180}, {-30, 99}}, got[4];
    struct homography map = homography_onto((struct rect){-5, 7, 60, 90}, to);
    homography_corners(&map, (struct rect){-5, 7, 60, 90}, got);
    for (int i = 0; i < 4; i++)
        ck_assert(fabs(got[i].x - to[i].x) < 1e-9 && fabs(got[i].y - to[i].y) < 1e-9);
}
END_TEST

START_TEST(the_srgb_curve_goes_on_past_white)
{
    static struct span span;
    struct picture row = picture_new(PIXELS_FLOAT, 200, 1);
    EACH_ISA (isa) {
        for (int x = 0; x < row.width; x++)
            picture_set(&row, x, 0, (struct exact){{0.001 * pow(1.09, x), 0, 0, 1}});
        span_from_picture(&span, &row);
        ISA_CHOSEN(adjust_kernels)
            ->adjust(&span, (struct run){.end = row.width}, (struct adjustment){.kind = ADJUST_TO_LINEAR});
        span_to_picture(&span, &row);
        for (int x = 0; x < row.width; x++) {
            double want = exact_to_linear(0.001 * pow(1.09, x));
            ck_assert_double_eq_tol(picture_get(&row, x, 0).v[0], want, 3e-6 * fmax(1, want));
        }
    }
    picture_free(&row);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, resampling_matches_its_definition, 0, 75);
    tcase_add_loop_test(tests, a_warp_mixes_the_four_nearest_pixels, 0, 24);
    tcase_add_test(tests, a_homography_takes_corners_to_corners);
    tcase_add_test(tests, the_srgb_curve_goes_on_past_white);
}
