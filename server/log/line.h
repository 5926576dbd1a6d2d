/* Short texts built in the caller's own memory, so that they can be made even when no more is to be had. */
#pragma once

#include <stddef.h>

/* What does not fit is left out. The bytes have no terminator. */
struct line {
    char *bytes;
    size_t capacity, length;
};

void line_add(struct line *line, const char *text);

/* From 0, with up to three decimals. */
void line_add_number(struct line *line, double number);

/* One byte of a quoted text never becomes more than this many. */
enum { QUOTED_GROWTH = 6 };

/*
 * At most `max_nbytes` of any bytes, as a JSON string that is also safe on a terminal: what is not UTF-8
 * becomes U+FFFD, and control characters are escaped.
 */
void line_add_quoted(struct line *line, const char *text, size_t max_nbytes);
