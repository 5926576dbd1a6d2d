/* Any file, through its outline, its header, its decoder and its colour profile. */
#include "core/codec/colour.h"
#include "core/codec/inspect.h"
#include "core/simd/isa.h"
#include "server/source/ending.h"
#include "tests/fuzz/require.h"

enum { MAX_PIXELS = 1 << 17, BLOCK_ROWS = 16 };

static const struct deadline never;

static bool read_rows(struct decoder *decoder, const struct colour_transform *transform,
                      const struct picture *picture, int step, struct error *error)
{
    uint8_t *converted = aligned_alloc(64, picture->stride);
    bool ok = true;
    for (int top = 0; top < picture->height && ok; top += step) {
        ok = decoder_read(decoder, picture, top, MIN(top + step, picture->height), error);
        if (ok && transform)
            colour_transform_row(transform, picture_row(picture, top), converted, picture->width);
    }
    free(converted);
    return ok;
}

static bool decode(const struct image_header *header, double wanted_scale, struct error *error)
{
    struct decode_plan plan = decode_plan(header, wanted_scale);
    if (is_planar(plan.planes) && !header->has_profile && header->nbytes / 4 % 2)
        plan.format = plan.planes;
    struct picture picture = picture_shaped(plan.format, plan.width, plan.height);
    picture.row_mask = plan.streams ? 2 * BLOCK_ROWS - 1 : ALL_ROWS;
    picture.pixels = aligned_alloc(64, picture_nbytes(&picture));
    struct colour_transform *transform;
    REQUIRE(colour_transform_acquire(header, plan.format, &transform, error));
    struct decoder *decoder = decoder_open(header, &plan, &never, error);
    bool ok =
        decoder && read_rows(decoder, transform, &picture, plan.streams ? BLOCK_ROWS : plan.height, error);
    decoder_close(decoder);
    colour_transform_release(transform);
    free(picture.pixels);
    return ok;
}

static bool use_file(const uint8_t *bytes, size_t nbytes, struct error *error)
{
    struct image_header header;
    if (!image_read_header(bytes, nbytes, &header, error))
        return false;
    REQUIRE(header.width >= 1 && header.height >= 1 && header.orientation >= 1 && header.orientation <= 8);
    if ((double)header.width * header.height > MAX_PIXELS)
        return true;
    return decode(&header, 0.6 / (1 << nbytes % 4), error) &&
           image_inspect(&header, &never, &(struct inspection){0}, error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    enum isa isa = size % ISA_COUNT;
    isa_choose(isa_supported(isa) ? isa : ISA_PORTABLE);
    (void)file_is_cut_off(data, size);
    struct error error = {0};
    REQUIRE(use_file(data, size, &error) || error.status == STATUS_BAD_IMAGE ||
            error.status == STATUS_UNSUPPORTED_FORMAT);
    return 0;
}
