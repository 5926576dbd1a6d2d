#include "core/filter/colour_filters.h"

#include <math.h>

typedef double square[3][3];

static const square ROUGH_GREY = {{0.213, 0.715, 0.072}, {0.213, 0.715, 0.072}, {0.213, 0.715, 0.072}};
static const square GREY = {{0.2126, 0.7152, 0.0722}, {0.2126, 0.7152, 0.0722}, {0.2126, 0.7152, 0.0722}};
static const square SEPIA = {{0.393, 0.769, 0.189}, {0.349, 0.686, 0.168}, {0.272, 0.534, 0.131}};
static const square QUARTER_HUE = {{-0.213, -0.715, 0.928}, {0.143, 0.140, -0.283}, {-0.787, 0.715, 0.072}};

static struct colour_matrix ramp(double slope, double offset)
{
    float s = (float)slope, o = (float)offset;
    return (struct colour_matrix){{{s, 0, 0, o}, {0, s, 0, o}, {0, 0, s, o}}};
}

static struct colour_matrix plus(struct colour_matrix matrix, const square other, double amount)
{
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            matrix.rows[row][column] += (float)(amount * other[row][column]);
    return matrix;
}

static struct colour_matrix towards(const square other, double amount)
{
    return plus(ramp(1 - amount, 0), other, amount);
}

struct colour_matrices colour_matrices_of(const struct colour_filters *filters)
{
    double angle = filters->hue_rotate * M_PI / 180;
    const struct {
        bool is_active;
        struct colour_matrix matrix;
    } steps[MAX_COLOUR_MATRICES] = {
        {filters->brightness != 1, ramp(filters->brightness, 0)},
        {filters->contrast != 1, ramp(filters->contrast, (1 - filters->contrast) / 2)},
        {filters->saturate != 1, towards(ROUGH_GREY, 1 - filters->saturate)},
        {angle != 0, plus(towards(ROUGH_GREY, 1 - cos(angle)), QUARTER_HUE, sin(angle))},
        {filters->grayscale != 0, towards(GREY, filters->grayscale)},
        {filters->sepia != 0, towards(SEPIA, filters->sepia)},
        {filters->invert != 0, ramp(1 - 2 * filters->invert, filters->invert)},
    };
    struct colour_matrices matrices = {0};
    for (int i = 0; i < MAX_COLOUR_MATRICES; i++)
        if (steps[i].is_active)
            matrices.items[matrices.count++] = steps[i].matrix;
    return matrices;
}
