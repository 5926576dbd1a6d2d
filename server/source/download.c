#include "server/source/download.h"

#include <math.h>
#include <stdarg.h>
#include <string.h>

#include <glib.h>

#include "core/codec/format.h"
#include "core/runtime/buffer.h"
#include "server/source/address.h"

enum { MAX_REDIRECTS = 5, FIRST_CAPACITY = 64 << 10, RECEIVE_NBYTES = 128 << 10 };
enum { HTTP_OK = 200, HTTP_MOVED_PERMANENTLY = 301, HTTP_NOT_MODIFIED = 304, HTTP_PERMANENT_REDIRECT = 308 };

bool download_fail(struct download *download, const char *format, ...)
{
    char reason[160];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    /* The query is left out, since a template's may hold a secret. */
    int shown_length = (int)strcspn(download->address, "?#");
    return fail(&download->error, STATUS_FETCH_FAILED, "%.*s could not be fetched: %s.",
                MIN(shown_length, 160), download->address, reason);
}

bool download_admit(struct download *download)
{
    download->redirect_lifetime = INFINITY;
    if (!(download->url = curl_url()))
        return fail_memory(&download->error);
    download->origin = origins_admit(download->origins, download->url, download->address, &download->error);
    return download->origin != NULL;
}

static long response_status(const struct download *download)
{
    long status = 0;
    curl_easy_getinfo(download->transfer, CURLINFO_RESPONSE_CODE, &status);
    return status;
}

static bool set_capacity(struct download *download, size_t capacity)
{
    struct blob *old = download->blob, *blob;
    if (!quota_hold(download->quota, capacity - download->capacity, &download->error))
        return false;
    download->capacity = capacity;
    if (!(blob = blob_create(capacity, &download->error)))
        return false;
    if (old)
        memcpy(blob, old, sizeof *old + old->nbytes);
    buffer_release(old);
    download->blob = blob;
    return true;
}

static bool append(struct download *download, const void *bytes, size_t nbytes, size_t expected_nbytes)
{
    struct quota *quota = download->quota;
    if (!quota_use(quota, nbytes, &download->error))
        return false;
    size_t needed = (download->blob ? download->blob->nbytes : 0) + nbytes;
    size_t most = needed + quota->max_nbytes - quota->used_nbytes;
    size_t wanted = needed <= expected_nbytes ? expected_nbytes : MAX(2 * needed, (size_t)FIRST_CAPACITY);
    if ((!download->blob || needed > download->capacity) && !set_capacity(download, MIN(wanted, most)))
        return false;
    memcpy(download->blob->bytes + download->blob->nbytes, bytes, nbytes);
    download->blob->nbytes = needed;
    return true;
}

static size_t receive(char *bytes, size_t size, size_t count, void *context)
{
    struct download *download = context;
    if (response_status(download) != HTTP_OK)
        return CURL_WRITEFUNC_ERROR; /* Only its headers matter. */
    curl_off_t declared = 0;
    curl_easy_getinfo(download->transfer, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &declared);
    size_t expected_nbytes = (size_t)MAX(declared, 0);
    bool taken = (download->blob || quota_allows(download->quota, expected_nbytes, &download->error)) &&
                 append(download, bytes, size * count, expected_nbytes);
    return taken ? size * count : CURL_WRITEFUNC_ERROR;
}

/* Sees the very address that will be connected to, so a name cannot be rebound after the check. */
static curl_socket_t open_socket(void *context, curlsocktype purpose, struct curl_sockaddr *peer)
{
    (void)purpose;
    struct download *download = context;
    if (download->origin->is_literal || address_is_public(&peer->addr))
        return socket(peer->family, peer->socktype | SOCK_CLOEXEC, peer->protocol);
    download->met_private_address = true;
    return CURL_SOCKET_BAD;
}

static bool add_header(struct download *download, const char *line)
{
    struct curl_slist *longer = curl_slist_append(download->headers, line);
    if (longer)
        download->headers = longer;
    return longer != NULL;
}

static bool is_conditional(const struct download *download)
{
    return download->stale && download->stale->freshness.condition[0] && !download->redirects;
}

static bool add_accept_header(struct download *download)
{
    struct format_list read = format_list(FORMAT_IS_READ, FORMAT_MEDIA_TYPES);
    char line[sizeof read.text + 32];
    snprintf(line, sizeof line, "Accept: %s, */*;q=0.1", read.text);
    return add_header(download, line);
}

