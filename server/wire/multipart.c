#include "server/wire/multipart.h"

#include <string.h>

#include "core/runtime/numbers.h"

enum { MAX_HEADER_NBYTES = 4096 };

#define SPACES " \t\r\n"

bool is_multipart(const char *content_type)
{
    static const char type[] = "multipart/form-data";
    return content_type && strncasecmp(content_type + strspn(content_type, SPACES), type, strlen(type)) == 0;
}

/* Copies as much of a quoted or bare value as fits, and returns what follows. *length is its whole length. */
static const char *take_value(const char *text, char *value, size_t capacity, size_t *length)
{
    bool quoted = *text == '"';
    *length = 0;
    for (text += quoted; *text && (quoted ? *text != '"' : !strchr(";" SPACES, *text)); text++) {
        char character = *text;
        /* Browsers write a quote as %22 and leave backslashes alone; other clients escape both. */
        if (quoted && text[0] == '\\' && (text[1] == '"' || text[1] == '\\'))
            character = *++text;
        else if (quoted && strncmp(text, "%22", 3) == 0)
            character = '"', text += 2;
        if (++*length < capacity)
            value[*length - 1] = character;
    }
    value[MIN(*length, capacity - 1)] = '\0';
    return text;
}

/* Finds `; name=value` in a header. A value that does not fit is left empty. */
static bool find_parameter(const char *header, const char *name, char *value, size_t capacity)
{
    while ((header = strchr(header, ';'))) {
        header += 1 + strspn(header + 1, SPACES);
        size_t name_length = strcspn(header, "=;" SPACES), length;
        bool wanted = name_length == strlen(name) && strncasecmp(header, name, name_length) == 0;
        header += name_length + strspn(header + name_length, SPACES);
        if (*header != '=')
            continue;
        header = take_value(header + 1 + strspn(header + 1, SPACES), value, capacity, &length);
        if (!wanted || length >= capacity)
            value[0] = '\0';
        if (wanted)
            return true;
    }
    return false;
}

/* Moves on from just after a boundary's text, unless that only began a longer line. */
static bool pass_boundary(struct multipart *form, uint8_t *at)
{
    form->finished = form->end - at >= 2 && at[0] == '-' && at[1] == '-';
    at += form->finished ? 2 : 0;
    while (at < form->end && (*at == ' ' || *at == '\t' || *at == '\r'))
        at++;
    if (at < form->end ? *at != '\n' : !form->finished)
        return form->finished = false;
    form->at = at;
    return true;
}

/* Returns the line feed before the next boundary, and moves past that boundary; NULL if there is none. */
static uint8_t *find_boundary(struct multipart *form, uint8_t *from)
{
    size_t length = strlen(form->delimiter);
    for (; (from = memmem(from, (size_t)(form->end - from), form->delimiter, length)); from++)
        if (pass_boundary(form, from + length))
            return from;
    return NULL;
}

bool multipart_open(struct body body, struct multipart *form, struct error *error)
{
    *form = (struct multipart){.delimiter = "\n--"};
    char *boundary = form->delimiter + strlen(form->delimiter);
    if (!find_parameter(body.content_type, "boundary", boundary, MAX_BOUNDARY_NBYTES + 1) || !*boundary)
        return fail(
            error, STATUS_MALFORMED,
            "The multipart Content-Type has no usable boundary; let the HTTP client set that header itself.");
    size_t length = strlen(form->delimiter + 1);
    if (body.nbytes >= length) {
        form->end = body.bytes + body.nbytes;
        if (memcmp(body.bytes, form->delimiter + 1, length) == 0 && pass_boundary(form, body.bytes + length))
            return true;
        if (find_boundary(form, body.bytes))
            return true;
    }
    return fail(error, STATUS_MALFORMED,
                "The multipart body has no line \"--%.80s\", the boundary in its Content-Type.", boundary);
}

static void read_header(const char *header, struct part *part)
{
    static const char disposition[] = "Content-Disposition:", encoding[] = "Content-Transfer-Encoding:";
    if (strncasecmp(header, disposition, strlen(disposition)) == 0) {
        char file_name[MAX_HEADER_NBYTES];
        find_parameter(header, "name", part->name, sizeof part->name);
        part->is_file = find_parameter(header, "filename", file_name, sizeof file_name) ||
                        find_parameter(header, "filename*", file_name, sizeof file_name);
        part->has_file_name = part->is_file && file_name[0];
    } else if (strncasecmp(header, encoding, strlen(encoding)) == 0) {
        part->base64 = strcasestr(header, "base64");
    }
}

/* From the line feed that ends a boundary to the one that ends the blank line; NULL if there is none. */
static uint8_t *read_headers(uint8_t *feed, const uint8_t *end, struct part *part)
{
    for (uint8_t *line = feed + 1; (feed = memchr(feed + 1, '\n', (size_t)(end - feed - 1)));) {
        size_t length = (size_t)(feed - line);
        if (length == 0 || (length == 1 && *line == '\r'))
            return feed;
        bool folded = feed + 1 < end && (feed[1] == ' ' || feed[1] == '\t');
        if (folded)
            continue;
        char header[MAX_HEADER_NBYTES];
        length = MIN(length, sizeof header - 1);
        memcpy(header, line, length);
        header[length] = '\0';
        read_header(header, part);
        line = feed + 1;
    }
    return NULL;
}

bool multipart_next(struct multipart *form, struct part *part, struct error *error)
{
    *part = (struct part){0};
    uint8_t *start = form->at, *end = find_boundary(form, start);
    if (!end)
        return fail(error, STATUS_MALFORMED,
                    "The multipart body is cut short; it must end with the line \"%.80s--\".",
                    form->delimiter + 1);
    uint8_t *blank = read_headers(start, end + 1, part);
    if (!blank)
        return fail(error, STATUS_MALFORMED,
                    "A part of the multipart body needs a blank line after its headers.");
    if (!part->name[0])
        return fail(
            error, STATUS_MALFORMED,
            "Each part of the multipart body needs a Content-Disposition with a name of 1 to %d bytes.",
            MAX_PART_NAME_NBYTES);
    part->bytes = blank + 1;
    part->header_nbytes = (size_t)(part->bytes - start);
    /* Where lines end in a bare line feed, a carriage return before the boundary belongs to the file. */
    end -= start[-1] == '\r' && end[-1] == '\r';
    part->nbytes = end > part->bytes ? (size_t)(end - part->bytes) : 0;
    return true;
}
