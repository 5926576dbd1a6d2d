/*
 * The helper's readers and writers. A reader states the file's facts in the answer, and then, if the work has
 * a result, decodes into that. In a child, allocation never returns NULL.
 */
#pragma once

#include "server/helper/zygote.h"

typedef bool format_handler(const struct work *work);

/* What a reader adds to its estimate for a large library's own state. A small picture on one thread needs
 * little of it. */
enum { LIBRARY_STATE_NBYTES = 16 << 20 };

format_handler read_svg, read_heic, read_avif, read_jxl, read_tiff, read_bmp, read_ico, read_tga, read_dds,
    read_psd, read_exr, read_hdr;
format_handler write_avif, write_webp;

/* In the zygote: loads the fonts. `font_folder` may be NULL. */
void prepare_svg(const char *font_folder);
void rehearse_svg(void);

/* For an icon's picture, which lies at `bytes`. */
bool read_png_within(const struct work *work, const uint8_t *bytes, size_t nbytes);
