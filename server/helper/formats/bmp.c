/* BMP and ICO, which both hold a device-independent bitmap. stb_image reads neither runs nor icons. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "server/helper/formats/reading.h"

enum { FILE_HEADER_NBYTES = 14, CORE_HEADER_NBYTES = 12, INFO_HEADER_NBYTES = 40, V5_HEADER_NBYTES = 124 };
enum bmp_compression { PLAIN, RLE8, RLE4, BITFIELDS, ALPHA_BITFIELDS = 6 };

struct bitmap {
    int64_t width, height;
    bool top_down;
    int bits;
    uint32_t compression, colour_count, masks[4];
    uint8_t palette[256][4];
    struct cursor profile;
};

/* The masks lie within the later headers, and after the first. */
static void read_masks(struct bitmap *bitmap, struct cursor *fields)
{
    static const uint32_t of_16[4] = {0x7c00, 0x3e0, 0x1f}, of_32[4] = {0xff0000, 0xff00, 0xff, 0xff000000};
    memcpy(bitmap->masks, bitmap->bits == 16 ? of_16 : of_32,
           (bitmap->bits == 32 ? 4 : 3) * sizeof(uint32_t));
    if (bitmap->compression == BITFIELDS || bitmap->compression == ALPHA_BITFIELDS)
        for (int i = 0; i < 4; i++)
            bitmap->masks[i] = take_little(fields, 4);
}

static void read_later_fields(struct bitmap *bitmap, struct cursor header, struct cursor *after)
{
    struct cursor fields = cursor_from(header, 16);
    bitmap->compression = take_little(&fields, 4);
    take(&fields, 12);
    bitmap->colour_count = take_little(&fields, 4);
    take(&fields, 4);
    if (header.left == INFO_HEADER_NBYTES)
        fields = take(after, bitmap->compression == BITFIELDS         ? 12
                             : bitmap->compression == ALPHA_BITFIELDS ? 16
                                                                      : 0);
    read_masks(bitmap, &fields);
}

static struct cursor find_profile(struct cursor start)
{
    struct cursor space = cursor_from(start, 56), place = cursor_from(start, 112);
    struct cursor profile = cursor_from(start, take_little(&place, 4));
    return take(&profile, take_little(&space, 4) == FOURCC("MBED") ? take_little(&place, 4) : 0);
}

static void read_palette(struct bitmap *bitmap, struct cursor *file, int entry_nbytes)
{
    uint32_t most = bitmap->bits <= 8 ? 1u << bitmap->bits : 0;
    uint32_t count = bitmap->colour_count ? MIN(bitmap->colour_count, most) : most;
    for (uint32_t i = 0; i < 256; i++) {
        uint32_t entry = i < count ? take_little(file, entry_nbytes) : 0;
        memcpy(bitmap->palette[i], (uint8_t[]){entry >> 16, entry >> 8, entry, UINT8_MAX}, 4);
    }
}

/* Leaves `file` past the palette. */
static bool read_header(const struct work *work, struct cursor *file, struct bitmap *bitmap)
{
    struct cursor start = *file, fields = *file;
    struct cursor header = take(file, take_little(&fields, 4));
    bool core = header.left == CORE_HEADER_NBYTES;
    *bitmap = (struct bitmap){.width = (int32_t)take_little(&fields, core ? 2 : 4)};
    int64_t height = (int32_t)take_little(&fields, core ? 2 : 4);
    bitmap->top_down = height < 0;
    bitmap->height = llabs(height);
    take(&fields, 2);
    int bits = bitmap->bits = (int)take_little(&fields, 2);
    read_later_fields(bitmap, header, file);
    if (header.left >= V5_HEADER_NBYTES)
        bitmap->profile = find_profile(start);
    if (file->overrun || fields.overrun)
        return truncated(work);
    if (bitmap->compression > BITFIELDS && bitmap->compression != ALPHA_BITFIELDS)
        return unsupported(work, "a BMP that wraps a JPEG or a PNG");
    if (bits != 1 && bits != 2 && bits != 4 && bits != 8 && bits != 16 && bits != 24 && bits != 32)
        return damaged(work, "its number of bits for a pixel is impossible");
    read_palette(bitmap, file, core ? 3 : 4);
    return true;
}

static bool has_runs(const struct bitmap *bitmap)
{
    return bitmap->compression == RLE8 || bitmap->compression == RLE4;
}

static uint8_t *stored_row(const struct work *work, const struct bitmap *bitmap, int64_t y)
{
    return result_at(work, 0, (int)(bitmap->top_down ? y : bitmap->height - 1 - y));
}

static int index_at(const uint8_t *row, int64_t x, int bits)
{
    return row[x * bits / 8] >> (8 - bits - x * bits % 8) & ((1 << bits) - 1);
}

static uint64_t row_nbytes(const struct bitmap *bitmap, int bits)
{
    return DIVIDE_UP((uint64_t)bitmap->width * bits, 8);
}

/* The last row's padding is often left out. */
static struct cursor take_row(struct cursor *file, uint64_t nbytes)
{
    struct cursor row = take(file, nbytes);
    take(file, MIN(-nbytes % 4, file->left));
    return row;
}

