#include "server/wire/json.h"

#include <glib.h>
#include <string.h>

#include "core/runtime/numbers.h"

/* Nearly every image file is longer than this in base64, and nearly every name or colour shorter. */
enum { LONG_STRING_NBYTES = 64 };
enum { STAND_IN_NBYTES = 16, MAX_NESTING = 2048 };
/* The longest string that is decoded only to find the mistake in it. */
enum { SUSPECT_NBYTES = 64 << 10 };

struct parser {
    struct json_input *input;
    struct error *error;
    uint8_t *start, *at, *end;
    size_t uncounted;
    int depth;
    const uint8_t *opening;      /* Of the innermost array or object; or NULL. */
    struct raw_string last_long; /* The latest string that has a stand-in. */
};

/* Errors */

struct position {
    char text[64];
};

/* Of the character that ends at `end`. */
static struct position position_of(const uint8_t *start, const uint8_t *end)
{
    size_t line = 1, column = 0;
    for (const uint8_t *feed; (feed = memchr(start, '\n', (size_t)(end - start))); start = feed + 1)
        line++;
    for (; start < end; start++)
        column += (*start & 0xc0) != 0x80;
    struct position position;
    snprintf(position.text, sizeof position.text, "line %zu, column %zu", line, column);
    return position;
}

static json_t *fail_syntax(struct error *error, struct position position, const char *problem,
                           const char *advice)
{
    fail(error, STATUS_MALFORMED, "This is not valid JSON at %s: %s%s%s.", position.text, problem,
         *advice ? "; " : "", advice);
    return NULL;
}

static json_t *fail_after(struct parser *parser, const uint8_t *end, const char *problem)
{
    return fail_syntax(parser->error, position_of(parser->start, end), problem, "");
}

static bool comes_next(const struct parser *parser, const char *text)
{
    size_t nbytes = strlen(text);
    return (size_t)(parser->end - parser->at) >= nbytes && memcmp(parser->at, text, nbytes) == 0;
}

static const char *advice_for_next(const struct parser *parser, const char *otherwise)
{
    static const struct {
        const char *sign, *advice;
    } table[] = {
        {"/", "JSON has no comments"},
        {"# ", "JSON has no comments"},
        {"'", "JSON strings take double quotes"},
        {"```", "remove the Markdown fence around the JSON"},
        {"`", "JSON strings take double quotes"},
        {"\u201c", "JSON strings take straight double quotes"},
        {"\u2018", "JSON strings take straight double quotes"},
        {"\u00a0", "this is a no-break space"},
        {"\u200b", "this is a zero-width space"},
        {"\uff0c", "this is a full-width comma"},
        {",", "there is a comma too many"},
        {";", "items are separated by commas"},
    };
    for (int i = 0; i < COUNT_OF(table); i++)
        if (comes_next(parser, table[i].sign))
            return table[i].advice;
    return otherwise;
}

static json_t *fail_expecting(struct parser *parser, const char *expected, const char *advice)
{
    char problem[160];
    if (parser->at < parser->end) {
        snprintf(problem, sizeof problem, "%s is expected", expected);
        return fail_syntax(parser->error, position_of(parser->start, parser->at + 1), problem,
                           advice_for_next(parser, advice));
    }
    if (!parser->opening)
        return fail_after(parser, parser->end, "premature end; send a JSON object");
    snprintf(problem, sizeof problem, "premature end; the %c at %s is never closed", *parser->opening,
             position_of(parser->start, parser->opening + 1).text);
    return fail_after(parser, parser->end, problem);
}

/* `after` is the end of a value, which neither a comma nor the right bracket follows. */
static json_t *fail_separator(struct parser *parser, const uint8_t *after)
{
    const struct raw_string *last = &parser->last_long;
    uint8_t next = parser->at < parser->end ? *parser->at : ' ';
    bool ran_on = parser->at == after && after[-1] == '"' && !strchr(" ]}", next);
    /* A string that lost its closing quote ran on to the next one, and the true mistake is inside it. */
    if (ran_on && last->text && last->text + last->nbytes + 1 == after && last->nbytes <= SUSPECT_NBYTES &&
        !raw_string_decode(*last, parser->error))
        return NULL;
    if (ran_on && next != '"')
        return fail_expecting(parser, "a comma",
                              "a quote is missing, or one inside a string is not written \\\"");
    if (next == '"' || next == '{' || next == '[' || next == '-' || g_ascii_isdigit(next))
        return fail_after(parser, after, "a comma is missing after this");
    char expected[128];
    snprintf(expected, sizeof expected, "a comma, or the %c for the %c at %s,",
             *parser->opening == '[' ? ']' : '}', *parser->opening,
             position_of(parser->start, parser->opening + 1).text);
    return fail_expecting(parser, expected, "");
}

/* Values */

static const char *advice_for_token(const char *problem)
{
    static const struct {
        const char *sign, *advice;
    } table[] = {
        {"unable to decode byte", "the text must be UTF-8"},
        {"invalid escape", "a backslash is written \\\\"},
        {"unexpected newline", "close the string, or write its line break as \\n"},
        {"control character 0xd", "close the string, or write its line break as \\n"},
        {"control character 0x9", "a tab is written \\t"},
    };
    for (int i = 0; i < COUNT_OF(table); i++)
        if (strstr(problem, table[i].sign))
            return table[i].advice;
    return "";
}

