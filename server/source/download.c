#include "server/source/download.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <glib.h>

#include "core/codec/format.h"
#include "server/source/address.h"
#include "server/source/sigv4.h"

enum { MAX_REDIRECTS = 5, RECEIVE_NBYTES = 128 << 10 };
enum { HTTP_OK = 200, HTTP_MOVED_PERMANENTLY = 301, HTTP_NOT_MODIFIED = 304, HTTP_PERMANENT_REDIRECT = 308 };
enum { HTTP_FORBIDDEN = 403 };

bool download_fail(struct download *download, const char *format, ...)
{
    char reason[200];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    /* The query is left out, since a template's may hold a secret. */
    int shown_length = (int)strcspn(download->shown, "?#");
    return fail(&download->error, STATUS_FETCH_FAILED, "%.*s could not be fetched: %s.",
                MIN(shown_length, 160), download->shown, reason);
}

/* Takes over a failure of the body. */
static bool fail_as(struct download *download, const struct error *error)
{
    if (error->status == STATUS_FETCH_FAILED)
        return download_fail(download, "%s", error->detail);
    download->error = *error;
    return false;
}

static long response_status(const struct download *download)
{
    long status = 0;
    curl_easy_getinfo(download->transfer, CURLINFO_RESPONSE_CODE, &status);
    return status;
}

/* Every line of a header, joined by commas; or NULL. libcurl bounds their size. The caller g_frees it. */
static char *response_header(const struct download *download, const char *name)
{
    GString *joined = NULL;
    struct curl_header *line;
    for (size_t i = 0; !curl_easy_header(download->transfer, name, i, CURLH_HEADER, -1, &line); i++)
        joined = g_string_append(joined ? g_string_append_c(joined, ',') : g_string_new(""), line->value);
    return joined ? g_string_free(joined, FALSE) : NULL;
}

/* -1 if the response does not say. */
static curl_off_t declared_length(const struct download *download)
{
    curl_off_t length = -1;
    curl_easy_getinfo(download->transfer, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &length);
    return length;
}

/* libcurl's callbacks */

static size_t receive(char *bytes, size_t size, size_t count, void *context)
{
    struct download *download = context;
    /* Only its headers matter, so its body is not waited for. One that has come whole keeps the connection.
     */
    if (response_status(download) != HTTP_OK)
        return (curl_off_t)(size * count) == declared_length(download) ? size * count : CURL_WRITEFUNC_ERROR;
    struct response_body *body = &download->body;
    g_autofree char *encoding = body->has_begun ? NULL : response_header(download, "Content-Encoding");
    struct error error;
    if ((body->has_begun || body_begin(body, encoding, (size_t)MAX(declared_length(download), 0), &error)) &&
        body_add(body, bytes, size * count, &error))
        return size * count;
    fail_as(download, &error);
    return CURL_WRITEFUNC_ERROR;
}

static int note_look_up(void *resolver, void *reserved, void *context)
{
    (void)resolver, (void)reserved;
    ((struct download *)context)->is_resolving = true;
    return 0;
}

/* Sees the very address that will be connected to, so a name cannot be rebound after the check. */
static curl_socket_t open_socket(void *context, curlsocktype purpose, struct curl_sockaddr *peer)
{
    (void)purpose;
    struct download *download = context;
    download->is_resolving = false;
    bool allowed =
        download->origin->may_be_private ? !address_is_metadata(&peer->addr) : address_is_public(&peer->addr);
    download->met_refused_address |= !allowed;
    if (!allowed || download->error.status != STATUS_OK)
        return CURL_SOCKET_BAD;
    return socket(peer->family, peer->socktype | SOCK_CLOEXEC, peer->protocol);
}

/* The request */

static bool add_header(struct download *download, const char *line)
{
    struct curl_slist *longer = curl_slist_append(download->headers, line);
    if (longer)
        download->headers = longer;
    return longer != NULL;
}

static bool is_conditional(const struct download *download)
{
    return download->condition && download->condition[0] && !download->redirects;
}

static bool sign(struct download *download)
{
    const struct aws_keys *keys = &download->aws->keys;
    if (!keys->id)
        return true;
    g_auto(GStrv) lines = sigv4_headers(download->url, keys, download->aws->region);
    for (char **line = lines; *line; line++)
        if (!add_header(download, *line))
            return false;
    return true;
}

