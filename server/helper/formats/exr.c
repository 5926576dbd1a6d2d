/* OpenEXR, through the library's RGBA interface, which takes every compression, tiles and luminance files. */
#include <ImfCRgbaFile.h>
#include <stdlib.h>
#include <string.h>

#include "server/helper/formats/reading.h"
#include "server/helper/grants.h"

/* The library holds chunks of up to 256 rows, or a row of tiles, of every channel. */
enum { BUFFERED_NBYTES_PER_COLUMN = 32 << 10 };

/* Its edges are pixels inside it. */
struct window {
    int left, top, right, bottom;
};

static bool fail_as_told(const struct work *work)
{
    const char *message = ImfErrorMessage(), *cause = strstr(message, INPUT_PATH "\". ");
    if (strstr(message, "end of file") || strstr(message, "is missing"))
        return truncated(work);
    return damaged(work, cause ? cause + strlen(INPUT_PATH "\". ") : NULL);
}

/* What the data window leaves of the display window is clear, or black in a file without alpha. */
static bool decode(const struct work *work, ImfInputFile *file, struct window shown, struct window data)
{
    ImfRgba *row = calloc((size_t)data.right - data.left + 1, sizeof *row);
    bool sound = ImfInputSetFrameBuffer(file, row - data.left, 1, 0);
    int left = MAX(shown.left, data.left), right = MIN(shown.right, data.right);
    for (int y = MAX(shown.top, data.top); y <= MIN(shown.bottom, data.bottom) && left <= right && sound;
         y++) {
        sound = ImfInputReadPixels(file, y, y);
        ImfHalfToFloatArray(4 * (right - left + 1), &row[left - data.left].r,
                            result_at(work, left - shown.left, y - shown.top));
    }
    free(row);
    return sound ? complete_channels(work) : fail_as_told(work);
}

static bool read_file(const struct work *work, ImfInputFile *file)
{
    struct window shown, data;
    ImfHeaderDisplayWindow(ImfInputHeader(file), &shown.left, &shown.top, &shown.right, &shown.bottom);
    ImfHeaderDataWindow(ImfInputHeader(file), &data.left, &data.top, &data.right, &data.bottom);
    int channels = ImfInputChannels(file);
    if (!(channels & (IMF_WRITE_RGBA | IMF_WRITE_Y)))
        return unsupported(work, "an OpenEXR with named layers only, and no R, G, B or Y channel");
    if (!state_size(work, (int64_t)shown.right - shown.left + 1, (int64_t)shown.bottom - shown.top + 1, 32))
        return false;
    facts_of(work)->opaque = !(channels & IMF_WRITE_A);
    facts_of(work)->premultiplied = !facts_of(work)->opaque;
    state_cost(work, ((double)data.right - data.left + 1) * BUFFERED_NBYTES_PER_COLUMN, COST_FLOAT_FORMAT);
    return !work->result || decode(work, file, shown, data);
}

bool read_exr(const struct work *work)
{
    ImfInputFile *file = ImfOpenInputFile(INPUT_PATH);
    if (!file)
        return fail_as_told(work);
    bool done = read_file(work, file);
    ImfCloseInputFile(file);
    return done;
}
