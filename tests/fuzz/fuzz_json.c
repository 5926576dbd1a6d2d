/* The JSON reader accepts what jansson's own parser accepts, and gives the same tree. */
#include "server/scene/document.h"
#include "server/scene/parse.h"
#include "tests/fuzz/require.h"

static json_t *decode(void *reader, struct raw_string string)
{
    return raw_string_decode(string, ((struct reader *)reader)->error);
}

/* It runs in a reader for the sake of its memory. */
static bool compare(struct reader *reader, const void *job)
{
    const struct body *body = job;
    struct json_input input = {body->bytes, body->nbytes, decode, reader, .max_counted = SIZE_MAX};
    json_t *got = json_input_read(&input, reader->error);
    json_t *want = json_loadb((const char *)body->bytes, body->nbytes,
                              JSON_DECODE_ANY | JSON_ALLOW_NUL | JSON_REJECT_DUPLICATES, NULL);
    REQUIRE(got ? json_equal(got, want) : !want && reader->error->status != STATUS_OK);
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* Only our reader skips a byte order mark, and only jansson skips a NUL after a number. */
    if (size == 0 || data[0] == 0xef || memchr(data, 0, size))
        return 0;
    scene_parser_start();
    struct body body = {writable_copy(data, size), size, NULL};
    struct parsed_scene parsed;
    reader_run(compare, &body, &(struct scene_limits){.max_scene = 1 << 20}, &parsed, &(struct error){0});
    parsed_scene_free(&parsed);
    free(body.bytes);
    return 0;
}
