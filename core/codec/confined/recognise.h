/* Tells the confined formats by their first bytes. Each is a format_reader's `recognises`. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef bool recogniser(const uint8_t *bytes, size_t nbytes);

recogniser is_svg, is_heic, is_avif, is_jxl, is_tiff, is_bmp, is_ico, is_tga, is_dds, is_psd, is_exr, is_hdr;
