/* Files that come with a Content-Encoding. */
#include <zlib.h>
#include <zstd.h>

#include "tests/source/loader.h"

enum { GZIP_WINDOW = MAX_WBITS + 16 };

static GString *deflated(const GString *plain, int window)
{
    GString *packed = g_string_set_size(solid_png(0), plain->len + 100);
    z_stream stream = {.next_in = (Bytef *)plain->str,
                       .avail_in = (uInt)plain->len,
                       .next_out = (Bytef *)packed->str,
                       .avail_out = (uInt)packed->len};
    ck_assert_int_eq(deflateInit2(&stream, 1, Z_DEFLATED, window, 8, Z_DEFAULT_STRATEGY), Z_OK);
    ck_assert_int_eq(deflate(&stream, Z_FINISH), Z_STREAM_END);
    deflateEnd(&stream);
    return g_string_truncate(packed, stream.total_out);
}

static GString *zstd_frames(const GString *plain)
{
    GString *packed = g_string_set_size(solid_png(0), 2 * plain->len);
    size_t half = plain->len / 2, first = ZSTD_compress(packed->str, packed->len, plain->str, half, 1);
    return g_string_truncate(packed, first + ZSTD_compress(packed->str + first, packed->len - first,
                                                           plain->str + half, plain->len - half, 1));
}

/* Uncompressed meta-blocks of up to 64 KiB, and an empty last one (RFC 7932). The first follows one more bit.
 */
static GString *brotli_stored(const GString *plain)
{
    GString *packed = g_string_truncate(solid_png(0), 0);
    for (size_t at = 0, length; (length = MIN(plain->len - at, 1U << 16)); at += length) {
        uint32_t header = GUINT32_TO_LE((uint32_t)((length - 1) << 3 | 1 << 19) << (at == 0));
        g_string_append_len(g_string_append_len(packed, (const char *)&header, 3), plain->str + at,
                            (gssize)length);
    }
    return g_string_append_c(packed, 3);
}

static GString *encoded_as(int index, const GString *plain, const char **name)
{
    static const char *const names[] = {"GZIP, aws-chunked", "deflate", "deflate", "br", "zstd", "br,gzip"};
    static const int windows[] = {GZIP_WINDOW, MAX_WBITS, -MAX_WBITS};
    *name = names[index];
    if (index < COUNT_OF(windows))
        return deflated(plain, windows[index]);
    return strcmp(*name, "zstd") == 0 ? zstd_frames(plain)
           : strcmp(*name, "br") == 0 ? brotli_stored(plain)
                                      : deflated(brotli_stored(plain), GZIP_WINDOW);
}

static void serve_encoded(const char *encoding, const GString *body)
{
    site_serve(listed, "/file", arena_print(&arena, "200 OK\r\nContent-Encoding: %s", encoding), body,
               SITE_PROMPT);
}

START_TEST(a_content_encoding_that_is_no_compression_is_ignored)
{
    const GString *plain = filler(200000);
    static const char *const encodings[] = {"UTF-8", "aws-chunked", "identity", ""};
    for (int i = 0; i < COUNT_OF(encodings); i++) {
        serve_encoded(encodings[i], plain);
        expect_bytes(url("/file"), plain);
    }
    serve_encoded("gzip", plain);
    expect_failure(url("/file"), STATUS_FETCH_FAILED, "not compressed");
}
END_TEST

START_TEST(a_compressed_file_is_read_if_it_is_whole_and_within_the_limit)
{
    const char *name;
    const GString *plain = filler(4 << 16);
    GString *packed = encoded_as(_i, plain, &name);
    serve_encoded(name, packed);
    expect_bytes(url("/file"), plain);
    serve_encoded(name, g_string_truncate(packed, packed->len - 2));
    expect_failure(url("/file"), STATUS_FETCH_FAILED, "cut off");
    serve_encoded(name, encoded_as(_i, filler(MAX_NBYTES + 1), &name));
    expect_failure(url("/file"), STATUS_OVER_LIMIT, "max-body");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, a_content_encoding_that_is_no_compression_is_ignored);
    tcase_add_loop_test(tests, a_compressed_file_is_read_if_it_is_whole_and_within_the_limit, 0, 6);
}
