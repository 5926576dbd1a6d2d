/*
 * Puts our entropy decoding in place of libjpeg's. That takes its private tables, whose layout differs
 * between versions and forks, so it is done only on the version that is tested: libjpeg-turbo 2.1.5.
 */
#pragma once

#include "core/codec/jpeg/guard.h"

/* Whether both the headers and the library that is loaded are that version. Any thread may ask. */
bool jpeg_hooks_available(void);

/* For tests and timings of what other versions get. Call it before any thread uses a codec. */
void jpeg_hooks_forgo(bool forgo);

/* Only if they are available, and after jpeg_start_decompress. */
void jpeg_hook_decoder(j_decompress_ptr decompressor, boolean (*decode_mcu)(j_decompress_ptr, JBLOCKROW *));
