/* Animated WebP out. libwebp's own animation encoder tries several codings of each frame, one at a time. */
#include "core/codec/frames/patch.h"
#include "core/codec/webp/riff.h"

enum { OPENING_NBYTES = RIFF_HEAD_NBYTES + 2 * CHUNK_HEAD_NBYTES + FEATURES_NBYTES + ANIMATION_NBYTES };

/* Noise takes a little over four bytes a pixel, and a small picture mostly its tables. */
static size_t frame_room(int width, int height)
{
    return 5 * (size_t)width * height + 4096;
}

static struct patch_cost cost(const struct encoding *canvas, int width, int height)
{
    struct patch_cost result = still_patch_cost(canvas, width, height);
    result.file_nbytes = frame_room(width, height);
    return result;
}

/* Even an opaque film has alpha in its frames, for the pixels that they leave unchanged. */
static uint8_t *put_opening(uint8_t *to, const struct film *film)
{
    to = put_features(to, OPENING_NBYTES + film->frames_nbytes, IS_ANIMATED | HAS_ALPHA, film->encoding.width,
                      film->encoding.height);
    return put_number(put_number(put_chunk_head(to, "ANIM", ANIMATION_NBYTES), 0, 4), film->loop, 2);
}

static uint8_t *put_frame_head(uint8_t *to, const struct patch *patch, size_t picture_nbytes)
{
    int fields[] = {patch->area.left / 2, patch->area.top / 2, rect_width(patch->area) - 1,
                    rect_height(patch->area) - 1, patch->ticks};
    to = put_chunk_head(to, "ANMF", FRAME_HEAD_NBYTES + picture_nbytes);
    for (int i = 0; i < COUNT_OF(fields); i++)
        to = put_number(to, fields[i], 3);
    return put_number(to, patch->blends ? 0 : REPLACES, 1);
}

/* As in video, a frame that patches the last and soon gives way is coded a little more coarsely. */
static int quality_of(const struct patch *patch, int quality)
{
    enum { FLEETING_TICKS = 100, FINE_QUALITY = 90 };
    bool fleeting = patch->index > 0 && !patch->steady && patch->ticks <= FLEETING_TICKS;
    return fleeting && quality < FINE_QUALITY ? quality - quality / 10 : quality;
}

static uint8_t *put_frame(uint8_t *to, const struct encoding *canvas, const struct patch *patch,
                          const struct deadline *deadline, struct error *error)
{
    struct encoding encoding = *canvas;
    encoding.options.quality = quality_of(patch, canvas->options.quality);
    struct encoded still;
    if (!encode_patch_as_still(&encoding, patch, patch->opaque, deadline, &still, error))
        return NULL;
    const uint8_t *bytes = still.pieces->iov_base;
    bool has_features = memcmp(bytes + RIFF_HEAD_NBYTES, "VP8X", 4) == 0;
    size_t skipped = RIFF_HEAD_NBYTES + (has_features ? CHUNK_HEAD_NBYTES + FEATURES_NBYTES : 0),
           nbytes = still.nbytes - skipped;
    bool fits = CHUNK_HEAD_NBYTES + FRAME_HEAD_NBYTES + nbytes <=
                frame_room(patch->picture.width, patch->picture.height);
    to = fits ? mempcpy(put_frame_head(to, patch, nbytes), bytes + skipped, nbytes) : NULL;
    encoded_free(&still);
    if (!fits)
        fail_memory(error);
    return to;
}

const struct frame_writer frame_writer_for_webp = {
    .ticks_per_second = 1000,
    .most_ticks = (1 << 24) - 1,
    .shortest_seconds = 0.011,
    .grid = 2,
    .cost = cost,
    .put_opening = put_opening,
    .put_frame = put_frame,
    .closing = "",
};
