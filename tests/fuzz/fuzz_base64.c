/* On every instruction set the decoder agrees with GLib's, given the same digits with nothing between. */
#include <glib.h>

#include "server/wire/base64.h"
#include "tests/fuzz/require.h"

/* NULL unless the text is digits and then padding, with any white space. */
static GString *plain_digits(struct base64 text)
{
    GString *digits = g_string_new("");
    bool padded = false;
    for (size_t at = 0; at < text.nbytes;) {
        unsigned character = base64_next_character(text, &at);
        character = character == '-' ? '+' : character == '_' ? '/' : character;
        padded |= character == '=';
        if (character == '=' || base64_is_space(character))
            continue;
        if (padded || character > 0x7f ||
            !(g_ascii_isalnum(character) || character == '+' || character == '/'))
            return (GString *)g_string_free(digits, true);
        g_string_append_c(digits, (char)character);
    }
    if (digits->len == 0 || digits->len % 4 == 1)
        return (GString *)g_string_free(digits, true);
    return g_string_append_len(digits, "==", (gssize)(-digits->len % 4));
}

static void compare(const uint8_t *data, size_t size, bool in_json)
{
    struct base64 text = {writable_copy(data, size), size, in_json};
    GString *digits = plain_digits(text);
    gsize want_nbytes = 0;
    g_autofree guchar *want = digits ? g_base64_decode(digits->str, &want_nbytes) : NULL;
    for (enum isa isa = 0; isa < ISA_COUNT && isa_supported(isa); isa++) {
        isa_choose(isa);
        memcpy(text.bytes, data, size);
        size_t nbytes;
        struct error error;
        bool decoded = base64_decode(text, &nbytes, &error);
        if (want)
            REQUIRE(decoded && nbytes == want_nbytes && memcmp(text.bytes, want, nbytes) == 0);
        else /* Only a data: URI decodes without being plain, and its colon is there, perhaps escaped. */
            REQUIRE(!decoded || memchr(data, ':', size) || memchr(data, '3', size));
    }
    if (digits)
        g_string_free(digits, true);
    free(text.bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    compare(data, size, true);
    /* Repeated, to cross from one of the decoder's batches to the next. */
    GByteArray *repeated = g_byte_array_new();
    while (size > 0 && repeated->len < 5000)
        g_byte_array_append(repeated, data, (guint)size);
    if (size > 0)
        compare(repeated->data, repeated->len, size % 2);
    g_byte_array_unref(repeated);
    return 0;
}
