#include "server/scene/lengths.h"

#include <string.h>

enum { MAX_PARTS = 4 };

/* Stops after one more than there may be. */
static json_t *words_of(const char *text)
{
    static const char SEPARATORS[] = " \t\n,";
    json_t *words = json_array();
    while (*(text += strspn(text, SEPARATORS)) && json_array_size(words) <= MAX_PARTS) {
        size_t length = strcspn(text, SEPARATORS);
        /* A unit may stand apart from its number. */
        const char *next = text + length + strspn(text + length, " ");
        if (*next == '%' || strncasecmp(next, "px", 2) == 0)
            length = (size_t)(next - text) + strcspn(next, SEPARATORS);
        json_array_append_new(words, json_stringn(text, length));
        text += length;
    }
    return words;
}

static bool read_part(struct reader *reader, const struct key *key, json_t *value, struct length *length)
{
    *length = (struct length){0};
    if (key->type == &margins_type && json_is_string(value) && same_name(json_string_value(value), "auto"))
        length->unit = UNIT_AUTO;
    return length->unit == UNIT_AUTO || length_type.read(reader, key, value, length);
}

static bool read_lengths(struct reader *reader, const struct key *key, json_t *value, void *field)
{
    struct length *lengths = field;
    size_t room = key->size / sizeof *lengths, count = 1;
    json_t *parts = json_is_string(value) ? words_of(json_string_value(value)) : value;
    if (json_is_array(parts))
        count = json_array_size(parts);
    if (count < 1 || count > room)
        return refuse_value(reader, key, value, room == 2 ? "one or two lengths" : "one to four lengths");
    for (size_t i = 0; i < count; i++) {
        size_t outer = json_is_array(value) ? pointer_enter_index(reader, i) : reader->pointer.length;
        if (!read_part(reader, key, json_is_array(parts) ? json_array_get(parts, i) : value, &lengths[i]))
            return false;
        pointer_leave(reader, outer);
    }
    /* One that is left out is the same as the one opposite. */
    for (size_t i = count; i < room; i++)
        lengths[i] = lengths[i < 2 ? 0 : i - 2];
    return true;
}

#define LENGTHS_SCHEMA(most) \
    "{'type':['number','string','array'],'minItems':1,'maxItems':" #most \
    ",'items':{'type':['number','string']}}"

const struct type sides_type = {.read = read_lengths, .schema = LENGTHS_SCHEMA(4)};
const struct type margins_type = {.read = read_lengths, .schema = LENGTHS_SCHEMA(4)};
const struct type pair_type = {.read = read_lengths, .schema = LENGTHS_SCHEMA(2)};
