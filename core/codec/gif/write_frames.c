/* Animated GIF out. */
#include <string.h>

#include "core/codec/frames/patch.h"
#include "core/codec/gif/frame.h"

static struct patch_cost cost(const struct encoding *canvas, int width, int height)
{
    (void)canvas;
    return (struct patch_cost){gif_frame_room(width, height), gif_frame_working_nbytes(width, height),
                               gif_frame_seconds(width, height)};
}

/* The extension counts the repeats after the first round, so a file that plays once has none. */
static uint8_t *put_opening(uint8_t *to, const struct film *film)
{
    to = gif_put_opening(to, film->encoding.width, film->encoding.height);
    if (film->loop == 1)
        return to;
    int repeats = MAX(film->loop - 1, 0);
    return mempcpy(mempcpy(to, "!\xff\x0bNETSCAPE2.0", 14), (uint8_t[]){3, 1, repeats, repeats >> 8, 0}, 5);
}

static uint8_t *put_frame(uint8_t *to, const struct encoding *canvas, const struct patch *patch,
                          const struct deadline *deadline, struct error *error)
{
    const struct file_options *options = &canvas->options;
    struct gif_frame frame = {
        .source = {&patch->picture, rect_at(0, 0, patch->picture.width, patch->picture.height),
                   .pool = canvas->pool},
        .left = patch->area.left,
        .top = patch->area.top,
        .most_colours = options->colours > 0 ? options->colours : MAX_PALETTE_COLOURS,
        .dither = options->dither,
        .centiseconds = patch->ticks,
        .cleared_after = patch->cleared_after,
        .approximated = patch->approximated,
        .names_clear = patch->opaque && (patch->cleared_after || (patch->index == 0 && !canvas->opaque))};
    return gif_put_frame(to, &frame, deadline, error);
}

const struct frame_writer frame_writer_for_gif = {
    .ticks_per_second = 100,
    .most_ticks = UINT16_MAX,
    .shortest_seconds = 0.02,
    .grid = 1,
    .cost = cost,
    .put_opening = put_opening,
    .put_frame = put_frame,
    .closing = (const char[]){GIF_TRAILER},
    .closing_nbytes = 1,
};