static json_t *decode_quoted(const uint8_t *document, const uint8_t *token, size_t nbytes,
                             struct error *error)
{
    json_error_t problem;
    json_t *string = json_loadb((const char *)token, nbytes, JSON_DECODE_ANY | JSON_ALLOW_NUL, &problem);
    return string ? string
                  : fail_syntax(error, position_of(document, token + problem.position), problem.text,
                                advice_for_token(problem.text));
}

static bool is_verbatim(struct raw_string string)
{
    uint8_t bits = 0;
    for (size_t i = 0; i < string.nbytes; i++) {
        if (string.text[i] < ' ' || string.text[i] == '\\')
            return false;
        bits |= string.text[i];
    }
    return bits < 0x80 || g_utf8_validate_len((const char *)string.text, string.nbytes, NULL);
}

json_t *raw_string_decode(struct raw_string string, struct error *error)
{
    return is_verbatim(string) ? json_stringn_nocheck((const char *)string.text, string.nbytes)
                               : decode_quoted(string.document, string.text - 1, string.nbytes + 2, error);
}

static bool count_bytes(struct parser *parser)
{
    parser->input->counted = (size_t)(parser->at - parser->start) - parser->uncounted;
    return parser->input->counted <= parser->input->max_counted;
}

/* The next byte that is not white space; 0 at the end. */
static uint8_t peek(struct parser *parser)
{
    for (; parser->at < parser->end; parser->at++)
        if (*parser->at != ' ' && *parser->at != '\n' && *parser->at != '\r' && *parser->at != '\t')
            return *parser->at;
    return 0;
}

/* memchr is the C library's vector scan. */
static bool take_string(struct parser *parser, struct raw_string *string)
{
    uint8_t *text = parser->at + 1;
    for (uint8_t *quote = text; (quote = memchr(quote, '"', (size_t)(parser->end - quote))); quote++) {
        const uint8_t *run = quote;
        while (run[-1] == '\\')
            run--;
        if ((quote - run) % 2 == 0) {
            *string = (struct raw_string){parser->start, text, (size_t)(quote - text)};
            parser->at = quote + 1;
            return true;
        }
    }
    if (parser->end - parser->at <= SUSPECT_NBYTES)
        decode_quoted(parser->start, parser->at, (size_t)(parser->end - parser->at), parser->error);
    else
        fail_after(parser, parser->end, "premature end inside a string");
    return false;
}

static json_t *read_string(struct parser *parser)
{
    struct raw_string string;
    if (!take_string(parser, &string))
        return NULL;
    if (string.nbytes < LONG_STRING_NBYTES && (string.nbytes < 6 || memcmp(string.text, "\\u0000", 6) != 0))
        return raw_string_decode(string, parser->error);
    parser->uncounted += string.nbytes - MIN(string.nbytes, STAND_IN_NBYTES - 2);
    parser->last_long = string;
    return parser->input->stand_in(parser->input->context, string);
}

/* A number with no exponent and of an ordinary length; else NULL. */
static json_t *plain_decimal(const uint8_t *word, const uint8_t *end)
{
    char text[32] = "";
    const uint8_t *at = word + (*word == '-');
    if (at == end || end - word >= COUNT_OF(text) || !g_ascii_isdigit(*at) ||
        (*at == '0' && at + 1 < end && at[1] != '.'))
        return NULL;
    uint64_t digits = 0;
    double scale = 0;
    for (; at < end; at++) {
        if (*at == '.' && scale == 0 && at + 1 < end) {
            scale = 1;
        } else if (g_ascii_isdigit(*at)) {
            digits = 10 * digits + (unsigned)(*at - '0');
            scale *= 10;
        } else {
            return NULL;
        }
    }
    /* Up to 15 digits and their power of ten are exact as doubles, so one division rounds correctly. */
    if (end - word > 15)
        return scale > 0 ? json_real(g_ascii_strtod(memcpy(text, word, (size_t)(end - word)), NULL)) : NULL;
    json_int_t whole = *word == '-' ? -(json_int_t)digits : (json_int_t)digits;
    return scale > 0 ? json_real((double)whole / scale) : json_integer(whole);
}

/* A number, true, false or null. */
static json_t *read_word(struct parser *parser)
{
    uint8_t *word = parser->at, *end = word;
    while (end < parser->end &&
           (g_ascii_isalnum(*end) || *end == '.' || *end == '-' || *end == '+' || *end == '%'))
        end++;
    parser->at = end;
    if (!count_bytes(parser))
        return NULL;
    json_error_t problem;
    json_t *value = word < end ? plain_decimal(word, end) : NULL;
    if (value || (value = json_loadb((const char *)word, (size_t)(end - word), JSON_DECODE_ANY, &problem)))
        return value;
    if (json_error_code(&problem) == json_error_numeric_overflow) {
        fail(parser->error, STATUS_BAD_SCENE, "The number at %s is past the range of every key.",
             position_of(parser->start, end).text);
        return NULL;
    }
    parser->at = word;
    return fail_expecting(parser, "a value",
                          word == end && !comes_next(parser, "#") ? ""
                          : g_ascii_isalpha(*word) || *word == '#'
                              ? "text goes inside quotes, and the only bare words are true, false and null"
                              : "a number is written as 7 or 0.5, and goes inside quotes if it has a unit");
}

