/*
 * Reads the one Huffman-coded scan of an ordinary JPEG in libjpeg's place, which is where most of its time
 * goes. The coefficients are the same, and libjpeg does all the rest.
 */
#pragma once

#include "core/codec/jpeg/guard.h"

/* What taking over adds to libjpeg's memory, at most. */
enum { SCAN_READER_NBYTES = 128 << 10 };

/* Called right after jpeg_start_decompress, under its guard. Leaves any other kind of file to libjpeg. */
void scan_take_over(j_decompress_ptr decompressor);
