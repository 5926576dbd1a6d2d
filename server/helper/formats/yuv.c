#include "server/helper/formats/yuv.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DIVISOR = 8 };

int orientation_of(int anticlockwise_turns, int mirror)
{
    static const uint8_t orientations[4][3] = {{1, 4, 2}, {8, 5, 7}, {3, 2, 4}, {6, 7, 5}};
    return orientations[anticlockwise_turns & 3][mirror + 1];
}

struct rect clean_aperture(int width, int height, const uint32_t clap[8])
{
    struct rect whole = rect_at(0, 0, width, height);
    if (!clap[1] || !clap[3] || !clap[5] || !clap[7])
        return whole;
    double across = round((double)clap[0] / clap[1]), down = round((double)clap[2] / clap[3]);
    double left = floor((width - across) / 2 + (double)(int32_t)clap[4] / clap[5]);
    double top = floor((height - down) / 2 + (double)(int32_t)clap[6] / clap[7]);
    if (across < 1 || down < 1 || across > width || down > height)
        return whole;
    return rect_at((int)CLAMP(left, 0, width - across), (int)CLAMP(top, 0, height - down), (int)across,
                   (int)down);
}

void offer_shrinking(const struct work *work, int x_multiple, int y_multiple)
{
    struct file_facts *facts = facts_of(work);
    if (facts->opaque && facts->depth == 8)
        facts->more.most_divisor =
            (uint8_t)(1 << __builtin_ctz((unsigned)(x_multiple | y_multiple | MOST_DIVISOR)));
}

struct plane {
    uint8_t *samples;
    size_t stride;
    int width, height;
};

static inline void average_across(const uint16_t *sums, uint8_t *to, int count, int across, int shift)
{
    for (int x = 0; x < count; x++) {
        uint16_t sum = (uint16_t)(1 << shift >> 1);
        for (int i = 0; i < across; i++)
            sum += sums[x * across + i];
        to[x] = (uint8_t)(sum >> shift);
    }
}

/* Averages boxes of `across` by `down`, which are powers of two. The last row and column repeat. */
static void shrink_plane(struct plane from, struct plane to, int across, int down)
{
    uint16_t *sums = malloc((size_t)MAX(to.width * across, from.width) * sizeof *sums);
    int shift = __builtin_ctz((unsigned)(across * down));
    for (int y = 0; y < to.height; y++) {
        memset(sums, 0, (size_t)from.width * sizeof *sums);
        for (int i = 0; i < down; i++) {
            const uint8_t *row = from.samples + (size_t)MIN(y * down + i, from.height - 1) * from.stride;
            for (int x = 0; x < from.width; x++)
                sums[x] += row[x];
        }
        for (int x = from.width; x < to.width * across; x++)
            sums[x] = sums[from.width - 1];
        /* The usual widths are constants, so that the loop is vectorised. */
        if (across == 1)
            average_across(sums, to.samples + y * to.stride, to.width, 1, shift);
        else if (across == 2)
            average_across(sums, to.samples + y * to.stride, to.width, 2, shift);
        else
            average_across(sums, to.samples + y * to.stride, to.width, across, shift);
    }
    free(sums);
}

/* Shrinking before converting leaves a quarter of the pixels or fewer to convert, and no chroma to enlarge.
 */
static avifImage *shrunk(const avifImage *image, int divisor)
{
    avifPixelFormatInfo info;
    avifGetPixelFormatInfo(image->yuvFormat, &info);
    int width = (int)image->width, height = (int)image->height;
    avifImage *small = avifImageCreate(DIVIDE_UP(width, divisor), DIVIDE_UP(height, divisor), 8,
                                       info.monochrome ? AVIF_PIXEL_FORMAT_YUV400 : AVIF_PIXEL_FORMAT_YUV444);
    small->yuvRange = image->yuvRange;
    small->colorPrimaries = image->colorPrimaries;
    small->matrixCoefficients = image->matrixCoefficients;
    bool allocated = avifImageAllocatePlanes(small, AVIF_PLANES_YUV) == AVIF_RESULT_OK;
    for (int i = 0; allocated && i < (info.monochrome ? 1 : 3); i++) {
        int x_step = i ? 1 << info.chromaShiftX : 1, y_step = i ? 1 << info.chromaShiftY : 1;
        shrink_plane(
            (struct plane){image->yuvPlanes[i], image->yuvRowBytes[i], DIVIDE_UP(width, x_step),
                           DIVIDE_UP(height, y_step)},
            (struct plane){small->yuvPlanes[i], small->yuvRowBytes[i], (int)small->width, (int)small->height},
            divisor / x_step, divisor / y_step);
    }
    return small;
}

static bool convert(const struct work *work, const avifImage *image, struct rect area)
{
    const struct decode_plan *plan = &work->job->plan;
    struct rect shown = rect_overlap(area, rect_at(0, 0, plan->width, plan->height));
    if (rect_is_empty(shown))
        return true;
    bool whole = rect_holds(shown, area);
    size_t nbytes = pixel_nbytes(work);
    avifRGBImage rgb;
    avifRGBImageSetDefaults(&rgb, image);
    rgb.depth = 2 * (uint32_t)nbytes;
    rgb.alphaPremultiplied = image->alphaPremultiplied;
    rgb.rowBytes = (uint32_t)nbytes * (whole ? (uint32_t)plan->width : image->width);
    rgb.pixels = whole ? result_at(work, area.left, area.top) : malloc((size_t)rgb.rowBytes * image->height);
    bool converted = avifImageYUVToRGB(image, &rgb) == AVIF_RESULT_OK;
    if (whole)
        return converted;
    for (int y = shown.top; y < shown.bottom && converted; y++)
        memcpy(result_at(work, shown.left, y),
               rgb.pixels + (size_t)(y - area.top) * rgb.rowBytes + (shown.left - area.left) * nbytes,
               rect_width(shown) * nbytes);
    free(rgb.pixels);
    return converted;
}

bool place_planes(const struct work *work, const avifImage *image, int left, int top)
{
    int divisor = (int)lround(1 / work->job->plan.scale);
    if (divisor > 1 && image->depth != 8)
        return false;
    avifImage *small = divisor > 1 ? shrunk(image, divisor) : NULL;
    image = small ? small : image;
    bool placed =
        convert(work, image, rect_at(left / divisor, top / divisor, (int)image->width, (int)image->height));
    if (small)
        avifImageDestroy(small);
    return placed;
}
