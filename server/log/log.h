/* Lines on standard error, as text or JSON. Any thread may log, once log_start has been called. */
#pragma once

#include <stdbool.h>

enum log_format { LOG_AS_TEXT, LOG_AS_JSON };
enum log_level { LEVEL_DEBUG, LEVEL_INFO, LEVEL_WARN, LEVEL_ERROR, LEVEL_OFF };

/* Each ends at a NULL. */
extern const char *const log_format_names[], *const log_level_names[];

void log_start(enum log_format format, enum log_level least);

/* A text may hold any bytes. */
struct log_field {
    const char *name, *text;
    double number; /* Shown where `text` is NULL; from 0, to three decimals. */
};

/* Writes one whole line. `message` is a few plain words. Long texts are cut, and empty ones left out. */
void log_line(enum log_level level, const char *message, const struct log_field *fields, int count);

/*
 * From now on a thread of its own writes the log, and lines are dropped and counted while nobody reads it.
 * What libraries print to `stderr` becomes log lines too. Call it before starting other threads. False if it
 * fails.
 */
bool log_detach(void);

/* Once the other threads have ended. Writes the last lines, if they are being read, and restores `stderr`. */
void log_finish(void);

unsigned long log_dropped_lines(void);