static json_t *read_value(struct parser *parser);

static bool read_key(struct parser *parser, const char **key, size_t *nbytes)
{
    struct raw_string raw;
    uint8_t next = peek(parser);
    if (next != '"')
        return fail_expecting(parser, "a key",
                              next == '{' ? "a template's {{variable}} goes inside quotes"
                                          : "keys go inside double quotes");
    if (!take_string(parser, &raw) || !count_bytes(parser))
        return false;
    *key = (const char *)raw.text;
    *nbytes = raw.nbytes;
    if (is_verbatim(raw))
        return true;
    json_t *decoded = raw_string_decode(raw, parser->error);
    if (!decoded)
        return false;
    *key = json_string_value(decoded);
    *nbytes = json_string_length(decoded);
    return strlen(*key) == *nbytes || fail_after(parser, parser->at, "a key may not hold \\u0000");
}

static bool read_member(struct parser *parser, json_t *object)
{
    const char *key = NULL;
    size_t nbytes = 0, count = json_object_size(object);
    if (!read_key(parser, &key, &nbytes))
        return false;
    const uint8_t *after_key = parser->at;
    if (peek(parser) != ':')
        return parser->at == parser->end ? fail_expecting(parser, "a colon", "")
                                         : fail_after(parser, after_key, "a colon is missing after this key");
    parser->at++;
    json_t *value = read_value(parser);
    if (!value)
        return false;
    json_object_setn_new_nocheck(object, key, nbytes, value);
    return json_object_size(object) > count ||
           fail(parser->error, STATUS_BAD_SCENE, "The key \"%.*s\" is repeated at %s; give each key once.",
                (int)MIN(nbytes, 60), key, position_of(parser->start, after_key).text);
}

static bool read_element(struct parser *parser, json_t *array)
{
    json_t *value = read_value(parser);
    return value && json_array_append_new(array, value) == 0;
}

static json_t *read_items(struct parser *parser, json_t *container, uint8_t closing)
{
    if (peek(parser) == closing)
        return container;
    while (closing == '}' ? read_member(parser, container) : read_element(parser, container)) {
        const uint8_t *after = parser->at;
        uint8_t next = peek(parser);
        if (next != ',')
            return next == closing ? container : fail_separator(parser, after);
        after = ++parser->at;
        if (peek(parser) == closing)
            return fail_after(parser, after, "no comma may follow the last item");
    }
    return NULL;
}

static json_t *read_container(struct parser *parser, json_t *container, uint8_t closing)
{
    const uint8_t *outer = parser->opening;
    parser->opening = parser->at++;
    if (++parser->depth > MAX_NESTING) {
        fail_limit(parser->error, "max-depth", "The JSON nests too deeply at %s.",
                   position_of(parser->start, parser->at).text);
        return NULL;
    }
    if (!read_items(parser, container, closing))
        return NULL;
    parser->at++;
    parser->depth--;
    parser->opening = outer;
    return container;
}

static json_t *read_value(struct parser *parser)
{
    uint8_t next = peek(parser);
    if (!count_bytes(parser))
        return NULL;
    if (next == '{')
        return read_container(parser, json_object(), '}');
    if (next == '[')
        return read_container(parser, json_array(), ']');
    return next == '"' ? read_string(parser) : read_word(parser);
}

static bool check_encoding(const uint8_t *bytes, size_t nbytes, struct error *error)
{
    if (nbytes == 0)
        return fail(error, STATUS_MALFORMED, "There is nothing at line 1, column 1; send a JSON object.");
    bool marked = nbytes >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0);
    bool unmarked =
        nbytes >= 4 && ((!bytes[0] && bytes[1] && !bytes[2]) || (bytes[0] && !bytes[1] && !bytes[3]));
    if (marked || unmarked)
        return fail(error, STATUS_MALFORMED, "The text is UTF-16 or UTF-32; save the JSON as UTF-8.");
    return true;
}

json_t *json_input_read(struct json_input *input, struct error *error)
{
    input->counted = 0;
    if (!check_encoding(input->bytes, input->nbytes, error))
        return NULL;
    struct parser parser = {input, error, .at = input->bytes, .end = input->bytes + input->nbytes};
    parser.at += comes_next(&parser, "\xef\xbb\xbf") ? 3 : 0;
    parser.start = parser.at;
    json_t *root = read_value(&parser);
    if (!root)
        return NULL;
    peek(&parser);
    if (!count_bytes(&parser))
        return NULL;
    return parser.at == parser.end
               ? root
               : fail_expecting(&parser, "the end", "there is a bracket too many, or a second document");
}
