#include "core/filter/attention.h"

#include <math.h>

/* Brightness, the two colour differences and alpha, from about -1 to 1. */
typedef float opponent __attribute__((vector_size(4 * sizeof(float))));
enum { LUMA, BLUENESS, REDNESS, ALPHA };

static opponent opponent_at(const struct picture *picture, int x, int y)
{
    const uint8_t *p =
        picture_row(picture, CLAMP(y, 0, picture->height - 1)) + 4 * (size_t)CLAMP(x, 0, picture->width - 1);
    float r = p[0], g = p[1], b = p[2], luma = 0.299f * r + 0.587f * g + 0.114f * b;
    return (opponent){luma, 0.564f * (b - luma), 0.713f * (r - luma), p[3]} * (1 / 255.0f);
}

static opponent mean_colour(const struct picture *picture)
{
    opponent sum = {0};
    for (int y = 0; y < picture->height; y++)
        for (int x = 0; x < picture->width; x++)
            sum += opponent_at(picture, x, y);
    return sum / (float)(picture->width * picture->height);
}

static float squared(float value)
{
    return value * value;
}

static float chroma_squared(opponent colour)
{
    return squared(colour[BLUENESS]) + squared(colour[REDNESS]);
}

/* A corner or a speck counts fully, and a straight edge such as a horizon little. */
static float detail_at(const struct picture *picture, int x, int y, opponent own)
{
    static const opponent weights = {1, 1.5f, 1.5f, 0.5f};
    opponent across = (opponent_at(picture, x - 1, y) + opponent_at(picture, x + 1, y) - 2 * own) * weights;
    opponent down = (opponent_at(picture, x, y - 1) + opponent_at(picture, x, y + 1) - 2 * own) * weights;
    float a = 0, d = 0;
    for (int i = 0; i < 4; i++) {
        a += fabsf(across[i]);
        d += fabsf(down[i]);
    }
    float strength = MIN(a, d) + 0.25f * MAX(a, d);
    return strength / (strength + 0.12f);
}

/* Skin of any lightness has about one hue, so its colour differences are in proportion to its brightness. */
static float skin_likeness(opponent colour)
{
    float luma = MAX(colour[LUMA], 0.12f), blueness = colour[BLUENESS] / luma,
          redness = colour[REDNESS] / luma;
    float strength = 0.82f * redness - 0.57f * blueness, off_hue = 0.57f * redness + 0.82f * blueness;
    float distance = squared((strength - 0.24f) / 0.17f) + squared(off_hue / 0.05f);
    return colour[LUMA] > 0.12f ? MAX(1 - distance, 0) : 0;
}

static float score_at(const struct picture *picture, int x, int y, opponent mean)
{
    opponent own = opponent_at(picture, x, y);
    float detail = detail_at(picture, x, y, own);
    /* A sky or a lawn is saturated too, but not unlike the picture as a whole. */
    float vividness = MIN(25 * MIN(chroma_squared(own), chroma_squared(own - mean)), 1);
    /* Of a person's skin the face is highest, and a bare wall of that colour has no detail. */
    float skin = skin_likeness(own) * (1.5f - (float)y / (float)picture->height) * (0.25f + detail);
    return squared(detail + vividness * (0.4f + detail) + 1.8f * skin);
}

void find_interest(const struct picture *small, struct interest *interest)
{
    *interest = (struct interest){.columns.count = small->width, .rows.count = small->height};
    opponent mean = mean_colour(small);
    for (int y = 0; y < small->height; y++) {
        for (int x = 0; x < small->width; x++) {
            float score = score_at(small, x, y, mean);
            interest->columns.parts[x] += score;
            interest->rows.parts[y] += score;
        }
    }
}

/* The integral of 2 - t^2 - t^8, by which a window values its middle and hardly its very edges. */
static double value_up_to(double t)
{
    t = CLAMP(t, -1, 1);
    double cube = t * t * t;
    return 2 * t - cube / 3 - cube * cube * cube / 9;
}

static double value_within(const struct profile *profile, double centre, double window)
{
    double value = 0, before = value_up_to(-centre * 2 / window);
    for (int i = 0; i < profile->count; i++) {
        double after = value_up_to(((i + 1.0) / profile->count - centre) * 2 / window);
        value += (profile->parts[i] + 1e-3) * (after - before);
        before = after;
    }
    return value;
}

double best_centre(const struct profile *profile, double window)
{
    enum { STEPS = 64 };
    /* Photographers put their subjects near the middle, so a window must gain this much to go to an end. */
    static const double CENTRAL_BIAS = 0.1;
    double best = 0.5, best_value = 0;
    for (int i = -STEPS; i <= STEPS && window < 1; i++) {
        double away = (double)i / STEPS, centre = 0.5 + away * (1 - window) / 2;
        double value = value_within(profile, centre, window) * (1 - CENTRAL_BIAS * away * away);
        if (value > best_value) {
            best = centre;
            best_value = value;
        }
    }
    return best;
}
