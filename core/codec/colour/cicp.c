#include "core/codec/colour/cicp.h"

#include <math.h>

#include "core/runtime/numbers.h"

/* Of diffuse white in HDR pictures, after ITU-R BT.2408. */
static const double WHITE_NITS = 203, WHITE_HLG_SIGNAL = 0.75;

double srgb_to_light(double signal)
{
    return signal <= 0.04045 ? signal / 12.92 : pow((signal + 0.055) / 1.055, 2.4);
}

/* BT.709 and BT.2020 give a camera's curve, but a display shows their signal by BT.1886, as browsers do. */
static double video_to_light(double signal)
{
    return pow(signal, 2.4);
}

static double gamma_22_to_light(double signal)
{
    return pow(signal, 2.2);
}

static double gamma_28_to_light(double signal)
{
    return pow(signal, 2.8);
}

static double linear_to_light(double signal)
{
    return signal;
}

static double pq_to_light(double signal)
{
    double root = pow(signal, 1 / 78.84375);
    return pow(fmax(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root), 1 / 0.1593017578125) * 10000 /
           WHITE_NITS;
}

static double hlg_to_scene(double signal)
{
    return signal <= 0.5 ? signal * signal / 3 : (exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12;
}

static double hlg_to_light(double signal)
{
    return hlg_to_scene(signal) / hlg_to_scene(WHITE_HLG_SIGNAL);
}

static double (*const transfers[])(double) = {
    [1] = video_to_light,  [4] = gamma_22_to_light, [5] = gamma_28_to_light, [6] = video_to_light,
    [8] = linear_to_light, [13] = srgb_to_light,    [14] = video_to_light,   [15] = video_to_light,
    [16] = pq_to_light,    [18] = hlg_to_light,
};

static const struct gamut {
    double white[2], red[2], green[2], blue[2];
} gamuts[] = {
    [1] = {{0.3127, 0.3290}, {0.640, 0.330}, {0.300, 0.600}, {0.150, 0.060}},  /* BT.709 and sRGB */
    [5] = {{0.3127, 0.3290}, {0.640, 0.330}, {0.290, 0.600}, {0.150, 0.060}},  /* PAL */
    [6] = {{0.3127, 0.3290}, {0.630, 0.340}, {0.310, 0.595}, {0.155, 0.070}},  /* NTSC */
    [9] = {{0.3127, 0.3290}, {0.708, 0.292}, {0.170, 0.797}, {0.131, 0.046}},  /* BT.2020 */
    [11] = {{0.3140, 0.3510}, {0.680, 0.320}, {0.265, 0.690}, {0.150, 0.060}}, /* DCI-P3 */
    [12] = {{0.3127, 0.3290}, {0.680, 0.320}, {0.265, 0.690}, {0.150, 0.060}}, /* Display P3 */
};

static cmsCIExyY chromaticity(const double xy[2])
{
    return (cmsCIExyY){xy[0], xy[1], 1};
}

bool cicp_look_up(const uint8_t codes[4], struct cicp_space *space)
{
    int primaries = codes[0], transfer = codes[1], matrix = codes[2];
    if (primaries >= COUNT_OF(gamuts) || gamuts[primaries].white[0] == 0 || transfer >= COUNT_OF(transfers) ||
        !transfers[transfer] || matrix != 0)
        return false;
    const struct gamut *gamut = &gamuts[primaries];
    *space = (struct cicp_space){
        .white = chromaticity(gamut->white),
        .primaries = {chromaticity(gamut->red), chromaticity(gamut->green), chromaticity(gamut->blue)},
        .to_light = transfers[transfer],
        .scene_referred = transfers[transfer] == hlg_to_light,
        .full_range = codes[3] != 0,
    };
    return true;
}

double cicp_light(const struct cicp_space *space, double sample)
{
    double signal = space->full_range ? sample : (sample * 255 - 16) / 219;
    return space->to_light(CLAMP(signal, 0, 1));
}
