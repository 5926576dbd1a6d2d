/* The first line is the Content-Type. Parts lie in order inside the body, and any bytes survive as a part. */
#include <glib.h>

#include "server/wire/multipart.h"
#include "tests/fuzz/require.h"

static void walk(struct body body)
{
    struct multipart form;
    struct part part;
    struct error error;
    const uint8_t *done = body.bytes;
    if (!multipart_open(body, &form, &error))
        return;
    while (!form.finished && multipart_next(&form, &part, &error)) {
        REQUIRE(part.name[0] && part.bytes > done && part.bytes + part.nbytes <= body.bytes + body.nbytes);
        done = part.bytes + part.nbytes;
    }
}

static void send_as_part(const uint8_t *data, size_t size)
{
    if (memmem(data, size, "--cut", 5))
        return;
    GString *text = g_string_new("--cut\r\nContent-Disposition: form-data; name=\"a\"\r\n\r\n");
    g_string_append(g_string_append_len(text, (const char *)data, (gssize)size), "\r\n--cut--");
    struct multipart form;
    struct part part;
    struct error error;
    REQUIRE(multipart_open((struct body){(uint8_t *)text->str, text->len, "multipart/form-data;boundary=cut"},
                           &form, &error));
    REQUIRE(multipart_next(&form, &part, &error) && form.finished);
    REQUIRE(part.nbytes == size && memcmp(part.bytes, data, size) == 0);
    g_string_free(text, true);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const uint8_t *feed = memchr(data, '\n', size);
    if (feed) {
        g_autofree char *type = g_strndup((const char *)data, (size_t)(feed - data));
        size_t nbytes = size - (size_t)(feed + 1 - data);
        struct body body = {writable_copy(feed + 1, nbytes), nbytes, type};
        walk(body);
        free(body.bytes);
    }
    send_as_part(data, size);
    return 0;
}
