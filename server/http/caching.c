#include "server/http/caching.h"

#include <math.h>
#include <string.h>
#include <time.h>

#include <nettle/base64.h>

#include "core/paint/fonts.h"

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

enum { TAG_KEY_NBYTES = 18, TAG_LENGTH = BASE64_ENCODE_RAW_LENGTH(TAG_KEY_NBYTES) };

struct entity_tag {
    char text[TAG_LENGTH + sizeof "\"\""];
};

static struct entity_tag tag_of(const struct validity *validity)
{
    struct entity_tag tag = {.text = {[0] = '"', [1 + TAG_LENGTH] = '"'}};
    base64_encode_raw(tag.text + 1, TAG_KEY_NBYTES, validity->key);
    return tag;
}

bool caching_client_has(const struct request *request, const struct validity *validity)
{
    /* Tags are quoted, so a search finds this one in any list, weakened by a proxy or not. */
    const char *held = request_header(request, "If-None-Match");
    return held && (strstr(held, tag_of(validity).text) || strcmp(held, "*") == 0);
}

static void add_cache_control(struct request *request, const struct validity *validity)
{
    const struct reuse *reuse = &validity->reuse;
    bool is_private = reuse->is_private || request->credential == CREDENTIAL_BEARER;
    double seconds = fmin(validity->max_age, reuse->until - request->phase_since);
    /* One is taken off because part of the clock's current second has gone by. */
    if (request->expires)
        seconds = fmin(seconds, (double)(request->expires - time(NULL) - 1));
    if (reuse->no_store)
        reply_header(&request->reply, "Cache-Control", "%sno-store", is_private ? "private, " : "");
    else
        reply_header(&request->reply, "Cache-Control", "%s, max-age=%lld", is_private ? "private" : "public",
                     (long long)fmax(seconds, 0));
}

void caching_add_headers(struct request *request, const struct validity *validity, const char *status)
{
    reply_header(&request->reply, "ETag", "%s", tag_of(validity).text);
    add_cache_control(request, validity);
    reply_header(&request->reply, "Cache-Status", "blendd; %s", status);
    request->varies_by_accept = validity->varies_by_accept;
}
