/* TIFF, by libtiff: the first page. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tiffio.h>

#include "server/helper/formats/lab.h"
#include "server/helper/formats/reading.h"
#include "server/helper/grants.h"

/* A chunk is a tile or a strip. */
struct tiff_page {
    const struct work *work;
    TIFF *tiff;
    uint32_t width, height, chunk_width, chunk_height;
    uint16_t bits, samples, sample_format, photometric, planar, compression;
    int colours; /* Samples before the extra ones. */
    int alpha;   /* Which sample it is, or 0. */
};

static char complaint[120];

__attribute__((format(printf, 2, 0))) static void note_error(const char *module, const char *format,
                                                             va_list arguments)
{
    (void)module;
    vsnprintf(complaint, sizeof complaint, format, arguments);
}

static bool fail_as_told(const struct work *work)
{
    return strstr(complaint, "Read error") || strstr(complaint, "read TIFF directory") ||
                   strstr(complaint, "Failed to read directory")
               ? truncated(work)
               : damaged(work, complaint);
}

static uint16_t short_field(TIFF *tiff, uint32_t tag, uint16_t otherwise)
{
    TIFFGetField(tiff, tag, &otherwise);
    return otherwise;
}

/* Most makers put a small preview first, and the sensor's data in a directory under it. */
static bool is_camera_raw(const struct tiff_page *page)
{
    enum { LINEAR_RAW = 34892 };
    uint32_t kind = 0;
    uint16_t count;
    void *value;
    TIFFGetField(page->tiff, TIFFTAG_SUBFILETYPE, &kind);
    return page->photometric == PHOTOMETRIC_CFA || page->photometric == LINEAR_RAW ||
           TIFFGetField(page->tiff, TIFFTAG_DNGVERSION, &value) ||
           (kind & FILETYPE_REDUCEDIMAGE && TIFFGetField(page->tiff, TIFFTAG_SUBIFD, &count, &value));
}

static struct tiff_page read_tags(const struct work *work, TIFF *tiff)
{
    struct tiff_page page = {.work = work,
                             .tiff = tiff,
                             .bits = short_field(tiff, TIFFTAG_BITSPERSAMPLE, 1),
                             .samples = short_field(tiff, TIFFTAG_SAMPLESPERPIXEL, 1),
                             .sample_format = short_field(tiff, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT),
                             .planar = short_field(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG),
                             .compression = short_field(tiff, TIFFTAG_COMPRESSION, COMPRESSION_NONE)};
    page.photometric =
        short_field(tiff, TIFFTAG_PHOTOMETRIC, page.samples < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB);
    TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &page.width);
    TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &page.height);
    page.chunk_width = page.width;
    TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &page.chunk_width);
    TIFFGetFieldDefaulted(tiff, TIFFIsTiled(tiff) ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP,
                          &page.chunk_height);
    bool single = page.photometric <= PHOTOMETRIC_MINISBLACK || page.photometric == PHOTOMETRIC_PALETTE;
    page.colours = page.photometric == PHOTOMETRIC_SEPARATED ? 4 : single ? 1 : 3;
    page.alpha = page.samples > page.colours && page.colours < 4 ? page.colours : 0;
    return page;
}

static bool is_float(const struct tiff_page *page)
{
    return page->sample_format == SAMPLEFORMAT_IEEEFP;
}

/* libtiff would convert these for a display that is not sRGB. */
static bool is_lab(const struct tiff_page *page)
{
    return page->photometric == PHOTOMETRIC_CIELAB && page->samples >= page->colours && !is_float(page) &&
           (page->bits == 8 || page->bits == 16);
}

/* The others go through libtiff's RGBA interface, which has only 8 bits, and multiplies by alpha. */
static bool has_plain_samples(const struct tiff_page *page)
{
    if (is_lab(page))
        return true;
    bool plain_colours = page->photometric == PHOTOMETRIC_MINISBLACK ||
                         page->photometric == PHOTOMETRIC_RGB || page->photometric == PHOTOMETRIC_SEPARATED;
    return plain_colours && page->samples >= page->colours &&
           (is_float(page)
                ? (page->bits == 16 || page->bits == 32) && page->colours < 4
                : page->sample_format != SAMPLEFORMAT_INT && (page->bits == 8 || page->bits == 16));
}

/* An extra sample of no stated kind is alpha too, as game engines and libvips take it. */
static bool alpha_is_associated(const struct tiff_page *page)
{
    uint16_t count = 0, *kinds;
    TIFFGetField(page->tiff, TIFFTAG_EXTRASAMPLES, &count, &kinds);
    return count > 0 && kinds[0] == EXTRASAMPLE_ASSOCALPHA;
}

static double chunk_nbytes(const struct tiff_page *page)
{
    return (double)(TIFFIsTiled(page->tiff) ? TIFFTileSize64(page->tiff) : TIFFStripSize64(page->tiff));
}

