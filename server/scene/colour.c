#include "server/scene/colour.h"

#include <stdlib.h>
#include <string.h>

#define HEX_DIGITS "0123456789abcdefABCDEF"
#define SPACES " \t\r\n"

static bool is_hex_colour(const char *digits)
{
    size_t count = strspn(digits, HEX_DIGITS);
    return (count == 3 || count == 4 || count == 6 || count == 8) &&
           digits[count + strspn(digits + count, SPACES)] == '\0';
}

static struct colour unpack(unsigned long packed, int channel_count, int bits)
{
    float channels[4] = {0, 0, 0, 1};
    unsigned most = (1U << bits) - 1;
    for (int i = channel_count - 1; i >= 0; i--, packed >>= bits)
        channels[i] = (float)(packed & most) / (float)most;
    return (struct colour){channels[0], channels[1], channels[2], channels[3]};
}

static bool parse_hex(const char *digits, struct colour *colour)
{
    if (!is_hex_colour(digits))
        return false;
    int count = (int)strspn(digits, HEX_DIGITS), width = count <= 4 ? 1 : 2;
    *colour = unpack(strtoul(digits, NULL, 16), count / width, 4 * width);
    return true;
}

static bool read_css(struct reader *reader, const struct key *key, json_t *value, struct colour *colour)
{
    const char *text = json_string_value(value);
    text += strspn(text, SPACES);
    if (*text == '#')
        return parse_hex(text + 1, colour) ||
               refuse_value(reader, key, value, "#rgb, #rgba, #rrggbb or #rrggbbaa");
    if (strchr(text, '('))
        return parse_colour_function(text, colour) ||
               refuse_value(reader, key, value,
                            "rgb(), hsl(), hwb(), lab(), lch(), oklab(), oklch() or color(), with three "
                            "numbers and perhaps an alpha");
    const struct name *name = name_find(colour_names, text);
    if (name || same_name(text, "transparent")) {
        *colour = name ? unpack((unsigned long)name->value, 3, 8) : (struct colour){0};
        return true;
    }
    if (is_hex_colour(text))
        return refuse(
            reader, "\"%.8s\" is not a colour without a # before it, which in a URL is written %%23.", text);
    struct guess guess = {.text = text};
    guess_consider(&guess, "transparent");
    for (name = colour_names; name->text; name++)
        guess_consider(&guess, name->text);
    if (guess.nearest)
        return refuse(reader, "\"%.60s\" is not a colour; did you mean \"%s\"?", text, guess.nearest);
    return refuse_value(reader, key, value, "a CSS colour such as \"#ff8000\" or \"orange\"");
}

static bool read_colour(struct reader *reader, const struct key *key, json_t *value, void *field)
{
    if (json_is_string(value))
        return read_css(reader, key, value, field);
    size_t count = json_array_size(value);
    if (count != 3 && count != 4)
        return refuse_value(reader, key, value,
                            "a CSS colour, or [r, g, b] or [r, g, b, a] with each from 0 to 1");
    float channels[4] = {0, 0, 0, 1};
    for (size_t i = 0; i < count; i++) {
        static const char *const names[] = {"red", "green", "blue", "alpha"};
        const struct key channel = {names[i], &number_type, .size = sizeof(float), .max = 1};
        if (!read_item(reader, &channel, value, i, &channels[i]))
            return false;
    }
    *(struct colour *)field = (struct colour){channels[0], channels[1], channels[2], channels[3]};
    return true;
}
const struct type colour_type = {.read = read_colour, .schema = SCHEMA_OF("Color")};
