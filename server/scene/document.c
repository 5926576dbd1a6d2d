#include "server/scene/document.h"

#include <string.h>

/* A stand-in is a NUL and an address. No other string can pass for one: any that starts so gets a stand-in.
 */
static json_t *stand_in(void *reader, struct raw_string raw)
{
    struct long_string *string = scratch(reader, sizeof *string);
    string->raw = raw;
    char text[1 + sizeof(void *)] = "";
    memcpy(text + 1, (void *)&string, sizeof(void *));
    return json_stringn_nocheck(text, sizeof text);
}

json_t *document_load(struct reader *reader, uint8_t *bytes, size_t nbytes)
{
    struct json_input input = {bytes, nbytes, stand_in, reader,
                               .max_counted = reader->limits->max_scene - reader->scene_nbytes};
    json_t *root = json_input_read(&input, reader->error);
    return charge_scene(reader, input.counted) ? root : NULL;
}

struct long_string *long_string_of(const json_t *value)
{

    const char *text = json_string_value(value);
    struct long_string *string = NULL;
    if (text && !text[0] && json_string_length(value) > 0)
        memcpy((void *)&string, text + 1, sizeof(void *));
    return string;
}

json_t *plain_value(struct reader *reader, json_t *value)
{
    if (!json_is_string(value))
        return value;
    struct long_string *string = long_string_of(value);
    if (string) {
        if (!charge_scene(reader, string->raw.nbytes))
            return NULL;
        if (!string->plain)
            string->plain = raw_string_decode(string->raw, reader->error);
        value = string->plain;
    }
    if (value && strlen(json_string_value(value)) != json_string_length(value)) {
        refuse(reader, "A string may not hold the character \\u0000.");
        return NULL;
    }
    return value;
}
