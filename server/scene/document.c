#include "server/scene/document.h"

#include <stdlib.h>
#include <string.h>

#include "core/runtime/numbers.h"

/* A stand-in is a NUL and an index. No other string can pass for one: any that starts so is lifted too. */
#define STAND_IN_START "\\u0000"
#define STAND_IN_FORMAT "\"" STAND_IN_START "%08x\""
enum { STAND_IN_NBYTES = 16 };

/* Nearly every image file is longer than this in base64, and nearly every name or colour shorter. */
enum { LONG_STRING_NBYTES = 64 };

/* How much of a scene that is too large is searched for a mistake that would explain its size. */
enum { SUSPECT_NBYTES = 64 << 10 };

struct document {
    uint8_t *start, *end;
    size_t first_long_string;
    size_t skeleton_nbytes; /* Of the text with stand-ins for its long strings. */
};

/* memchr is the C library's vector scan. NULL if the string never ends. */
static uint8_t *closing_quote(uint8_t *text, const uint8_t *end)
{
    for (uint8_t *quote = text; (quote = memchr(quote, '"', (size_t)(end - quote))); quote++) {
        const uint8_t *run = quote;
        while (run > text && run[-1] == '\\')
            run--;
        if ((quote - run) % 2 == 0)
            return quote;
    }
    return NULL;
}

static bool is_space(uint8_t byte)
{
    return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t';
}

static bool should_lift(const uint8_t *text, const uint8_t *quote, const uint8_t *end)
{
    size_t nbytes = (size_t)(quote - text), start_nbytes = strlen(STAND_IN_START);
    if (nbytes < LONG_STRING_NBYTES &&
        (nbytes < start_nbytes || memcmp(text, STAND_IN_START, start_nbytes) != 0))
        return false;
    const uint8_t *next = quote + 1;
    while (next < end && is_space(*next))
        next++;
    return next == end || *next != ':';
}

static void add_long_string(struct reader *reader, struct long_string string)
{
    size_t count = reader->long_string_count++;
    bool full = (count & (count - 1)) == 0;
    if (full) {
        struct long_string *larger = scratch(reader, MAX(2 * count, 1) * sizeof *larger);
        if (count > 0)
            memcpy(larger, reader->long_strings, count * sizeof *larger);
        reader->long_strings = larger;
    }
    reader->long_strings[count] = string;
}

/* Gives up once the skeleton is sure to pass max-scene. */
static void lift_long_strings(struct reader *reader, struct document *document)
{
    uint8_t *at = document->start, *end = document->end;
    document->skeleton_nbytes = (size_t)(end - at);
    while (document->skeleton_nbytes - (size_t)(end - at) <= reader->limits->max_scene) {
        uint8_t *opening = memchr(at, '"', (size_t)(end - at));
        if (!opening)
            return;
        uint8_t *text = opening + 1, *quote = closing_quote(text, end);
        /* A body that was cut off inside a payload is broken JSON, not a large scene. */
        if (!quote && (size_t)(end - text) > reader->limits->max_scene / 2)
            document->skeleton_nbytes -= (size_t)(end - text);
        if (!quote)
            return;
        at = quote + 1;
        if (should_lift(text, quote, end)) {
            add_long_string(reader, (struct long_string){.document = document->start,
                                                         .text = text,
                                                         .nbytes = (size_t)(quote - text)});
            document->skeleton_nbytes += STAND_IN_NBYTES - (size_t)(at - opening);
        }
    }
}

/* The first `nbytes` of the skeleton. */
static const char *write_skeleton(struct reader *reader, const struct document *document, size_t nbytes)
{
    char *skeleton = scratch(reader, nbytes + STAND_IN_NBYTES + 1);
    const uint8_t *from = document->start;
    size_t done = 0;
    for (size_t i = document->first_long_string; i < reader->long_string_count; i++) {
        const struct long_string *string = &reader->long_strings[i];
        size_t between = (size_t)(string->text - 1 - from);
        if (done + between >= nbytes)
            break;
        memcpy(skeleton + done, from, between);
        snprintf(skeleton + done + between, STAND_IN_NBYTES + 1, STAND_IN_FORMAT, (unsigned)i);
        done += between + STAND_IN_NBYTES;
        from = string->text + string->nbytes + 1;
    }
    if (done < nbytes)
        memcpy(skeleton + done, from, nbytes - done);
    return skeleton;
}

/* As jansson counts them: lines from 1, and the characters of the line that come before `at`. */
static const char *line_and_column(struct reader *reader, const uint8_t *start, const uint8_t *at)
{
    size_t line = 1, column = 0;
    for (const uint8_t *feed; (feed = memchr(start, '\n', (size_t)(at - start))); start = feed + 1)
        line++;
    for (; start < at; start++)
        column += (*start & 0xc0) != 0x80;
    return scratch_print(reader, "line %zu, column %zu", line, column);
}

static const char *advice_for(const char *problem)
{
    static const struct {
        const char *sign, *advice;
    } table[] = {
        {"near '/'", "; JSON has no comments"},
        {"near '''", "; JSON strings take double quotes"},
        {"near '\xe2\x80\x9c'", "; JSON strings take straight double quotes"},
        {"near '\xc2\xa0'", ", which is a no-break space"},
        {"string or '}' expected near '}'", "; no comma may follow the last key"},
        {"string or '}' expected near '{'", "; a template's {{variable}} goes inside quotes"},
        {"unexpected token near ']'", "; no comma may follow the last item"},
        {"unable to decode byte", "; the text must be UTF-8"},
        {"invalid escape", "; a backslash is written \\\\"},
        {"unexpected newline", "; close the string, or write its line break as \\n"},
    };
    for (int i = 0; i < COUNT_OF(table); i++)
        if (strstr(problem, table[i].sign))
            return table[i].advice;
    return "";
}

