/* Decodes flawless PNGs of every kind. What it cannot finish goes, with no reason, to careful_reader.h. */
#pragma once

#include "core/codec/png/chunks.h"

/* Keeps every size far from overflowing. */
enum { MOST_PNG_SIDE = 1 << 24 };

struct fast_reader;

/* What the zlib stream inflates to. The sides are at most MOST_PNG_SIDE. */
size_t filtered_nbytes(const struct contents *contents);

/* The memory that one holds; 0 if it declines the file. */
size_t fast_reader_nbytes(const struct contents *contents);

/* For a file that it does not decline. Borrows both arguments. NULL for lack of memory. */
struct fast_reader *fast_reader_open(const struct contents *contents, const struct deadline *deadline);

/* As decoder_read. False in doubt or past the deadline, after which it can only be closed. */
bool fast_reader_read(struct fast_reader *reader, const struct picture *picture, int top, int bottom);

/* Accepts NULL. */
void fast_reader_close(struct fast_reader *reader);
