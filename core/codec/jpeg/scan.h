/*
 * Reads the one Huffman-coded scan of an ordinary JPEG in libjpeg's place, which is where most of its time
 * goes. The coefficients are the same.
 */
#pragma once

#include "core/codec/jpeg/huffman.h"

/* What taking over adds to libjpeg's memory, at most. */
enum { SCAN_READER_NBYTES = 128 << 10 };

/* Called right after jpeg_start_decompress, under its guard. False for a file that is left to libjpeg. */
bool scan_take_over(j_decompress_ptr decompressor);

/* For a caller that then goes on without libjpeg. Fills zeroed blocks, and fails through the guard. */
void scan_read_mcu(j_decompress_ptr decompressor, enum block_order order, JCOEF *const *blocks);