static bool fail_syntax(struct reader *reader, json_error_t *problem, const uint8_t *start, const uint8_t *at)
{
    enum json_error_code code = json_error_code(problem);
    char *stand_in = strstr(problem->text, " near '\"" STAND_IN_START);
    if (stand_in)
        *stand_in = '\0';
    if (stand_in && code == json_error_null_byte_in_key)
        snprintf(problem->text, sizeof problem->text, "':' expected after a key");
    const char *where = line_and_column(reader, start, at);
    if (code == json_error_stack_overflow)
        return fail_limit(reader->error, "max-depth",
                          "The JSON nests too deeply at %s; groups may nest %d deep.", where,
                          reader->limits->max_depth);
    if (code == json_error_numeric_overflow)
        return refuse(reader, "The number at %s is past the range of every key.", where);
    if (code == json_error_duplicate_key)
        return refuse(reader, "A key is repeated at %s (%s); give each key once.", where, problem->text);
    return fail(reader->error, STATUS_MALFORMED, "This is not valid JSON at %s: %s%s.", where, problem->text,
                advice_for(problem->text));
}

static json_t *load_long_string(struct reader *reader, const struct long_string *string)
{
    json_error_t problem;
    const uint8_t *opening = string->text - 1;
    json_t *plain =
        json_loadb((const char *)opening, string->nbytes + 2, JSON_DECODE_ANY | JSON_ALLOW_NUL, &problem);
    if (!plain)
        fail_syntax(reader, &problem, string->document, opening + problem.position);
    return plain;
}

/* Finds the place in the client's text of a mistake in the skeleton. */
static void fail_skeleton(struct reader *reader, const struct document *document, json_error_t *problem)
{
    ptrdiff_t offset = problem->position;
    const struct long_string *before = NULL;
    for (size_t i = document->first_long_string; i < reader->long_string_count; i++) {
        if (reader->long_strings[i].text - document->start > offset)
            break;
        before = &reader->long_strings[i];
        offset += (ptrdiff_t)before->nbytes + 2 - STAND_IN_NBYTES;
    }
    /* A string that lost its closing quote ran on to the next one, and the true mistake is inside it. */
    if (before && before->nbytes <= reader->limits->max_scene) {
        const uint8_t *after = before->text + before->nbytes + 1;
        bool ran_on = after < document->end && !is_space(*after) && !strchr(",]}", *after);
        if (ran_on && !load_long_string(reader, before))
            return;
    }
    offset = CLAMP(offset, 0, document->end - document->start);
    fail_syntax(reader, problem, document->start, document->start + offset);
}

static bool check_encoding(struct reader *reader, const uint8_t *bytes, size_t nbytes)
{
    if (nbytes == 0)
        return fail(reader->error, STATUS_MALFORMED,
                    "There is nothing at line 1, column 1; send a JSON object.");
    bool marked = nbytes >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0);
    bool unmarked =
        nbytes >= 4 && ((!bytes[0] && bytes[1] && !bytes[2]) || (bytes[0] && !bytes[1] && !bytes[3]));
    if (marked || unmarked)
        return fail(reader->error, STATUS_MALFORMED, "The text is UTF-16 or UTF-32; save the JSON as UTF-8.");
    return true;
}

json_t *document_load(struct reader *reader, uint8_t *bytes, size_t nbytes)
{
    if (!check_encoding(reader, bytes, nbytes))
        return NULL;
    size_t mark_nbytes = nbytes >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    struct document document = {
        .start = bytes + mark_nbytes, .end = bytes + nbytes, .first_long_string = reader->long_string_count};
    lift_long_strings(reader, &document);

    /* One missing quote turns the payloads after it into scene, and should be reported as what it is. */
    bool fits = charge_scene(reader, document.skeleton_nbytes);
    size_t read_nbytes = fits ? document.skeleton_nbytes : MIN(reader->limits->max_scene, SUSPECT_NBYTES);
    read_nbytes = MIN(read_nbytes, document.skeleton_nbytes);
    json_error_t problem;
    json_t *root = json_loadb(write_skeleton(reader, &document, read_nbytes), read_nbytes,
                              JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL | JSON_DECODE_ANY, &problem);
    if (!root && (fits || (size_t)problem.position + STAND_IN_NBYTES < read_nbytes))
        fail_skeleton(reader, &document, &problem);
    return fits ? root : NULL;
}

struct long_string *long_string_of(const struct reader *reader, const json_t *value)
{
    const char *text = json_string_value(value);
    if (!text || text[0] || json_string_length(value) == 0)
        return NULL;
    return &reader->long_strings[strtoul(text + 1, NULL, 16)];
}

json_t *plain_value(struct reader *reader, json_t *value)
{
    if (!json_is_string(value))
        return value;
    struct long_string *string = long_string_of(reader, value);
    if (string) {
        if (!string->plain && charge_scene(reader, string->nbytes))
            string->plain = load_long_string(reader, string);
        value = string->plain;
    }
    if (value && strlen(json_string_value(value)) != json_string_length(value)) {
        refuse(reader, "A string may not hold the character \\u0000.");
        return NULL;
    }
    return value;
}