static bool describe(const struct tiff_page *page)
{
    const struct work *work = page->work;
    bool plain = has_plain_samples(page);
    char reason[1024];
    if (is_camera_raw(page))
        return unsupported(work, "a camera raw file");
    if (!TIFFIsCODECConfigured(page->compression) || (!plain && !TIFFRGBAImageOK(page->tiff, reason)))
        return unsupported(work, "a TIFF with an unusual compression or kind of sample");
    if (!state_size(work, page->width, page->height, !plain ? 8 : is_float(page) ? 32 : page->bits))
        return false;
    struct file_facts *facts = facts_of(work);
    facts->orientation = short_field(page->tiff, TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT);
    facts->opaque = !page->alpha;
    facts->premultiplied = page->alpha && (!plain || alpha_is_associated(page));
    facts->model = plain && page->colours == 4                   ? MODEL_CMYK
                   : page->photometric <= PHOTOMETRIC_MINISBLACK ? MODEL_GREY
                                                                 : MODEL_RGB;
    uint32_t nbytes;
    void *profile;
    if (!is_lab(page) && TIFFGetField(page->tiff, TIFFTAG_ICCPROFILE, &nbytes, &profile))
        state_profile(work, profile, nbytes);
    /* A chunk, widened or in its codec's own buffer; and the compressed bytes. */
    state_cost(work, chunk_nbytes(page) * 4 + (double)work->job->input_nbytes + LIBRARY_STATE_NBYTES,
               is_lab(page) ? COST_MODELLED_FORMAT : COST_DEFLATED_FORMAT);
    return true;
}

/* From the end, since they grow in place. */
static void widen_halves(void *chunk, size_t count)
{
    while (count-- > 0) {
        float value = half_to_float(((uint16_t *)chunk)[count]);
        memcpy((uint8_t *)chunk + count * sizeof value, &value, sizeof value);
    }
}

static void place_chunk(const struct tiff_page *page, const uint8_t *chunk, struct rect area, int first,
                        int count)
{
    size_t sample_nbytes = pixel_nbytes(page->work) / 4;
    for (int y = area.top; y < area.bottom; y++) {
        const uint8_t *row = chunk + (size_t)(y - area.top) * page->chunk_width * count * sample_nbytes;
        for (int sample = first; sample < first + count && sample < page->colours + !!page->alpha; sample++)
            copy_channel(page->work, result_at(page->work, area.left, y), sample < page->colours ? sample : 3,
                         row + (sample - first) * sample_nbytes, count, rect_width(area));
    }
}

static bool read_chunk(const struct tiff_page *page, uint8_t *chunk, uint32_t x, uint32_t y, uint16_t plane)
{
    TIFF *tiff = page->tiff;
    tmsize_t nbytes = TIFFIsTiled(tiff)
                          ? TIFFReadTile(tiff, chunk, x, y, 0, plane)
                          : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, y, plane), chunk, -1);
    if (nbytes <= 0)
        return false;
    if (is_float(page) && page->bits == 16)
        widen_halves(chunk, (size_t)nbytes / 2);
    struct rect area = rect_at((int)x, (int)y, (int)MIN(page->chunk_width, page->width - x),
                               (int)MIN(page->chunk_height, page->height - y));
    place_chunk(page, chunk, area, plane, page->planar == PLANARCONFIG_SEPARATE ? 1 : page->samples);
    return true;
}

/* A TIFF's a and b are signed, and flipping the top bit moves them to the middle of their range. */
static void convert_lab(const struct tiff_page *page)
{
    uint8_t *bytes = page->work->result;
    uint16_t *words = page->work->result;
    size_t count = (size_t)page->width * page->height;
    for (size_t i = 0; i < 4 * count; i += 4) {
        for (int c = 1; c <= 2; c++) {
            if (page->bits == 16)
                words[i + c] ^= 0x8000;
            else
                bytes[i + c] ^= 0x80;
        }
    }
    lab_to_srgb(page->work->result, count, page->bits, false);
}

static bool read_samples(const struct tiff_page *page)
{
    uint8_t *chunk = calloc(2, (size_t)chunk_nbytes(page));
    int planes = page->planar == PLANARCONFIG_SEPARATE ? page->colours + !!page->alpha : 1;
    bool sound = page->chunk_width > 0 && page->chunk_height > 0;
    for (int plane = 0; plane < planes; plane++)
        for (uint64_t y = 0; y < page->height && sound; y += page->chunk_height)
            for (uint64_t x = 0; x < page->width && sound; x += page->chunk_width)
                sound = read_chunk(page, chunk, (uint32_t)x, (uint32_t)y, (uint16_t)plane);
    free(chunk);
    if (sound && is_lab(page))
        convert_lab(page);
    return sound && complete_channels(page->work);
}

static bool decode(const struct tiff_page *page)
{
    /* Asking for the file's own orientation leaves the rows as they are stored. */
    bool sound = has_plain_samples(page)
                     ? read_samples(page)
                     : TIFFReadRGBAImageOriented(page->tiff, page->width, page->height, page->work->result,
                                                 facts_of(page->work)->orientation, true);
    return sound || fail_as_told(page->work);
}

bool read_tiff(const struct work *work)
{
    TIFFSetWarningHandler(NULL);
    TIFFSetErrorHandler(note_error);
    /* Without "m" it would ask for a shared mapping. */
    TIFF *tiff = TIFFOpen(INPUT_PATH, "rm");
    if (!tiff)
        return fail_as_told(work);
    struct tiff_page page = read_tags(work, tiff);
    bool done = describe(&page) && (!work->result || decode(&page));
    TIFFClose(tiff);
    return done;
}
