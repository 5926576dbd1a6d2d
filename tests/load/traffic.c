#include "tests/load/traffic.h"

#include <poll.h>
#include <unistd.h>
#include <xxhash.h>

#include "core/codec/decode.h"
#include "core/codec/encode.h"
#include "core/runtime/buffer.h"
#include "tests/support/suite.h"

#define MARK "AAAAAAAAAAAAAAAA"

enum { GRAIN = 8, TOLERANCE = 12, PIECE_NBYTES = 64 << 10 };

static const struct deadline never;

static int quarter_value(uint64_t seed, int quarter, int channel)
{
    uint64_t state = seed * 16 + (uint64_t)quarter * 4 + (uint64_t)channel;
    return random_between(&state, 0, 255 - GRAIN);
}

static struct picture draw_quarters(int width, int height, uint64_t seed)
{
    struct picture picture = picture_shaped(PIXELS_RGBA8, width, height);
    picture.pixels = buffer_acquire(picture_nbytes(&picture));
    ck_assert_ptr_nonnull(picture.pixels);
    uint32_t colours[4];
    for (int quarter = 0; quarter < 4; quarter++)
        for (int channel = 0; channel < 4; channel++)
            ((uint8_t *)&colours[quarter])[channel] =
                channel < 3 ? quarter_value(seed, quarter, channel) : 255;
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            ((uint32_t *)picture_row(&picture, y))[x] = colours[2 * (2 * y / height) + 2 * x / width] +
                                                        (random_bits(&seed) & GUINT32_TO_BE(0x07030700));
    return picture;
}

static GString *make_file(const struct recipe *recipe, uint64_t seed)
{
    struct picture picture = draw_quarters(recipe->width, recipe->height, seed);
    struct encoding encoding = {
        {recipe->format, .quality = 90, .depth = 8}, recipe->width, recipe->height, .opaque = true};
    struct encode_plan plan;
    struct encoded file;
    struct error error;
    struct encoder *encoder = encoder_open(&encoding, &never, &error);
    ck_assert(encoder && encode_plan(&encoding, &plan, &error));
    for (int top = 0; top < picture.height; top += plan.strip_rows)
        ck_assert(encoder_write(encoder, &picture, top, MIN(top + plan.strip_rows, picture.height), &error));
    ck_assert(encoder_finish(encoder, &file, &error));

    GString *bytes = g_string_new(NULL);
    for (int i = 0; i < file.piece_count; i++)
        g_string_append_len(bytes, file.pieces[i].iov_base, (gssize)file.pieces[i].iov_len);
    while (bytes->len % 3)
        g_string_append_c(bytes, '\0');
    encoded_free(&file);
    encoder_close(encoder);
    buffer_release(picture.pixels);
    return bytes;
}

static void check_picture(const struct response *response, uint64_t seed)
{
    struct image_header header;
    struct error error;
    ck_assert_msg(response->status == 200, "%s", response->body);
    ck_assert(image_read_header((const uint8_t *)response->body, response->nbytes, &header, &error));
    struct decode_plan plan = decode_plan(&header, 1);
    struct picture picture = picture_shaped(plan.format, plan.width, plan.height);
    picture.pixels = buffer_acquire(picture_nbytes(&picture));
    struct decoder *decoder = decoder_open(&header, &plan, &never, &error);
    ck_assert(picture.pixels && decoder && decoder_read(decoder, &picture, 0, picture.height, &error));
    for (int quarter = 0; quarter < 4; quarter++) {
        const uint8_t *row = picture_row(&picture, picture.height * (1 + quarter / 2 * 6) / 8);
        const uint8_t *pixel = row + 4 * (picture.width * (1 + quarter % 2 * 6) / 8);
        for (int channel = 0; channel < 3; channel++)
            ck_assert_int_le(abs(pixel[channel] - (quarter_value(seed, quarter, channel) + 255) / 2),
                             TOLERANCE);
    }
    decoder_close(decoder);
    buffer_release(picture.pixels);
}

struct sample sample_make(const struct daemon *daemon, const struct recipe *recipe, uint64_t seed)
{
    g_autoptr(GString) file = make_file(recipe, seed);
    g_autofree char *scene = g_strdup_printf(
        "\"layers\": [{\"image\": {\"ref\": \"photo\"}}, {\"fill\": \"white\", \"opacity\": 0.5}%s],"
        "\"output\": {%s}",
        recipe->layers, recipe->output);
    struct sample sample = {.headers = "", .body = g_string_new(NULL)};
    if (recipe->multipart) {
        sample.headers = "Content-Type: multipart/form-data; boundary=between-parts\r\n";
        g_string_printf(
            sample.body,
            "--between-parts\r\nContent-Disposition: form-data; name=scene\r\n\r\n{%s}\r\n"
            "--between-parts\r\nContent-Disposition: form-data; name=photo; filename=photo\r\n\r\n",
            scene);
        g_string_append_len(sample.body, file->str, (gssize)file->len);
    } else {
        g_autofree char *base64 = g_base64_encode((const guchar *)file->str, file->len);
        g_string_printf(sample.body, "{%s, \"images\": {\"photo\": \"%s", scene, base64);
    }
    sample.mark_offset = sample.body->len;
    g_string_append(sample.body, recipe->multipart ? MARK "\r\n--between-parts--\r\n" : MARK "\"}}");

    struct response response =
        daemon_request(daemon, "POST", "/v1/composite", sample.headers, sample.body->str, sample.body->len);
    check_picture(&response, seed);
    sample.reply_hash = XXH3_64bits(response.body, response.nbytes);
    response_free(&response);
    return sample;
}

void sample_free(struct sample *sample)
{
    g_string_free(sample->body, true);
}

bool sample_matches(const struct sample *sample, const struct response *response)
{
    return response->status == 200 && XXH3_64bits(response->body, response->nbytes) == sample->reply_hash;
}

void sample_send(int socket, const struct sample *sample, uint64_t mark, size_t nbytes,
                 size_t declared_nbytes)
{
    g_autofree char *headers = g_strdup_printf("%sContent-Length: %zu\r\n", sample->headers, declared_nbytes);
    send_request(socket, "POST", "/v1/composite", headers, NULL, 0);
    size_t before_mark = MIN(nbytes, sample->mark_offset);
    for (size_t sent = 0; sent < before_mark; sent += PIECE_NBYTES) {
        if (poll(&(struct pollfd){socket, POLLIN, 0}, 1, 0))
            return;
        send_bytes(socket, sample->body->str + sent, MIN(before_mark - sent, PIECE_NBYTES));
    }
    g_autofree char *tail = g_strdup_printf("%016" G_GINT64_MODIFIER "x%s", mark,
                                            sample->body->str + sample->mark_offset + strlen(MARK));
    send_bytes(socket, tail, nbytes - before_mark);
}

struct response take_response(int *socket)
{
    struct response response = read_response(*socket, "POST");
    if (response_header(&response, "Connection")) {
        close(*socket);
        *socket = -1;
    }
    return response;
}

void run_clients(int count, void *(*client)(void *), void *context)
{
    GThread **threads = g_new(GThread *, count);
    for (int i = 0; i < count; i++)
        threads[i] = g_thread_new("client", client, context);
    for (int i = 0; i < count; i++)
        g_thread_join(threads[i]);
    g_free(threads);
}

int number_from_environment(const char *name)
{
    const char *text = getenv(name);
    guint64 number;
    ck_assert_msg(text && g_ascii_string_to_unsigned(text, 10, 1, INT_MAX, &number, NULL),
                  "%s must be a number", name);
    return (int)number;
}
