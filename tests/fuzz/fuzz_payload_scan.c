/* Lifting long strings out of JSON changes neither what it means nor where its mistakes are. */
#include "server/scene/document.h"
#include "tests/fuzz/require.h"

/* NULL if a long string is not valid. */
static json_t *with_plain_strings(struct reader *reader, json_t *value)
{
    for (size_t i = 0; i < json_array_size(value); i++)
        if (json_array_set(value, i, with_plain_strings(reader, json_array_get(value, i))) != 0)
            return NULL;
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at))
        if (json_object_iter_set(value, at, with_plain_strings(reader, json_object_iter_value(at))) != 0)
            return NULL;
    return plain_value(reader, value);
}

static bool long_strings_are_valid(const struct reader *reader)
{
    for (size_t i = 0; i < reader->long_string_count; i++) {
        const struct long_string *string = &reader->long_strings[i];
        if (!json_loadb((const char *)string->text - 1, string->nbytes + 2, JSON_DECODE_ANY, NULL))
            return false;
    }
    return true;
}

static bool compare(struct reader *reader, const void *job)
{
    const struct body *body = job;
    json_error_t problem;
    json_t *want = json_loadb((const char *)body->bytes, body->nbytes,
                              JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, &problem);
    json_t *got = document_load(reader, body->bytes, body->nbytes);
    got = got ? with_plain_strings(reader, got) : NULL;
    REQUIRE(want ? json_equal(got, want) : !got);

    const char *where = strstr(reader->error->detail, "at line ");
    /* A long key with no colon is blamed itself, where jansson blames what follows it. */
    if (!want && where && !strstr(where, "after a key") &&
        json_error_code(&problem) != json_error_null_character && body->nbytes > 0 &&
        long_strings_are_valid(reader)) {
        const char *wanted = scratch_print(reader, "at line %d, column %d", problem.line, problem.column);
        REQUIRE(strncmp(where, wanted, strlen(wanted)) == 0);
    }
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* jansson takes no byte order mark, and overlooks a NUL after a number. */
    if ((size >= 3 && memcmp(data, "\xef\xbb\xbf", 3) == 0) || memchr(data, 0, size))
        return -1;
    scene_parser_start();
    struct body body = {writable_copy(data, size), size, NULL};
    struct parsed_scene parsed;
    struct error error = {0};
    reader_run(compare, &body, &(struct scene_limits){.max_scene = 1 << 20}, &parsed, &error);
    parsed_scene_free(&parsed);
    free(body.bytes);
    return 0;
}
