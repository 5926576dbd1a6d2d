#include "server/helper/formats/lab.h"

#include <math.h>
#include <stdint.h>

#include "core/runtime/numbers.h"

static float uncompressed(float value)
{
    const float knee = 6 / 29.0f;
    return value > knee ? value * value * value : 3 * knee * knee * (value - 4 / 29.0f);
}

static float encoded(float light)
{
    return light > 0.0031308f ? 1.055f * powf(MIN(light, 1), 1 / 2.4f) - 0.055f : MAX(12.92f * light, 0);
}

/* `lab` has 100 taken from its lightness, so that white is all zero. */
static void convert(const float lab[3], float rgb[3])
{
    /* From XYZ as shares of D50's white, by Bradford's adaptation. */
    static const float matrix[3][3] = {{3.021730f, -1.616867f, -0.404863f},
                                       {-0.943748f, 1.916142f, 0.027606f},
                                       {0.069371f, -0.228991f, 1.159620f}};
    float middle = 1 + lab[0] / 116;
    float x = uncompressed(middle + lab[1] / 500), y = uncompressed(middle),
          z = uncompressed(middle - lab[2] / 200);
    for (int i = 0; i < 3; i++)
        rgb[i] = encoded(matrix[i][0] * x + matrix[i][1] * y + matrix[i][2] * z);
}

void lab_to_srgb(void *pixels, size_t count, int depth, bool on_white)
{
    uint8_t *bytes = pixels;
    uint16_t *words = pixels;
    float full = (float)((1 << depth) - 1), per_code = 256 / (full + 1);
    for (size_t i = 0; i < 4 * count; i += 4) {
        float stored[4], rgb[3];
        for (int c = 0; c < 4; c++)
            stored[c] = (float)(depth == 16 ? words[i + c] : bytes[i + c]);
        float gain = on_white && stored[3] > 0 ? full / stored[3] : 1;
        convert((float[]){(stored[0] / full - 1) * 100 * gain, (stored[1] * per_code - 128) * gain,
                          (stored[2] * per_code - 128) * gain},
                rgb);
        for (int c = 0; c < 3; c++) {
            if (depth == 16)
                words[i + c] = (uint16_t)(rgb[c] * full + 0.5f);
            else
                bytes[i + c] = (uint8_t)(rgb[c] * full + 0.5f);
        }
    }
}
