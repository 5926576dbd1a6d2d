/* Whatever a bucket answers to a listing is refused, or gives UTF-8 paths in order. */
#include <string.h>

#include "core/runtime/buffer.h"
#include "server/source/bucket.h"
#include "tests/fuzz/require.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error error = {0};
    struct blob *reply = blob_create(size, &error);
    REQUIRE(reply);
    memcpy(reply->bytes, data, reply->nbytes = size);
    struct mount mount = {.name = (char *)"photos", .prefix = (char *)"p/"};
    struct bucket_listing listing;
    bool is_read = bucket_read_listing(&mount, reply, &listing, &error);
    REQUIRE(is_read || error.status == STATUS_FETCH_FAILED);
    const char *last = "";
    for (unsigned i = 0; is_read && i < listing.entries->len; i++) {
        const char *path = g_array_index(listing.entries, struct bucket_entry, i).path;
        REQUIRE(g_utf8_validate(path, -1, NULL) && strcmp(last, path) <= 0);
        last = path;
    }
    bucket_listing_free(&listing);
    buffer_release(reply);
    return 0;
}