/* A bucket gets no Accept headers, since it sends an object as it was stored. */
static bool describe_request(struct download *download)
{
    if (is_conditional(download) && !add_header(download, download->condition))
        return false;
    if (download->form)
        return !curl_easy_setopt(download->transfer, CURLOPT_POSTFIELDS, download->form);
    if (download->aws)
        return sign(download);
    g_autofree char *accept =
        g_strdup_printf("Accept: %s, */*;q=0.1", format_list(FORMAT_IS_READ, FORMAT_MEDIA_TYPES).text);
    return add_header(download, accept) && add_header(download, "Accept-Encoding: gzip");
}

static bool set_options(struct download *download)
{
    CURL *transfer = download->transfer;
    const char *certificates = getenv("SSL_CERT_FILE");
    return !curl_easy_setopt(transfer, CURLOPT_CURLU, download->url) &&
           !curl_easy_setopt(transfer, CURLOPT_PROTOCOLS_STR, "http,https") &&
           (!certificates || !*certificates || !curl_easy_setopt(transfer, CURLOPT_CAINFO, certificates)) &&
           /* Through a proxy from the environment, open_socket would see only the proxy's address. */
           !curl_easy_setopt(transfer, CURLOPT_PROXY, "") &&
           /* TLS connections are dear, so wait for the first handshake, which may agree on HTTP/2. */
           !curl_easy_setopt(transfer, CURLOPT_PIPEWAIT, (long)download->origin->has_tls) &&
           !curl_easy_setopt(transfer, CURLOPT_RESOLVER_START_FUNCTION, note_look_up) &&
           !curl_easy_setopt(transfer, CURLOPT_RESOLVER_START_DATA, download) &&
           !curl_easy_setopt(transfer, CURLOPT_OPENSOCKETFUNCTION, open_socket) &&
           !curl_easy_setopt(transfer, CURLOPT_OPENSOCKETDATA, download) &&
           !curl_easy_setopt(transfer, CURLOPT_WRITEFUNCTION, receive) &&
           !curl_easy_setopt(transfer, CURLOPT_WRITEDATA, download) &&
           !curl_easy_setopt(transfer, CURLOPT_BUFFERSIZE, (long)RECEIVE_NBYTES) &&
           !curl_easy_setopt(transfer, CURLOPT_HTTPHEADER, download->headers) &&
           !curl_easy_setopt(transfer, CURLOPT_USERAGENT, "blendd/" BLENDD_VERSION) &&
           !curl_easy_setopt(transfer, CURLOPT_NOSIGNAL, 1L);
}

static bool admit(struct download *download)
{
    if (!(download->url = curl_url()))
        return fail_memory(&download->error);
    download->redirect_freshness =
        (struct freshness){.lifetime = INFINITY, .stated_lifetime = INFINITY, .browser_lifetime = INFINITY};
    download->origin = origins_admit(download->origins, download->url, download->address, &download->error);
    return download->origin != NULL;
}

bool download_begin_hop(struct download *download)
{
    if (!download->url && !admit(download))
        return false;
    download->transfer = curl_easy_init();
    return (download->transfer && describe_request(download) && set_options(download)) ||
           fail_memory(&download->error);
}

/* The response */

static struct freshness response_freshness(const struct download *download)
{
    g_autofree char *cache_control = response_header(download, "Cache-Control");
    g_autofree char *expires = response_header(download, "Expires");
    g_autofree char *date = response_header(download, "Date");
    g_autofree char *age = response_header(download, "Age");
    g_autofree char *vary = response_header(download, "Vary");
    g_autofree char *etag = response_header(download, "ETag");
    g_autofree char *last_modified = response_header(download, "Last-Modified");
    struct caching_headers headers = {cache_control, expires, date, age, vary, etag, last_modified};
    struct freshness freshness = freshness_from_headers(&headers, time(NULL));
    freshness.received_at = seconds_now();
    return freshness;
}

