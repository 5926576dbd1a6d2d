#include "server/http/access.h"

#include <arpa/inet.h>
#include <glib.h>
#include <gnutls/gnutls.h>
#include <time.h>

#include "server/http/route.h"
#include "server/wire/signature.h"

/* As seconds this is the year 33658; as milliseconds, 2001. */
static const int64_t LEAST_MILLISECOND_TIME = 1000000000000;

static bool has_keys(const struct settings *settings)
{
    return settings->api_keys[0] || settings->signing_keys[0];
}

bool access_is_local(const struct settings *settings)
{
    return !has_keys(settings) && !settings->allow_anonymous;
}

/* CORS */

/* The entry of cors-origins that `origin`, which may be NULL, matches; or NULL. */
static const char *listed_origin(const struct request *request, const char *origin)
{
    for (char **listed = request->service->settings->cors_origins; *listed; listed++)
        if (strcmp(*listed, "*") == 0 || (origin && g_ascii_strcasecmp(*listed, origin) == 0))
            return *listed;
    return NULL;
}

static const char *allowed_origin(const struct request *request)
{
    return listed_origin(request, request_header(request, "Origin"));
}

static bool refuse_origin(const char *origin, struct error *error)
{
    return fail(error, STATUS_FORBIDDEN,
                "Pages from %.100s may not call this server; list them in cors-origins.", origin);
}

static bool is_preflight(const struct request *request)
{
    return strcmp(request->method_name, "OPTIONS") == 0 && request_header(request, "Origin") &&
           request_header(request, "Access-Control-Request-Method");
}

static bool answer_preflight(struct request *request, struct error *error)
{
    if (!allowed_origin(request))
        return refuse_origin(request_header(request, "Origin"), error);
    const char *wanted = request_header(request, "Access-Control-Request-Headers");
    request->reply.status = 204;
    reply_header(&request->reply, "Access-Control-Allow-Methods", "GET, HEAD, POST");
    reply_header(&request->reply, "Access-Control-Allow-Headers", "%.500s",
                 wanted && *wanted ? wanted : "Authorization, Content-Type");
    reply_header(&request->reply, "Access-Control-Max-Age", "7200");
    return true;
}

void access_add_headers(struct request *request)
{
    if (!request->service->settings->cors_origins[0])
        return;
    const char *origin = allowed_origin(request);
    reply_header(&request->reply, "Vary", "Origin");
    if (!origin)
        return;
    reply_header(&request->reply, "Access-Control-Allow-Origin", "%s", origin);
    reply_header(
        &request->reply, "Access-Control-Expose-Headers",
        "Cache-Status, ETag, Retry-After, Server-Timing, X-Changed-Pixels, X-Fallback, X-Request-Id");
}

/* Without keys */

/* `name` has no port, and an IPv6 address no brackets. */
static bool is_loopback_name(const char *name)
{
    struct in_addr address;
    if (inet_pton(AF_INET, name, &address) == 1)
        return ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    return g_ascii_strcasecmp(name, "localhost") == 0 || strcmp(name, "::1") == 0;
}

/* Any port will do: a tunnel changes it. */
static bool is_own_host(const char *host, const char *listen)
{
    const char *bracket = strchr(host, ']');
    size_t length = bracket ? (size_t)(bracket + 1 - host) : strcspn(host, ":");
    char name[256];
    g_strlcpy(name, host, MIN(length + 1, sizeof name));
    return is_loopback_name(name) || strcmp(name, "[::1]") == 0 ||
           (length == (size_t)(strrchr(listen, ':') - listen) &&
            g_ascii_strncasecmp(name, listen, length) == 0);
}

