#include "core/codec/frames/recorder.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/codec/frames/difference.h"
#include "core/codec/frames/steady_palette.h"
#include "core/runtime/buffer.h"
#include "core/runtime/costs.h"

struct recorder {
    const struct recording *recording;
    const struct frame_writer *writer;
    const struct deadline *deadline;

    struct picture shown;
    struct patch pending; /* The latest frame. */
    double pending_since;
    int frame_count;

    /* Where both happen, colours that stand still would flicker. The palette is NULL if they cannot. */
    atomic_bool repainted, approximated;
    struct steady_palette *palette;

    /* The pieces; the opening and the closing; and then the frames, in the order they are finished. */
    struct iovec *pieces;
    atomic_size_t frames_nbytes;
};

static const struct frame_writer *writer_of(const struct recording *recording)
{
    return format_traits(recording->encoding.options.format)->frame_writer;
}

static enum coding coding_of(const struct recording *recording)
{
    const struct file_options *options = &recording->encoding.options;
    if (!format_has(options->format, FORMAT_HAS_SOFT_ALPHA))
        return CODING_PALETTE;
    return options->lossless || !format_has(options->format, FORMAT_HAS_QUALITY) ? CODING_LOSSLESS
                                                                                 : CODING_LOSSY;
}

static size_t pieces_nbytes(const struct recording *recording)
{
    return (recording->most_frames + 2) * sizeof(struct iovec);
}

static size_t file_room(const struct recording *recording)
{
    return pieces_nbytes(recording) + MAX_OPENING_NBYTES + recording->most_nbytes;
}

static size_t picture_footprint(int width, int height)
{
    struct picture picture = picture_shaped(PIXELS_RGBA8, width, height);
    return buffer_footprint(picture_nbytes(&picture));
}

bool recording_may_repaint(const struct recording *recording)
{
    return !recording->encoding.opaque &&
           !format_has(recording->encoding.options.format, FORMAT_HAS_SOFT_ALPHA);
}

/* Besides what is shown, there is the pending frame, and for a moment its enlarged copy. */
size_t recorder_nbytes(const struct recording *recording)
{
    return buffer_footprint(file_room(recording) + MAX_CLOSING_NBYTES) +
           (recording_may_repaint(recording) ? buffer_footprint(sizeof(struct steady_palette)) +
                                                   quantise_nbytes(SAMPLES_SIDE, SAMPLES_SIDE)
                                             : 0) +
           3 * picture_footprint(recording->encoding.width, recording->encoding.height);
}

struct patch_cost recorder_patch_cost(const struct recording *recording, int width, int height)
{
    const struct frame_writer *writer = writer_of(recording);
    bool may_be_steady = coding_of(recording) == CODING_LOSSY && !recording->encoding.opaque;
    int growth = may_be_steady ? 2 * (STEADY_GRID - 1) : writer->grid - 1;
    width = MIN(width + growth, recording->encoding.width);
    height = MIN(height + growth, recording->encoding.height);
    struct patch_cost cost = writer->cost(&recording->encoding, width, height);
    cost.working_nbytes += buffer_footprint(cost.file_nbytes) + picture_footprint(width, height);
    cost.seconds += (double)width * height * COST_RECORDED_PIXEL;
    return cost;
}

void recorder_close(struct recorder *recorder)
{
    if (!recorder)
        return;
    buffer_release(recorder->shown.pixels);
    buffer_release(recorder->pending.picture.pixels);
    buffer_release(recorder->pieces);
    buffer_release(recorder->palette);
    free(recorder);
}

struct recorder *recorder_open(const struct recording *recording, const struct deadline *deadline,
                               struct error *error)
{
    struct recorder *recorder = malloc(sizeof *recorder);
    if (recorder) {
        *recorder = (struct recorder){
            recording, writer_of(recording), deadline,
            .shown = picture_shaped(PIXELS_RGBA8, recording->encoding.width, recording->encoding.height)};
        recorder->shown.pixels = buffer_acquire(picture_nbytes(&recorder->shown));
        recorder->pieces = buffer_acquire(file_room(recording) + MAX_CLOSING_NBYTES);
        if (recording_may_repaint(recording) &&
            (recorder->palette = buffer_acquire(sizeof *recorder->palette)))
            recorder->palette->sample_count = recorder->palette->codebook.count = 0;
        if (recorder->shown.pixels && recorder->pieces &&
            (recorder->palette || !recording_may_repaint(recording)))
            return recorder;
    }
    recorder_close(recorder);
    fail_memory(error);
    return NULL;
}

/* Times are rounded rather than lengths, so that no error adds up. The nudge settles those on a half. */
static long tick_at(const struct recorder *recorder, double seconds)
{
    return lround(seconds * recorder->writer->ticks_per_second + 1e-4);
}

struct patch recorder_stop(struct recorder *recorder, double seconds)
{
    const struct frame_writer *writer = recorder->writer;
    struct patch patch = recorder->pending;
    long ticks = tick_at(recorder, seconds) - tick_at(recorder, recorder->pending_since),
         fewest = tick_at(recorder, writer->shortest_seconds);
    patch.ticks = (int)CLAMP(ticks, fewest, writer->most_ticks);
    recorder->pending = (struct patch){0};
    recorder->pending_since = seconds;
    return patch;
}

