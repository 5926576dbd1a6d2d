#include "server/log/log.h"

#include <glib.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "core/runtime/numbers.h"
#include "server/log/line.h"
#include "server/log/writer.h"

enum { MAX_TEXT_NBYTES = 400, FIELD_OVERHEAD_NBYTES = 64 };

const char *const log_format_names[] = {"text", "json", NULL};
const char *const log_level_names[] = {"debug", "info", "warn", "error", "off", NULL};

static enum log_format chosen_format;
static enum log_level least_level;
static atomic_ulong drops, unreported_drops;
static FILE *real_stderr;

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

static bool write_line(enum log_level level, const char *message, const struct log_field *fields, int count)
{
    char bytes[PIPE_BUF];
    struct line line = {bytes, sizeof bytes - strlen("}\n"), 0};
    add_opening(&line, level, message);
    for (int i = 0; i < count; i++)
        add_field(&line, &fields[i]);
    line.capacity = sizeof bytes;
    line_add(&line, chosen_format == LOG_AS_JSON ? "}\n" : "\n");
    return writer_write(line.bytes, line.length);
}

static void report_drops(void)
{
    unsigned long count = unreported_drops ? atomic_exchange(&unreported_drops, 0) : 0;
    if (count && !write_line(LEVEL_WARN, "log lines were dropped",
                             &(struct log_field){"lines", .number = (double)count}, 1))
        unreported_drops += count;
}

void log_line(enum log_level level, const char *message, const struct log_field *fields, int count)
{
    if (level < least_level)
        return;
    report_drops();
    if (write_line(level, message, fields, count))
        return;
    drops++;
    unreported_drops++;
}

unsigned long log_dropped_lines(void)
{
    return drops;
}

static ssize_t log_library_message(void *unused, const char *bytes, size_t nbytes)
{
    (void)unused;
    char text[MAX_TEXT_NBYTES];
    snprintf(text, sizeof text, "%.*s", (int)MIN(nbytes, sizeof text), bytes);
    if (*g_strstrip(text))
        log_line(LEVEL_ERROR, "a library wrote", &(struct log_field){"text", .text = text}, 1);
    /* The library may be about to abort. */
    writer_flush();
    return (ssize_t)nbytes;
}

bool log_detach(void)
{
    FILE *stream = fopencookie(NULL, "w", (cookie_io_functions_t){.write = log_library_message});
    if (!stream)
        return false;
    setvbuf(stream, NULL, _IOLBF, 0);
    real_stderr = stderr;
    stderr = stream;
    return writer_start();
}

void log_finish(void)
{
    report_drops();
    writer_flush();
    /* The log's stream stays open, since a library's own thread may still be using it. */
    if (real_stderr)
        stderr = real_stderr;
}
