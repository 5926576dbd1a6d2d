#include "core/codec/png/careful_reader.h"

#include <stdlib.h>
#include <string.h>

#include <png.h>

/* libpng inflates whatever follows the last row, though a little data can hold a thousand times as much. */
enum { MOST_SURPLUS_NBYTES = 32 << 10 };

struct careful_reader {
    const struct image_header *header;
    const struct deadline *deadline;
    png_structp png;
    png_infop info;
    size_t offset, surplus_nbytes;
    int passes; /* 0 until the chunks before the pixels are read. */
    int next_row;
    bool lacked_memory;
    struct error *error; /* Of the call in progress. */
};

static void on_error(png_structp png, png_const_charp message)
{
    struct careful_reader *reader = png_get_error_ptr(png);
    if (reader->error && reader->lacked_memory)
        fail_memory(reader->error);
    else if (reader->error)
        fail(reader->error, STATUS_BAD_IMAGE, "The PNG is damaged or truncated: %s.", message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, png_const_charp message)
{
    (void)png;
    (void)message;
}

static png_voidp allocate(png_structp png, png_alloc_size_t nbytes)
{
    struct careful_reader *reader = png_get_mem_ptr(png);
    void *memory = malloc(nbytes);
    reader->lacked_memory |= !memory;
    return memory;
}

static void keep_deadline(struct careful_reader *reader)
{
    if (!deadline_check(reader->deadline, reader->error))
        png_longjmp(reader->png, 1);
}

static bool has_every_row(const struct careful_reader *reader)
{
    if (reader->passes > 1)
        return png_get_current_pass_number(reader->png) == reader->passes;
    return png_get_current_row_number(reader->png) == (png_uint_32)reader->header->height;
}

static void supply_bytes(png_structp png, png_bytep to, size_t nbytes)
{
    struct careful_reader *reader = png_get_io_ptr(png);
    keep_deadline(reader);
    reader->surplus_nbytes += has_every_row(reader) ? nbytes : 0;
    if (reader->surplus_nbytes > MOST_SURPLUS_NBYTES)
        png_longjmp(png, 1);
    if (nbytes > reader->header->nbytes - reader->offset)
        png_error(png, "it ends before its pixels do");
    memcpy(to, reader->header->bytes + reader->offset, nbytes);
    reader->offset += nbytes;
}

size_t careful_reader_nbytes(const struct image_header *header)
{
    const size_t rows = 2, widest_pixel_nbytes = 8, state_nbytes = 64 << 10;
    return rows * widest_pixel_nbytes * header->width + state_nbytes;
}

struct careful_reader *careful_reader_open(const struct image_header *header, const struct deadline *deadline)
{
    struct careful_reader *reader = calloc(1, sizeof *reader);
    if (!reader)
        return NULL;
    reader->header = header;
    reader->deadline = deadline;
    reader->png =
        png_create_read_struct_2(PNG_LIBPNG_VER_STRING, reader, on_error, on_warning, reader, allocate, NULL);
    reader->info = png_create_info_struct(reader->png);
    if (reader->info)
        return reader;
    careful_reader_close(reader);
    return NULL;
}

static void start(struct careful_reader *reader)
{
    png_structp png = reader->png;
    png_set_read_fn(png, reader, supply_bytes);
    png_set_user_limits(png, INT32_MAX, INT32_MAX);
    /* Skips every ancillary chunk but tRNS, and so allocates nothing for them. */
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    /* Some writers understate their window. */
    png_set_option(png, PNG_MAXIMUM_INFLATE_WINDOW, PNG_OPTION_ON);
    png_read_info(png, reader->info);

    png_set_expand(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, 0xffff, PNG_FILLER_AFTER);
    png_set_swap(png);
    reader->passes = png_set_interlace_handling(png);
    png_read_update_info(png, reader->info);
}

static void read_rows(struct careful_reader *reader, const struct picture *picture, int top, int bottom)
{
    if (reader->passes == 0)
        start(reader);
    for (int pass = 0; pass < reader->passes; pass++) {
        for (int y = reader->next_row; y < bottom; y++) {
            keep_deadline(reader);
            png_read_row(reader->png, y < top ? NULL : picture_row(picture, y), NULL);
        }
    }
    reader->next_row = bottom;
}

bool careful_reader_read(struct careful_reader *reader, const struct picture *picture, int top, int bottom,
                         struct error *error)
{
    reader->error = error;
    if (setjmp(png_jmpbuf(reader->png)))
        return reader->surplus_nbytes > MOST_SURPLUS_NBYTES;
    read_rows(reader, picture, top, bottom);
    return true;
}

void careful_reader_close(struct careful_reader *reader)
{
    if (reader)
        png_destroy_read_struct(&reader->png, &reader->info, NULL);
    free(reader);
}