static struct frame_change change_for(const struct recorder *recorder, const struct picture *picture,
                                      struct rect area)
{
    const struct file_options *options = &recorder->recording->encoding.options;
    return (struct frame_change){.shown = &recorder->shown,
                                 .picture = picture,
                                 .area = area,
                                 .grid = recorder->writer->grid,
                                 .tolerance = (uint8_t)((100 - options->quality) / 4),
                                 .coding = coding_of(recorder->recording)};
}

static bool has_steady_palette(const struct recorder *recorder)
{
    return recorder->palette && recorder->palette->codebook.count > 0;
}

bool recorder_wants_retake(const struct recorder *recorder)
{
    return recorder->palette && !has_steady_palette(recorder) && recorder->repainted &&
           recorder->approximated;
}

bool recorder_rewind(struct recorder *recorder, struct error *error)
{
    recorder->frame_count = 0;
    recorder->frames_nbytes = 0;
    return steady_palette_choose(recorder->palette, &recorder->recording->encoding.options,
                                 recorder->deadline, error);
}

void recorder_prepare(const struct recorder *recorder, const struct picture *picture, struct rect area)
{
    if (has_steady_palette(recorder))
        steady_palette_apply(recorder->palette, picture, area);
}

bool recorder_show(struct recorder *recorder, const struct picture *picture, struct rect area, double seconds,
                   struct patch *finished, struct error *error)
{
    struct frame_change change = change_for(recorder, picture, area);
    struct patch next = {.index = recorder->frame_count, .approximated = &recorder->approximated};
    *finished = (struct patch){0};
    if (!(next.index == 0 ? patch_of_all(&change, &next)
                          : patch_of_changes(&change, &recorder->pending, &next)))
        return fail_memory(error);
    if (next.picture.pixels) {
        if (recorder->palette && !has_steady_palette(recorder))
            steady_palette_sample(recorder->palette, &next, recorder->recording->most_frames);
        if (recorder->pending.cleared_after)
            recorder->repainted = true;
        *finished = recorder_stop(recorder, seconds);
        recorder->pending = next;
        recorder->frame_count++;
    }
    return true;
}

static bool keep_frame(struct recorder *recorder, int index, const uint8_t *bytes, size_t nbytes,
                       struct error *error)
{
    const struct recording *recording = recorder->recording;
    size_t offset = atomic_fetch_add(&recorder->frames_nbytes, nbytes);
    if (offset + nbytes > recording->most_nbytes)
        return fail_limit(error, "max-animation",
                          "The animation passes %zu bytes; use fewer or smaller frames, or lossy WebP.",
                          recording->most_nbytes);
    uint8_t *to = (uint8_t *)recorder->pieces + pieces_nbytes(recording) + MAX_OPENING_NBYTES + offset;
    recorder->pieces[1 + index] = (struct iovec){memcpy(to, bytes, nbytes), nbytes};
    return true;
}

bool recorder_write(struct recorder *recorder, struct patch patch, struct error *error)
{
    if (!patch.picture.pixels || recorder_wants_retake(recorder)) {
        buffer_release(patch.picture.pixels);
        return true;
    }
    const struct encoding *canvas = &recorder->recording->encoding;
    const struct frame_writer *writer = recorder->writer;
    uint8_t *start =
        buffer_acquire(writer->cost(canvas, patch.picture.width, patch.picture.height).file_nbytes);
    uint8_t *end = start ? writer->put_frame(start, canvas, &patch, recorder->deadline, error) : NULL;
    bool ok = end ? keep_frame(recorder, patch.index, start, (size_t)(end - start), error)
                  : !start && fail_memory(error);
    buffer_release(start);
    buffer_release(patch.picture.pixels);
    return ok;
}

struct encoded recorder_finish(struct recorder *recorder)
{
    const struct recording *recording = recorder->recording;
    const struct frame_writer *writer = recorder->writer;
    struct film film = {recording->encoding, recording->loop, recorder->frame_count, recorder->frames_nbytes};
    struct iovec *pieces = recorder->pieces;
    uint8_t *opening = (uint8_t *)pieces + pieces_nbytes(recording),
            *closing = opening + MAX_OPENING_NBYTES + film.frames_nbytes;
    pieces[0] = (struct iovec){opening, (size_t)(writer->put_opening(opening, &film) - opening)};
    pieces[1 + film.frame_count] =
        (struct iovec){memcpy(closing, writer->closing, writer->closing_nbytes), writer->closing_nbytes};
    recorder->pieces = NULL;
    return (struct encoded){.format = film.encoding.options.format,
                            .pieces = pieces,
                            .piece_count = 1 + film.frame_count + (writer->closing_nbytes > 0),
                            .nbytes = pieces[0].iov_len + film.frames_nbytes + writer->closing_nbytes,
                            .buffer = pieces,
                            .held_nbytes = buffer_footprint(file_room(recording) + MAX_CLOSING_NBYTES)};
}