/* Keeps out web pages, by their origin or by a name that was pointed at loopback, and proxies. */
static bool check_local(const struct request *request, struct error *error)
{
    static const char *const forwarding[] = {"Forwarded",         "X-Forwarded-For", "X-Forwarded-Host",
                                             "X-Forwarded-Proto", "X-Real-IP",       "Via"};
    const char *host = request_header(request, "Host"), *origin = request_header(request, "Origin");
    if (host && !is_own_host(host, request->service->settings->listen))
        return fail(
            error, STATUS_FORBIDDEN,
            "The Host \"%.100s\" is not this machine; to serve others, set api-key or allow-anonymous.",
            host);
    for (int i = 0; i < COUNT_OF(forwarding); i++)
        if (request_header(request, forwarding[i]))
            return fail(error, STATUS_FORBIDDEN,
                        "The %s header shows a proxy; to serve others, set api-key or allow-anonymous.",
                        forwarding[i]);
    bool same = !origin || (host && g_str_has_prefix(origin, "http://") &&
                            g_ascii_strcasecmp(origin + strlen("http://"), host) == 0);
    return same || allowed_origin(request) || refuse_origin(origin, error);
}

static bool header_is(const struct request *request, const char *name, const char *value)
{
    return g_strcmp0(request_header(request, name), value) == 0;
}

/* Whether the page that the Referer names is served from this machine, or listed in cors-origins. */
static bool has_trusted_referrer(const struct request *request)
{
    const char *referrer = request_header(request, "Referer");
    g_autofree char *scheme = NULL, *host = NULL;
    int port;
    if (!referrer || !g_uri_split_network(referrer, G_URI_FLAGS_PARSE_RELAXED | G_URI_FLAGS_ENCODED, &scheme,
                                          &host, &port, NULL))
        return listed_origin(request, NULL);
    g_autofree char *origin = g_uri_join(G_URI_FLAGS_NONE, scheme, NULL, host, port, "", NULL, NULL);
    /* Browsers resolve every name under localhost to loopback themselves. */
    return is_loopback_name(host) || g_str_has_suffix(host, ".localhost") || listed_origin(request, origin);
}

/*
 * An <img> sends no Origin, yet tells its page whether a picture exists and how large it is. Browsers mark
 * such requests with Sec-Fetch-Site. A link that is followed replaces the page, and so tells it nothing.
 */
static bool check_embedding(const struct request *request, struct error *error)
{
    bool follows_link =
        header_is(request, "Sec-Fetch-Mode", "navigate") && header_is(request, "Sec-Fetch-Dest", "document");
    return !header_is(request, "Sec-Fetch-Site", "cross-site") || follows_link || allowed_origin(request) ||
           has_trusted_referrer(request) ||
           fail(error, STATUS_FORBIDDEN,
                "Pages of other sites may not embed what this server sends; list them in cors-origins, or "
                "set signing-key.");
}

/* With keys */

static bool is_secret(const char *given, const char *secret)
{
    size_t length = strlen(secret);
    return strlen(given) == length && gnutls_memcmp(given, secret, length) == 0;
}

static bool is_api_key(const struct settings *settings, const char *token)
{
    bool found = false;
    for (char **key = settings->api_keys; *key; key++)
        found |= is_secret(token, *key);
    return found;
}

/* To be freed with g_free. */
static char *bearer_token(const struct request *request)
{
    const char *header = request_header(request, "Authorization");
    if (!header || g_ascii_strncasecmp(header, "Bearer ", strlen("Bearer ")) != 0)
        return NULL;
    return g_strstrip(g_strdup(header + strlen("Bearer ")));
}

/* The last `sig` parameter in a target. */
struct signature_span {
    const char *start, *end; /* NULL if there is none. */
};

static struct signature_span find_signature(const char *target)
{
    struct signature_span span = {0};
    for (const char *mark = strchr(target, '?'); mark; mark = strchr(mark + 1, '&'))
        if (g_str_has_prefix(mark + 1, "sig="))
            span = (struct signature_span){mark + 1, strchrnul(mark + 1, '&')};
    return span;
}

