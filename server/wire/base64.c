#include "server/wire/base64.h"

#include <glib.h>
#include <string.h>

#include "core/runtime/numbers.h"

enum { MAX_HEADER_LENGTH = 255 };

/* Moves *start past a data: URI's header, if there is one. */
static bool skip_header(struct base64 text, size_t *start, bool *is_markup, struct error *error)
{
    static const char scheme[] = "data:";
    char header[MAX_HEADER_LENGTH + 1] = "";
    size_t at = 0, length = 0;
    unsigned character = 0;
    while (at < text.nbytes && length < MAX_HEADER_LENGTH && character != ',') {
        character = base64_next_character(text, &at);
        if (!base64_is_space(character))
            header[length++] = (char)MIN(character, 0x7fU);
        if (strncasecmp(header, scheme, MIN(length, strlen(scheme))) != 0)
            return true;
    }
    if (length < strlen(scheme))
        return true;
    *start = at;
    if (strcasestr(header, ";base64,"))
        return true;
    *is_markup = strcasestr(header, "image/svg");
    if (*is_markup)
        return true;
    return fail(error, STATUS_BAD_IMAGE,
                "A data: URI must hold base64, as in \"data:image/png;base64,...\".");
}

static bool fail_character(unsigned character, size_t offset, struct error *error)
{
    const char *advice = character == ':'    ? "a URL is written {\"url\": ...}"
                         : character == '.'  ? "a file's name is written {\"asset\": ...} or {\"ref\": ...}"
                         : character == '\'' ? "send the text alone, without Python's b'...' around it"
                                             : "base64 has only letters, digits and + / - _";
    if (character > ' ' && character < 0x7f)
        return fail(error, STATUS_BAD_IMAGE, "The image is not base64, as it has '%c' at offset %zu; %s.",
                    (char)character, offset, advice);
    return fail(error, STATUS_BAD_IMAGE,
                "The image is not base64, as it has the code 0x%02X at offset %zu; %s.", character, offset,
                advice);
}

static bool check_padding(struct base64 text, size_t at, struct error *error)
{
    bool padded = false;
    while (at < text.nbytes) {
        size_t offset = at;
        unsigned character = base64_next_character(text, &at);
        if (character == '=')
            padded = true;
        else if (padded && !base64_is_space(character))
            return fail(error, STATUS_BAD_IMAGE,
                        "The base64 goes on after its padding, at offset %zu; encode the file in one piece.",
                        offset);
        else if (!padded)
            return fail_character(character, offset, error);
    }
    return true;
}

/* An SVG's data: URI may hold plain text. A percent escape is a byte of that, and a JSON escape a character.
 */
static size_t unescape(struct base64 text, size_t at)
{
    size_t nbytes = 0;
    while (at < text.nbytes) {
        bool in_escape = text.in_json && text.bytes[at] == '\\';
        unsigned character = base64_next_character(text, &at);
        if (in_escape && (character & 0xfc00) == 0xd800 && at + 6 <= text.nbytes && text.bytes[at] == '\\')
            character = 0x10000 + ((character & 0x3ff) << 10 | (base64_next_character(text, &at) & 0x3ff));
        if (in_escape)
            nbytes += (size_t)g_unichar_to_utf8(character, (char *)text.bytes + nbytes);
        else
            text.bytes[nbytes++] = (uint8_t)character;
    }
    return nbytes;
}

bool base64_decode(struct base64 text, size_t *nbytes, struct error *error)
{
    size_t start = 0;
    bool is_markup = false;
    if (!skip_header(text, &start, &is_markup, error))
        return false;
    if (is_markup) {
        *nbytes = unescape(text, start);
        return true;
    }
    struct base64_progress progress = ISA_CHOSEN(base64_kernels)->decode(text, start);
    if (!check_padding(text, progress.read_nbytes, error))
        return false;
    if (progress.digit_count == 0)
        return fail(error, STATUS_BAD_IMAGE, "The image is empty; send a file's bytes as base64.");
    if (progress.digit_count % 4 == 1)
        return fail(error, STATUS_BAD_IMAGE,
                    "The base64 stops in the middle of a byte; send all of the file.");
    *nbytes = progress.digit_count * 3 / 4;
    return true;
}