static bool follow_redirect(struct download *download, long status)
{
    g_autofree char *location = response_header(download, "Location");
    if (!location)
        return download_fail(download, "its server answered %ld without a Location", status);
    if (++download->redirects > MAX_REDIRECTS)
        return download_fail(download, "it redirects more than %d times", MAX_REDIRECTS);

    struct freshness freshness = response_freshness(download);
    if (status == HTTP_MOVED_PERMANENTLY || status == HTTP_PERMANENT_REDIRECT)
        freshness.lifetime = freshness.stated_lifetime;
    freshness_restrict(&download->redirect_freshness, &freshness);

    struct error refusal;
    if ((download->origin = origins_admit(download->origins, download->url, location, &refusal)))
        return true;
    if (refusal.status == STATUS_BAD_SCENE)
        return download_fail(download, "it redirects to something that is not a URL");
    return fail(&download->error, refusal.status, "A redirect was not followed: %c%s",
                g_ascii_tolower(refusal.detail[0]), refusal.detail + 1);
}

/* Where only the end of the connection ends the body, one that was cut off looks whole. */
static bool is_known_whole(const struct download *download)
{
    long version = 0;
    curl_easy_getinfo(download->transfer, CURLINFO_HTTP_VERSION, &version);
    g_autofree char *coding = response_header(download, "Transfer-Encoding");
    return declared_length(download) >= 0 || version >= CURL_HTTP_VERSION_2_0 ||
           header_find_item(coding, "chunked") || download->body.coding_count > 0;
}

static void accept_body(struct download *download)
{
    struct error error;
    if (!body_finish(&download->body, &error)) {
        fail_as(download, &error);
        return;
    }
    struct freshness *freshness = &download->freshness;
    *freshness = response_freshness(download);
    if (download->redirects)
        freshness_restrict(freshness, &download->redirect_freshness);
    download->may_be_cut_off = !is_known_whole(download);
    if (download->may_be_cut_off) {
        freshness->lifetime = freshness->error_lifetime = 0;
        freshness->condition[0] = '\0';
    }
}

static void fail_by_status(struct download *download, long status)
{
    g_autofree char *region = download->aws ? response_header(download, "x-amz-bucket-region") : NULL;
    if (region && strcmp(region, download->aws->region) != 0)
        download_fail(download, "its bucket is in the region %.30s; set AWS_REGION to that", region);
    else if (download->aws && status == HTTP_FORBIDDEN)
        download_fail(download, "S3 answered 403, as it does to wrong credentials, and for a missing key "
                                "unless they allow s3:ListBucket");
    else
        download_fail(download, "its server answered %ld", status);
    download->error.upstream_status = (int)status;
}

static void fail_by_result(struct download *download, CURLcode result)
{
    if (result == CURLE_COULDNT_CONNECT && download->met_refused_address)
        fail(
            &download->error, STATUS_FORBIDDEN,
            download->origin->may_be_private
                ? "The origin %s leads to a link-local or metadata address, which is never fetched from."
                : "The origin %s leads to a private address; only an address that allow-origins lists may be "
                  "one.",
            download->origin->text);
    else if (result == CURLE_PEER_FAILED_VERIFICATION)
        download_fail(download, "its certificate has expired, is for another host, or has no trusted issuer");
    else
        download_fail(download, "%s", curl_easy_strerror(result));
}

static bool take_response(struct download *download, CURLcode result)
{
    long status = response_status(download);
    bool has_credentials = download->aws || download->form;
    if (status / 100 == 3 && status != HTTP_NOT_MODIFIED && !has_credentials)
        return follow_redirect(download, status);
    download->is_confirmed = status == HTTP_NOT_MODIFIED && is_conditional(download);
    if (download->is_confirmed)
        download->freshness = response_freshness(download);
    else if (status > HTTP_OK)
        fail_by_status(download, status);
    else if (result != CURLE_OK)
        fail_by_result(download, result);
    else
        accept_body(download);
    return false;
}

static void free_transfer(struct download *download)
{
    curl_easy_cleanup(download->transfer);
    curl_slist_free_all(download->headers);
    download->transfer = NULL;
    download->headers = NULL;
    download->met_refused_address = download->is_resolving = false;
}

bool download_end_hop(struct download *download, CURLcode result)
{
    bool goes_on = download->error.status == STATUS_OK && take_response(download, result);
    free_transfer(download);
    return goes_on;
}

void download_clear(struct download *download)
{
    free_transfer(download);
    curl_url_cleanup(download->url);
    body_clear(&download->body);
    *download = (struct download){0};
}
