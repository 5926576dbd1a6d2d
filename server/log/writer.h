/*
 * Gets whole lines to standard error. Once the writer has a thread, a reader that stalls holds up no other
 * thread: lines wait in a buffer, and are dropped when that is full. Any thread may write or flush.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Until this is called, lines are written at once. The thread inherits the caller's signal mask. */
bool writer_start(void);

/* At most PIPE_BUF bytes, ending in a newline. False if the line was dropped. */
bool writer_write(const char *line, size_t nbytes);

/* Waits until every line is written, but for a second at most, and not at all for a reader known to be
 * stalled. */
void writer_flush(void);
