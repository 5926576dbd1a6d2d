#include "core/codec/jpeg/write.h"

#include "core/codec/jpeg/hooks.h"

/* Above it, colour keeps its full resolution. */
enum { SUBSAMPLED_QUALITY = 90 };

bool jpeg_is_subsampled(const struct encoding *encoding)
{
    return encoding->options.quality <= SUBSAMPLED_QUALITY;
}

size_t jpeg_samples_in(const struct encoding *encoding, int rows)
{
    size_t pixels = (size_t)ROUND_UP(encoding->width, MCU_SIDE) * ROUND_UP(rows, MCU_SIDE);
    return jpeg_is_subsampled(encoding) ? pixels * 3 / 2 : pixels * 3;
}

void jpeg_configure(j_compress_ptr compressor, const struct encoding *encoding, int rows)
{
    compressor->image_width = (JDIMENSION)encoding->width;
    compressor->image_height = (JDIMENSION)rows;
    compressor->input_components = 4;
    compressor->in_color_space = JCS_EXT_RGBX;
    jpeg_set_defaults(compressor);
    jpeg_set_quality(compressor, encoding->options.quality, TRUE);
    compressor->comp_info[0].h_samp_factor = compressor->comp_info[0].v_samp_factor =
        jpeg_is_subsampled(encoding) ? 2 : 1;
}

void jpeg_put_rows(j_compress_ptr compressor, const struct picture *picture, int top, int bottom)
{
    while (top < bottom) {
        JSAMPROW rows[MCU_SIDE];
        int count = MIN(bottom - top, MCU_SIDE);
        for (int i = 0; i < count; i++)
            rows[i] = picture_row(picture, top + i);
        top += (int)jpeg_write_scanlines(compressor, rows, (JDIMENSION)count);
    }
}

static const struct format_writer *writer_for(const struct encoding *encoding)
{
    (void)encoding;
    return jpeg_hooks_available() ? &jpeg_strip_writer : &jpeg_plain_writer;
}

const struct format_writer writer_for_jpeg = {.choose = writer_for};
