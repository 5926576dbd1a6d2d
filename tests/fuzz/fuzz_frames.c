/* Any animated file: its frames are listed and played, and seeking gives what playing in order gave. */
#include "core/codec/frames/kernels.h"
#include "core/codec/frames/player.h"
#include "tests/fuzz/require.h"

enum { MAX_PIXELS = 1 << 14, MAX_FRAMES = 24 };

static const struct deadline never;

static struct picture new_canvas(const struct image_header *header)
{
    struct picture canvas = picture_shaped(PIXELS_RGBA8, header->width, header->height);
    canvas.pixels = aligned_alloc(64, picture_nbytes(&canvas));
    return canvas;
}

static void require_same_outside(const struct picture *a, const struct picture *b, struct rect area)
{
    for (int y = 0; y < a->height; y++)
        for (int x = 0; x < a->width; x++)
            REQUIRE(rect_holds(area, rect_at(x, y, 1, 1)) || *pixel_at(a, x, y) == *pixel_at(b, x, y));
}

/* The second player is a frame behind, and gets there by way of the first frame. */
static bool play(const struct image_header *header, const struct frame_list *list, struct error *error)
{
    struct picture ahead = new_canvas(header), behind = new_canvas(header);
    struct player *first = player_open(header, list, &ahead, &never, error),
                  *second = player_open(header, list, &behind, &never, error);
    bool ok = first && second && player_seek(first, 0, error);
    for (int i = 1; ok && i < list->count; i++) {
        REQUIRE(player_seek(second, 0, error) && player_seek(second, i - 1, error));
        require_same_outside(&ahead, &behind, (struct rect){0});
        if ((ok = player_seek(first, i, error)))
            require_same_outside(&ahead, &behind, frames_difference(list, picture_area(&ahead), i - 1, i));
        for (int y = 0; ok && list->opaque && y < ahead.height; y++)
            REQUIRE(ISA_CHOSEN(frame_kernels)->common_bits(pixel_at(&ahead, 0, y), ahead.width) >=
                    FULL_ALPHA_BITS);
    }
    player_close(first);
    player_close(second);
    free(ahead.pixels);
    free(behind.pixels);
    return ok;
}

static bool use_file(const uint8_t *bytes, size_t nbytes, struct error *error)
{
    struct image_header header;
    struct frame_list list;
    if (!image_read_header(bytes, nbytes, &header, error) || !frames_list(&header, NULL, &list, error))
        return false;
    if (list.count == 1 || list.count > MAX_FRAMES || (double)header.width * header.height > MAX_PIXELS ||
        (double)list.widest * list.tallest > MAX_PIXELS)
        return true;
    struct file_frame items[MAX_FRAMES];
    REQUIRE(frames_list(&header, items, &list, error));
    return play(&header, &list, error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    enum isa isa = size % ISA_COUNT;
    isa_choose(isa_supported(isa) ? isa : ISA_PORTABLE);
    struct error error = {0};
    REQUIRE(use_file(data, size, &error) || error.status == STATUS_BAD_IMAGE ||
            error.status == STATUS_UNSUPPORTED_FORMAT);
    return 0;
}