static bool read_rows(const struct work *work, const struct bitmap *bitmap, struct cursor *file)
{
    for (int64_t y = 0; y < bitmap->height; y++) {
        struct cursor row = take_row(file, row_nbytes(bitmap, bitmap->bits));
        uint8_t *to = stored_row(work, bitmap, y);
        if (row.overrun)
            return truncated(work);
        if (bitmap->bits > 8)
            unpack_masked(row.at, bitmap->bits / 8, bitmap->masks, to, (int)bitmap->width);
        for (int64_t x = 0; x < bitmap->width && bitmap->bits <= 8; x++)
            memcpy(to + 4 * x, bitmap->palette[index_at(row.at, x, bitmap->bits)], 4);
    }
    return true;
}

/* Pixels that the runs pass over stay clear. */
static bool read_runs(const struct work *work, const struct bitmap *bitmap, struct cursor *file)
{
    enum { END_OF_ROW, END_OF_BITMAP, MOVE };
    int bits = bitmap->compression == RLE8 ? 8 : 4;
    for (int64_t x = 0, y = 0; y < bitmap->height;) {
        int repeats = (int)take_little(file, 1);
        uint8_t code = (uint8_t)take_little(file, 1);
        int literals = !repeats && code > MOVE ? code : 0;
        struct cursor indices = take(file, ROUND_UP((uint64_t)literals * bits, 16) / 8);
        if (file->overrun)
            return (y == bitmap->height - 1 && x >= bitmap->width) || truncated(work);
        for (int i = 0; i < repeats + literals && x < bitmap->width; i++, x++) {
            int index = literals ? index_at(indices.at, i, bits) : index_at(&code, i % (8 / bits), bits);
            memcpy(stored_row(work, bitmap, y) + 4 * x, bitmap->palette[index], 4);
        }
        if (repeats || literals)
            continue;
        x = code == MOVE ? x + take_little(file, 1) : 0;
        y += code == MOVE ? take_little(file, 1) : code == END_OF_ROW ? 1 : bitmap->height;
    }
    return true;
}

static bool read_pixels(const struct work *work, const struct bitmap *bitmap, struct cursor *file)
{
    return has_runs(bitmap) ? read_runs(work, bitmap, file) : read_rows(work, bitmap, file);
}

bool read_bmp(const struct work *work)
{
    struct cursor file = cursor_from(whole_file(work), FILE_HEADER_NBYTES - 4);
    uint32_t offset = take_little(&file, 4);
    struct bitmap bitmap;
    if (!read_header(work, &file, &bitmap) || !state_size(work, bitmap.width, bitmap.height, 8))
        return false;
    facts_of(work)->opaque = !has_runs(&bitmap) && (bitmap.bits <= 8 || !bitmap.masks[3]);
    state_profile(work, bitmap.profile.at, bitmap.profile.left);
    if (!work->result)
        return true;
    file = offset ? cursor_from(whole_file(work), offset) : file;
    if (!read_pixels(work, &bitmap, &file))
        return false;
    if (bitmap.compression == PLAIN)
        ignore_unused_alpha(work);
    return true;
}

static void apply_icon_mask(const struct work *work, const struct bitmap *bitmap, struct cursor *file)
{
    for (int64_t y = 0; y < bitmap->height; y++) {
        struct cursor row = take_row(file, row_nbytes(bitmap, 1));
        for (int64_t x = 0; x < bitmap->width && !row.overrun; x++)
            if (index_at(row.at, x, 1))
                stored_row(work, bitmap, y)[4 * x + 3] = 0;
    }
}

static bool is_png(struct cursor picture)
{
    return take_big(&picture, 4) == 0x89504e47;
}

/* By area, then depth. The picture's own header is asked, since the directory cannot state more than 256. */
static double merit_of(struct cursor picture)
{
    bool png = is_png(picture);
    take(&picture, png ? 16 : 4);
    double width = (double)(png ? take_big(&picture, 4) : take_little(&picture, 4));
    double height = (double)(png ? take_big(&picture, 4) : take_little(&picture, 4) / 2);
    take(&picture, 2);
    return picture.overrun ? INFINITY : width * height * 64 + (png ? 32 : take_little(&picture, 1) % 64);
}

static struct cursor largest_picture(const struct work *work)
{
    struct cursor directory = cursor_from(whole_file(work), 4), best = {.overrun = true};
    double most = -1;
    for (uint32_t count = take_little(&directory, 2); count > 0 && !directory.overrun; count--) {
        take(&directory, 12);
        struct cursor picture = cursor_from(whole_file(work), take_little(&directory, 4));
        if (merit_of(picture) > most) {
            most = merit_of(picture);
            best = picture;
        }
    }
    return directory.overrun ? directory : best;
}

bool read_ico(const struct work *work)
{
    struct cursor picture = largest_picture(work);
    if (is_png(picture))
        return read_png_within(work, picture.at, picture.left);
    struct bitmap bitmap;
    if (!read_header(work, &picture, &bitmap))
        return false;
    /* The height counts the mask's rows too. */
    bitmap.height /= 2;
    if (!state_size(work, bitmap.width, bitmap.height, 8))
        return false;
    if (!work->result)
        return true;
    if (!read_pixels(work, &bitmap, &picture))
        return false;
    if (bitmap.bits < 32 || ignore_unused_alpha(work))
        apply_icon_mask(work, &bitmap, &picture);
    return true;
}
