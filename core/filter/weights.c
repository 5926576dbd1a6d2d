#include "core/filter/weights.h"

#include <stdbool.h>
#include <string.h>

/* How many source pixels one unit of the filter's curve spans. */
static double stretch_of(const struct axis *axis)
{
    return axis->filter == FILTER_GAUSSIAN ? axis->sigma : MAX(axis->step, 1);
}

static double radius_of(const struct axis *axis)
{
    static const double lobes[] = {
        [FILTER_LANCZOS] = 3, [FILTER_CUBIC] = 2, [FILTER_LINEAR] = 1, [FILTER_GAUSSIAN] = GAUSSIAN_RADIUS};
    if (axis->filter == FILTER_NEAREST)
        return 0.5;
    return axis->filter == FILTER_BOX ? (axis->step + 1) / 2
                                      : MAX(lobes[axis->filter] * stretch_of(axis), 0.5);
}

/* sinc(x) sinc(x / 3) as its zeros times a fitted remainder: within 2e-6, and far faster than sines. */
static float lanczos(float x)
{
    float q = MIN(x * x, 9), last_zero = 1 - q * (1 / 9.0f);
    float high = (4.23797199e-07f * q - 1.89903952e-05f) * q + 0.000420269741f;
    float low = (0.0588810222f - 0.00604404855f * q) * q - 0.355468207f;
    return (1 - q) * (1 - q * 0.25f) * last_zero * last_zero * (1 + q * (low + q * q * q * high));
}

static float catmull_rom(float x)
{
    if (x < 1)
        return (1.5f * x - 2.5f) * x * x + 1;
    return x < 2 ? ((2.5f - 0.5f * x) * x - 4) * x + 2 : 0;
}

/* `distance` is between the two pixels' centres, in source pixels. */
static float weight_at(const struct axis *axis, float distance, float per_pixel)
{
    float x = fabsf(distance) * per_pixel;
    switch (axis->filter) {
    case FILTER_LANCZOS:
        return lanczos(x);
    case FILTER_CUBIC:
        return catmull_rom(x);
    case FILTER_LINEAR:
        return MAX(1 - x, 0);
    case FILTER_BOX:
        return (float)CLAMP((axis->step + 1) / 2 - fabsf(distance), 0, MIN(axis->step, 1));
    case FILTER_GAUSSIAN:
        return expf(-0.5f * x * x);
    default:
        return 1;
    }
}

static int taps_of(const struct axis *axis)
{
    return (int)ceil(2 * radius_of(axis));
}

struct sweep axis_sweep(const struct axis *axis)
{
    /* The nudge keeps rounding error from deciding for a centre that falls just between two pixels. */
    double origin = axis->origin + axis->step / 2 - radius_of(axis) + 0.5 + 1e-7;
    return (struct sweep){origin, axis->step, axis->low, axis->high,
                          MIN(taps_of(axis), axis->high - axis->low)};
}

size_t weights_nbytes(const struct axis *axis)
{
    return ROUND_UP((size_t)axis->count * (sizeof(int) + axis_sweep(axis).reach * sizeof(float)), 64);
}

/* Where a result pixel's first tap lies: which source pixel, and how far that is from its centre. */
struct filter_phase {
    int start;
    float distance;
};

static struct filter_phase phase_of(const struct axis *axis, const struct sweep *sweep, int i)
{
    int start = (int)floor(sweep->origin + i * sweep->step);
    return (struct filter_phase){start, (float)(start + 0.5 - (axis->origin + (i + 0.5) * axis->step))};
}

static void weigh_pixel(const struct axis *axis, struct filter_phase phase, int first, int reach,
                        float *values)
{
    float per_pixel = (float)(1 / stretch_of(axis));
    double total = 0;
    for (int tap = 0, taps = taps_of(axis); tap < taps; tap++) {
        float weight = weight_at(axis, phase.distance + tap, per_pixel);
        int wanted = phase.start + tap, source = CLAMP(wanted, axis->low, axis->high - 1);
        bool is_zero = source > wanted ? axis->fades_low : source < wanted && axis->fades_high;
        if (!is_zero)
            values[source - first] += weight;
        total += weight;
    }
    float normaliser = (float)(1 / total);
    for (int tap = 0; tap < reach; tap++)
        values[tap] *= normaliser;
}

struct weights weights_compute(const struct axis *axis, void *memory)
{
    /* Sizes are whole numbers, so phases come round again, and a pixel away from the edges can copy
     * another's. */
    struct known_phase {
        float distance;
        const float *values;
    } known[256] = {0};
    struct sweep sweep = axis_sweep(axis);
    int *firsts = memset(memory, 0, weights_nbytes(axis));
    float *values = (float *)(firsts + axis->count);
    bool fits = sweep.reach == taps_of(axis);
    for (int i = 0; i < axis->count; i++) {
        struct filter_phase phase = phase_of(axis, &sweep, i);
        float *own = values + (size_t)i * sweep.reach;
        firsts[i] = sweep_first(&sweep, i);
        bool inside = fits && firsts[i] == phase.start;
        struct known_phase *alike = &known[(int)(fabsf(phase.distance) * COUNT_OF(known)) % COUNT_OF(known)];
        if (inside && alike->values && alike->distance == phase.distance) {
            memcpy(own, alike->values, sweep.reach * sizeof *own);
            continue;
        }
        weigh_pixel(axis, phase, firsts[i], sweep.reach, own);
        *alike = inside ? (struct known_phase){phase.distance, own} : *alike;
    }
    return (struct weights){sweep.reach, firsts, values};
}
