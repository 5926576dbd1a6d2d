/* Scenes and checks that the tests of the daemon share. */
#pragma once

#include <glib.h>
#include <png.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/support/daemon.h"
#include "tests/support/suite.h"

#define COMPOSITE "/v1/composite"
#define TINY "{\"canvas\": {\"width\": 3, \"height\": 2}, \"layers\": [{\"fill\": \"#102030\"}]}"
/* The same, with so much white space that it cannot be done by an HTTP thread. To be freed with g_free. */
#define PADDED(nbytes) g_strdup_printf("%-*s", (int)(nbytes), TINY)

static inline void expect_tiny(struct response response)
{
    int width, height;
    uint8_t *pixels = response_pixels(&response, &width, &height);
    ck_assert(width == 3 && height == 2);
    ck_assert_mem_eq(pixels + 20, "\x10\x20\x30\xff", 4);
    free(pixels);
    response_free(&response);
}

static inline struct response post_tiny(const struct daemon *daemon, const char *headers)
{
    return daemon_request(daemon, "POST", COMPOSITE, headers, TINY, strlen(TINY));
}

/* Returns the socket on which the answer will come. */
static inline int begin_post(const struct daemon *daemon, const char *scene)
{
    int client = daemon_connect(daemon);
    send_request(client, "POST", COMPOSITE, NULL, scene, strlen(scene));
    return client;
}

static inline struct response finish_post(int client)
{
    struct response response = read_response(client, "POST");
    close(client);
    return response;
}

/* Flags under which a daemon takes on an endless scene. */
#define PATIENT "--max-work", "24h", "--timeout", "1h"

/* Hours of blending, so that it holds a worker until it is stopped. */
static inline int begin_endless(const struct daemon *daemon)
{
    g_autoptr(GString) scene =
        g_string_new("{\"canvas\": {\"width\": 1500, \"height\": 16000}, \"layers\": [");
    for (int i = 0; i < 2000; i++)
        g_string_append_printf(
            scene, "%s{\"fill\": {\"linear\": %d, \"stops\": [\"#f008\", \"#00f8\"]}, \"blend\": \"hue\"}",
            i ? "," : "", 1 + i % 80);
    return begin_post(daemon, g_string_append(scene, "]}")->str);
}

/* Opaque RGBA that does not compress. To be freed with g_free, as is the next. */
static inline uint8_t *noise_pixels(int side, uint64_t seed)
{
    uint32_t *pixels = g_new(uint32_t, (size_t)side * side);
    for (int i = 0; i < side * side; i++)
        pixels[i] = random_bits(&seed) | GUINT32_TO_BE(0xff);
    return (uint8_t *)pixels;
}

static inline char *base64_png(const uint8_t *pixels, int width, int height)
{
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = width,
                       .height = height,
                       .format = PNG_FORMAT_RGBA,
                       .flags = PNG_IMAGE_FLAG_FAST};
    size_t nbytes = PNG_IMAGE_PNG_SIZE_MAX(image);
    g_autofree uint8_t *file = g_malloc(nbytes);
    ck_assert(png_image_write_to_memory(&image, file, &nbytes, 0, pixels, 0, NULL));
    return g_base64_encode(file, nbytes);
}

static inline void await_rendering(const struct daemon *daemon)
{
    while (daemon_metric(daemon, "blendd_memory_reserved_bytes") == 0)
        usleep(2000);
}

/* Once every request has ended, nothing of the budget may still be held. */
static inline void await_rest(const struct daemon *daemon)
{
    static const char *const gauges[] = {"blendd_requests_running", "blendd_queue_length",
                                         "blendd_memory_waiting", "blendd_memory_body_bytes",
                                         "blendd_memory_reserved_bytes"};
    for (int i = 0; i < COUNT_OF(gauges); i++)
        daemon_await_metric(daemon, gauges[i], 0);
}

static inline void await_log(const struct daemon *daemon, const char *words)
{
    for (bool found = false; !found; usleep(2000)) {
        char *log = daemon_log(daemon);
        found = strstr(log, words);
        free(log);
    }
}

#define ANSWERED(status) \
    "blendd_requests_total{route=\"/v1/composite\",method=\"POST\",status=\"" #status "\"}"