bool download_begin_hop(struct download *download)
{
    CURL *transfer = download->transfer = curl_easy_init();
    bool ready =
        transfer && add_accept_header(download) &&
        (!is_conditional(download) || add_header(download, download->stale->freshness.condition)) &&
        !curl_easy_setopt(transfer, CURLOPT_CURLU, download->url) &&
        !curl_easy_setopt(transfer, CURLOPT_PROTOCOLS_STR, "http,https") &&
        /* Through a proxy from the environment, open_socket would see only the proxy's address. */
        !curl_easy_setopt(transfer, CURLOPT_PROXY, "") &&
        /* TLS connections are dear, so wait for the first handshake, which may agree on HTTP/2. */
        !curl_easy_setopt(transfer, CURLOPT_PIPEWAIT, (long)download->origin->has_tls) &&
        !curl_easy_setopt(transfer, CURLOPT_OPENSOCKETFUNCTION, open_socket) &&
        !curl_easy_setopt(transfer, CURLOPT_OPENSOCKETDATA, download) &&
        !curl_easy_setopt(transfer, CURLOPT_WRITEFUNCTION, receive) &&
        !curl_easy_setopt(transfer, CURLOPT_WRITEDATA, download) &&
        !curl_easy_setopt(transfer, CURLOPT_BUFFERSIZE, (long)RECEIVE_NBYTES) &&
        !curl_easy_setopt(transfer, CURLOPT_HTTPHEADER, download->headers) &&
        !curl_easy_setopt(transfer, CURLOPT_USERAGENT, "blendd/" BLENDD_VERSION) &&
        !curl_easy_setopt(transfer, CURLOPT_ACCEPT_ENCODING, "gzip") &&
        !curl_easy_setopt(transfer, CURLOPT_NOSIGNAL, 1L) &&
        /* Else giving up on a stuck name look-up would wait for it, and stall every other transfer. */
        !curl_easy_setopt(transfer, CURLOPT_QUICK_EXIT, 1L);
    return ready || fail_memory(&download->error);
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
    bool permanent = status == HTTP_MOVED_PERMANENTLY || status == HTTP_PERMANENT_REDIRECT;
    if (freshness.forbidden || freshness.stated || !permanent)
        download->redirect_lifetime =
            fmin(download->redirect_lifetime, freshness.forbidden ? 0 : freshness.lifetime);

    struct error *error = &download->error;
    if ((download->origin = origins_admit(download->origins, download->url, location, error)))
        return true;
    if (error->status == STATUS_BAD_SCENE)
        return download_fail(download, "it redirects to something that is not a URL");
    return fail(error, error->status, "A redirect was not followed: %c%s", g_ascii_tolower(error->detail[0]),
                error->detail + 1);
}

static void accept_body(struct download *download)
{
    struct freshness *freshness = &download->blob->freshness;
    *freshness = response_freshness(download);
    freshness->lifetime = fmin(freshness->lifetime, download->redirect_lifetime);
    if (download->redirects)
        freshness->condition[0] = '\0'; /* It is about another URL. */
}

static void accept_stale_copy(struct download *download)
{
    const struct blob *stale = download->stale;
    if (!append(download, stale->bytes, stale->nbytes, stale->nbytes))
        return;
    struct freshness renewed = response_freshness(download);
    *download->blob = *stale;
    download->blob->freshness.received_at = renewed.received_at;
    download->blob->freshness.forbidden = renewed.forbidden;
    if (renewed.stated)
        download->blob->freshness.lifetime = renewed.lifetime;
}

static bool take_response(struct download *download, CURLcode result)
{
    long status = response_status(download);
    if (status == HTTP_NOT_MODIFIED && is_conditional(download))
        accept_stale_copy(download);
    else if (status / 100 == 3 && status != HTTP_NOT_MODIFIED)
        return follow_redirect(download, status);
    else if (status > HTTP_OK)
        download_fail(download, "its server answered %ld", status);
    else if (result == CURLE_COULDNT_CONNECT && download->met_private_address)
        fail(&download->error, STATUS_FORBIDDEN,
             "The origin %s leads to a private address; only an address that allow-origins lists may be one.",
             download->origin->text);
    else if (result == CURLE_PEER_FAILED_VERIFICATION)
        download_fail(download, "its certificate has expired, is for another host, or has no trusted issuer");
    else if (result != CURLE_OK)
        download_fail(download, "%s", curl_easy_strerror(result));
    else if (!download->blob)
        download_fail(download, "its server sent an empty file");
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
    download->met_private_address = false;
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
    buffer_release(download->blob);
    if (download->capacity)
        quota_release(download->quota, download->capacity);
    *download = (struct download){0};
}
