#include "server/http/caching.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <nettle/base64.h>

#include "core/paint/fonts.h"

enum { HTTP_NOT_MODIFIED = 304 };

static void extend_with_text(uint8_t digest[DIGEST_NBYTES], const char *text)
{
    digest_extend(digest, text, strlen(text));
}

void caching_digest_target(const struct request *request, uint8_t digest[DIGEST_NBYTES])
{
    digest_of(request->path, strlen(request->path), digest);
    for (int i = 0; i < request->query_count; i++) {
        extend_with_text(digest, request->query[i].name);
        extend_with_text(digest, request->query[i].value);
    }
}

struct validity caching_validity(const struct request *request)
{
    const struct parsed_scene *parsed = &request->parsed;
    const struct output *output = &parsed->scene.output;
    struct validity validity = {.fonts = fonts_fingerprint(),
                                .reuse = loading_reuse(request->loading),
                                .max_age = parsed->has_max_age ? parsed->max_age
                                                               : request->service->settings->max_age,
                                .varies_by_accept = request->varies_by_accept};

    uint8_t files[DIGEST_NBYTES] = {0};
    if (request->loading)
        loading_digest(request->loading, files);
    /* All that the request's headers decide about the picture. */
    const int negotiated[] = {output->file.format, output->automatic_format};
    caching_digest_target(request, validity.key);
    digest_extend(validity.key, negotiated, sizeof negotiated);
    digest_extend(validity.key, &output->file.preferred, sizeof output->file.preferred);
    digest_extend(validity.key, request->template_digest, DIGEST_NBYTES);
    digest_extend(validity.key, files, DIGEST_NBYTES);
    digest_extend(validity.key, &validity.fonts, sizeof validity.fonts);
    digest_extend(validity.key, request->service->build, DIGEST_NBYTES);
    return validity;
}

/*
 * A tag is "KEY-LENGTH", with the file's length in hexadecimal. A 304 needs that length to keep its
 * connection, and so has it even when the file is no longer kept.
 */
enum {
    TAG_KEY_NBYTES = 18,
    TAG_KEY_LENGTH = BASE64_ENCODE_RAW_LENGTH(TAG_KEY_NBYTES),
    MAX_LENGTH_DIGITS = 12
};

struct tag_start {
    char text[TAG_KEY_LENGTH + sizeof "\"-"];
};

static struct tag_start tag_start_of(const struct validity *validity)
{
    struct tag_start start = {.text = {[0] = '"', [1 + TAG_KEY_LENGTH] = '-'}};
    base64_encode_raw(start.text + 1, TAG_KEY_NBYTES, validity->key);
    return start;
}

size_t caching_held_nbytes(const struct request *request, const struct validity *validity)
{
    /* Tags are quoted, so a search finds this one in any list, weakened by a proxy or not. */
    const char *held = request_header(request, "If-None-Match");
    const char *tag = held ? strstr(held, tag_start_of(validity).text) : NULL;
    if (!tag)
        return 0;
    const char *digits = tag + sizeof(struct tag_start) - 1;
    size_t count = strspn(digits, "0123456789abcdef");
    return count <= MAX_LENGTH_DIGITS && digits[count] == '"' ? strtoull(digits, NULL, 16) : 0;
}

static void add_cache_control(struct request *request, const struct validity *validity)
{
    const struct reuse *reuse = &validity->reuse;
    bool is_private = reuse->is_private || request->credential == CREDENTIAL_BEARER;
    double seconds = fmin(validity->max_age, reuse->until - request->phase_since);
    /* One is taken off because part of the clock's current second has gone by. */
    if (request->expires)
        seconds = fmin(seconds, (double)(request->expires - time(NULL) - 1));
    long long shared_age = (long long)fmax(seconds, 0);
    long long age = (long long)fmax(fmin(seconds, reuse->browser_until - request->phase_since), 0);
    struct reply *reply = &request->reply;
    if (reuse->no_store)
        reply_header(reply, "Cache-Control", "%sno-store", is_private ? "private, " : "");
    else if (is_private || age == shared_age)
        reply_header(reply, "Cache-Control", "%s, max-age=%lld", is_private ? "private" : "public", age);
    else
        reply_header(reply, "Cache-Control", "public, max-age=%lld, s-maxage=%lld", age, shared_age);
}

void caching_complete_reply(struct request *request, const struct validity *validity, const char *status)
{
    struct reply *reply = &request->reply;
    size_t nbytes = reply->withheld_nbytes + reply->file.nbytes + reply->text.iov_len;
    const char *held = request_header(request, "If-None-Match");
    if (reply->withheld_nbytes || (held && strcmp(held, "*") == 0)) {
        reply->status = HTTP_NOT_MODIFIED;
        reply->withheld_nbytes = nbytes;
    }
    reply_header(reply, "ETag", "%s%zx\"", tag_start_of(validity).text, nbytes);
    add_cache_control(request, validity);
    reply_header(reply, "Cache-Status", "blendd; %s", status);
    request->varies_by_accept = validity->varies_by_accept;
}
