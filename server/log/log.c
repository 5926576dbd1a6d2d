#include "server/log/log.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "core/runtime/numbers.h"
#include "server/log/line.h"

enum { MAX_TEXT_NBYTES = 400, FIELD_OVERHEAD_NBYTES = 64 };

const char *const log_format_names[] = {"text", "json", NULL};
const char *const log_level_names[] = {"debug", "info", "warn", "error", "off", NULL};

static enum log_format chosen_format;
static enum log_level least_level;

void log_start(enum log_format format, enum log_level least)
{
    chosen_format = format;
    least_level = least;
}

static void add_opening(struct line *line, enum log_level level, const char *message)
{
    struct timespec now;
    struct tm utc;
    char seconds[32], opening[160];
    clock_gettime(CLOCK_REALTIME, &now);
    strftime(seconds, sizeof seconds, "%FT%T", gmtime_r(&now.tv_sec, &utc));
    snprintf(opening, sizeof opening,
             chosen_format == LOG_AS_JSON ? "{\"time\":\"%s.%03ldZ\",\"level\":\"%s\",\"message\":\"%s\""
                                          : "%s.%03ldZ %s %s",
             seconds, now.tv_nsec / 1000000, log_level_names[level], message);
    line_add(line, opening);
}

static void add_field(struct line *line, const struct log_field *field)
{
    size_t room = line->capacity - line->length;
    if ((field->text && !*field->text) || room < FIELD_OVERHEAD_NBYTES)
        return;
    line_add(line, chosen_format == LOG_AS_JSON ? ",\"" : " ");
    line_add(line, field->name);
    line_add(line, chosen_format == LOG_AS_JSON ? "\":" : "=");
    if (field->text)
        line_add_quoted(line, field->text,
                        MIN(MAX_TEXT_NBYTES, (room - FIELD_OVERHEAD_NBYTES) / QUOTED_GROWTH));
    else
        line_add_number(line, field->number);
}

void log_line(enum log_level level, const char *message, const struct log_field *fields, int count)
{
    if (level < least_level)
        return;
    /* One write of at most this size is never mixed with another thread's. */
    char bytes[PIPE_BUF];
    struct line line = {bytes, sizeof bytes, 0};
    add_opening(&line, level, message);
    for (int i = 0; i < count; i++)
        add_field(&line, &fields[i]);
    line_add(&line, chosen_format == LOG_AS_JSON ? "}\n" : "\n");
    TEMP_FAILURE_RETRY(write(STDERR_FILENO, line.bytes, line.length));
}
