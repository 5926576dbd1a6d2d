/* Decodes with libpng, which has the last word on whether an untidy file is an image. */
#pragma once

#include "core/codec/decode.h"

struct careful_reader;

/* The most memory that one holds. */
size_t careful_reader_nbytes(const struct image_header *header);

/* Borrows both arguments. NULL for lack of memory. */
struct careful_reader *careful_reader_open(const struct image_header *header,
                                           const struct deadline *deadline);

/* As decoder_read, except that the first call may start at any row. */
bool careful_reader_read(struct careful_reader *reader, const struct picture *picture, int top, int bottom,
                         struct error *error);

/* Accepts NULL. */
void careful_reader_close(struct careful_reader *reader);