/* The target as it was sent, without the signature and one separator. To be freed with g_free. */
static char *signed_part(const char *target, struct signature_span span)
{
    if (*span.end)
        return g_strdup_printf("%.*s%s", (int)(span.start - target), target, span.end + 1);
    return g_strndup(target, (size_t)(span.start - 1 - target));
}

static bool check_signature(const struct request *request, struct error *error)
{
    struct signature_span span = find_signature(request->target);
    if (request->method != METHOD_GET || !span.start)
        return fail(error, STATUS_FORBIDDEN, "A signed link must be a GET with the parameter sig=SIGNATURE.");
    g_autofree char *message = signed_part(request->target, span);
    g_autofree char *given = g_strndup(span.start, (size_t)(span.end - span.start));
    char expected[SIGNATURE_LENGTH + 1];
    for (char **key = request->service->settings->signing_keys; *key; key++) {
        if (!signature_make(*key, message, strlen(message), expected))
            return fail_memory(error);
        if (is_secret(given + strlen("sig="), expected))
            return true;
    }
    return fail(error, STATUS_FORBIDDEN,
                "The signature is wrong; it must be the lower-case hex HMAC-SHA256 of the path and query "
                "without sig.");
}

static bool check_expiry(struct request *request, struct error *error)
{
    for (const struct parameter *parameter = request->query;
         parameter < request->query + request->query_count; parameter++) {
        gint64 expires;
        if (strcmp(parameter->name, "expires") != 0)
            continue;
        if (!g_ascii_string_to_signed(parameter->value, 10, 0, INT64_MAX, &expires, NULL))
            return fail(error, STATUS_FORBIDDEN, "The link's expires must be a Unix time in whole seconds.");
        if (expires >= LEAST_MILLISECOND_TIME)
            return fail(error, STATUS_FORBIDDEN,
                        "The link's expires must be a Unix time in seconds, not milliseconds.");
        if (expires < time(NULL))
            return fail(error, STATUS_FORBIDDEN, "The link has expired; ask for a new one.");
        request->expires = request->expires ? MIN(request->expires, expires) : expires;
    }
    return true;
}

static bool has_signature(const struct request *request)
{
    for (int i = 0; i < request->query_count; i++)
        if (strcmp(request->query[i].name, "sig") == 0)
            return true;
    return false;
}

static bool check_credential(struct request *request, struct error *error)
{
    g_autofree char *token = bearer_token(request);
    if (token && is_api_key(request->service->settings, token)) {
        request->credential = CREDENTIAL_BEARER;
        return true;
    }
    if (has_signature(request)) {
        request->credential = CREDENTIAL_SIGNATURE;
        return check_signature(request, error) && check_expiry(request, error);
    }
    if (token)
        return fail(error, STATUS_FORBIDDEN, "The Bearer key is not one of this server's.");
    return fail(error, STATUS_UNAUTHORIZED,
                "Send the header \"Authorization: Bearer KEY\", or use a signed link.");
}

/*
 * A link is known by a `sig` that comes last, or is as long as a signature. Outside a link these are ordinary
 * names, which a template may give its variables.
 */
static void drop_link_parameters(struct request *request)
{
    struct signature_span span = find_signature(request->target);
    if (!span.start || (*span.end && span.end - span.start != strlen("sig=") + SIGNATURE_LENGTH))
        return;
    request_drop_parameter(request, "sig");
    request_drop_parameter(request, "expires");
}

bool access_check(struct request *request, struct error *error)
{
    const struct settings *settings = request->service->settings;
    if (access_is_local(settings) && !(check_local(request, error) && check_embedding(request, error)))
        return false;
    if (is_preflight(request))
        return answer_preflight(request, error);
    bool guarded = request->route ? !request->route->open : g_str_has_prefix(request->path, "/v1/");
    if (guarded && has_keys(settings) && !check_credential(request, error))
        return false;
    drop_link_parameters(request);
    return true;
}
