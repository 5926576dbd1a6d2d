/* TGA, Radiance HDR and the PNG in an icon, by stb_image. */
#include <stb_image.h>
#include <stdlib.h>
#include <string.h>

#include "server/helper/formats/reading.h"

/* stb_image makes up the rest of a file that ends early, so the file is fed to it in a way that notices. */
struct feed {
    struct cursor file;
    const char *buffer; /* stb_image's own, which it refills without needing all of it. */
};

static int feed_read(void *context, char *to, int nbytes)
{
    struct feed *feed = context;
    feed->buffer = feed->buffer ? feed->buffer : to;
    size_t wanted = to == feed->buffer ? CLAMP(feed->file.left, 1, (size_t)nbytes) : (size_t)nbytes;
    struct cursor part = take(&feed->file, wanted);
    memcpy(to, part.at, part.left);
    return (int)part.left;
}

static void feed_skip(void *context, int nbytes)
{
    take(&((struct feed *)context)->file, (uint64_t)nbytes);
}

static int feed_has_ended(void *context)
{
    return ((struct feed *)context)->file.left == 0;
}

static const stbi_io_callbacks callbacks = {feed_read, feed_skip, feed_has_ended};

static bool describe(const struct work *work, struct cursor file, int depth)
{
    int width, height, channels;
    if (!stbi_info_from_memory(file.at, (int)MIN(file.left, INT32_MAX), &width, &height, &channels))
        return damaged(work, NULL);
    if (!state_size(work, width, height, depth))
        return false;
    facts_of(work)->opaque = channels % 2;
    /* It decodes to a buffer of its own, and may convert that into another. */
    state_cost(work, pixel_count(work) * (depth == 8 ? 8 : 16) + 2.0 * (double)file.left, COST_STORED_FORMAT);
    return true;
}

static bool decode(const struct work *work, struct cursor file)
{
    struct feed feed = {file, NULL};
    int width = 0, height = 0, channels;
    void *pixels = facts_of(work)->depth == 8
                       ? (void *)stbi_load_from_callbacks(&callbacks, &feed, &width, &height, &channels, 4)
                       : stbi_loadf_from_callbacks(&callbacks, &feed, &width, &height, &channels, 4);
    bool sound = pixels && width == facts_of(work)->width && height == facts_of(work)->height;
    if (sound)
        memcpy(work->result, pixels, work->job->result_nbytes);
    stbi_image_free(pixels);
    return feed.file.overrun ? truncated(work) : sound || damaged(work, stbi_failure_reason());
}

bool read_tga(const struct work *work)
{
    enum { DESCRIPTOR = 17, ALPHA_BITS = 15, RIGHT_TO_LEFT = 16 };
    if (!describe(work, whole_file(work), 8))
        return false;
    facts_of(work)->orientation = work->input[DESCRIPTOR] & RIGHT_TO_LEFT ? 2 : 1;
    if (!work->result)
        return true;
    if (!decode(work, whole_file(work)))
        return false;
    if (!(work->input[DESCRIPTOR] & ALPHA_BITS))
        ignore_unused_alpha(work);
    return true;
}

bool read_hdr(const struct work *work)
{
    if (memmem(work->input, MIN(work->job->input_nbytes, 4096), "32-bit_rle_xyze", 15))
        return unsupported(work, "a Radiance picture in XYZ");
    return describe(work, whole_file(work), 32) && (!work->result || decode(work, whole_file(work)));
}

bool read_png_within(const struct work *work, const uint8_t *bytes, size_t nbytes)
{
    struct cursor file = {bytes, nbytes, false};
    if (!describe(work, file, 8))
        return false;
    facts_of(work)->opaque = false;
    facts_of(work)->more.heap_nbytes *= 3;
    return !work->result || decode(work, file);
}
