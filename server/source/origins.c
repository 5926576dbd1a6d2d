#include "server/source/origins.h"

#include <stdlib.h>
#include <string.h>

#include <glib.h>

static bool has_part(CURLU *url, CURLUPart part, const char *unless)
{
    char *text = NULL;
    bool present = curl_url_get(url, part, &text, 0) == CURLUE_OK && (!unless || strcmp(text, unless) != 0);
    curl_free(text);
    return present;
}

/* libcurl's own reading of the URL is judged, since it is libcurl that will connect. */
static CURLUcode read_origin(CURLU *url, const char *text, struct origin *origin)
{
    char *scheme = NULL, *host = NULL, *port = NULL;
    CURLUcode code = curl_url_set(url, CURLUPART_URL, text, CURLU_ALLOW_SPACE | CURLU_URLENCODE);
    if (!code)
        code = curl_url_get(url, CURLUPART_SCHEME, &scheme, 0);
    if (!code && strcasecmp(scheme, "http") != 0 && strcasecmp(scheme, "https") != 0)
        code = CURLUE_UNSUPPORTED_SCHEME;
    if (!code && (has_part(url, CURLUPART_USER, NULL) || has_part(url, CURLUPART_PASSWORD, NULL)))
        code = CURLUE_USER_NOT_ALLOWED;
    if (!code)
        code = curl_url_get(url, CURLUPART_HOST, &host, 0);
    if (!code)
        code = curl_url_get(url, CURLUPART_PORT, &port, CURLU_DEFAULT_PORT);
    if (!code) {
        int length = snprintf(origin->text, sizeof origin->text, "%s://%s:%s", scheme, host, port);
        code = length < (int)sizeof origin->text ? CURLUE_OK : CURLUE_BAD_HOSTNAME;
        origin->has_tls = strcasecmp(scheme, "https") == 0;
        origin->may_be_private = host[0] == '[' || g_hostname_is_ip_address(host);
    }
    curl_free(scheme);
    curl_free(host);
    curl_free(port);
    return code;
}

static bool read_listed(const char *text, struct origin *origin, struct error *error)
{
    CURLU *url = curl_url();
    if (!url)
        return fail_memory(error);
    bool is_origin = read_origin(url, text, origin) == CURLUE_OK && !has_part(url, CURLUPART_PATH, "/") &&
                     !has_part(url, CURLUPART_QUERY, NULL) && !strchr(text, '*');
    curl_url_cleanup(url);
    /* It is not repeated if it may hold a secret. */
    if (!is_origin && strpbrk(text, "@?"))
        return fail(error, STATUS_BAD_SCENE,
                    "allow-origins: an origin has no user, password or query; write one like "
                    "https://images.example.com.");
    return is_origin || fail(error, STATUS_BAD_SCENE,
                             "allow-origins: \"%.160s\" is not an origin; write one like "
                             "https://images.example.com, with no path, user or wildcard.",
                             text);
}

bool origins_read(const char *setting, struct origins *origins, struct error *error)
{
    char **words = g_strsplit_set(setting ? setting : "", ", \t\r\n", -1);
    *origins = (struct origins){.listed = calloc(g_strv_length(words) + 1, sizeof *origins->listed)};
    bool valid = origins->listed || fail_memory(error);
    for (char **word = words; origins->listed && valid && *word; word++)
        if (**word)
            valid = read_listed(*word, &origins->listed[origins->count++], error);
    g_strfreev(words);
    return valid;
}

bool origins_add_base(struct origins *origins, const char *base)
{
    struct origin origin;
    CURLU *url = curl_url();
    bool is_base = url && !strpbrk(base, "?#") && read_origin(url, base, &origin) == CURLUE_OK;
    curl_url_cleanup(url);
    struct origin *listed =
        is_base ? reallocarray(origins->listed, (size_t)origins->count + 1, sizeof *listed) : NULL;
    if (!listed)
        return false;
    memmove(listed + 1, listed, (size_t)origins->count++ * sizeof *listed);
    origin.may_be_private = true;
    listed[0] = origin;
    origins->listed = listed;
    return true;
}

bool origins_allow(const struct origins *origins, const char *text, struct error *error)
{
    CURLU *url = curl_url();
    bool allowed = url ? origins_admit(origins, url, text, error) != NULL : fail_memory(error);
    curl_url_cleanup(url);
    return allowed;
}

void origins_free(struct origins *origins)
{
    free(origins->listed);
}

const struct origin *origins_admit(const struct origins *origins, CURLU *url, const char *text,
                                   struct error *error)
{
    struct origin origin;
    CURLUcode code = read_origin(url, text, &origin);
    for (int i = 0; !code && i < origins->count; i++)
        if (g_ascii_strcasecmp(origin.text, origins->listed[i].text) == 0)
            return &origins->listed[i];

    if (code == CURLUE_OUT_OF_MEMORY)
        fail_memory(error);
    else if (code == CURLUE_UNSUPPORTED_SCHEME || code == CURLUE_USER_NOT_ALLOWED)
        fail(error, STATUS_FORBIDDEN, "Only http and https URLs without a user or password are fetched.");
    else if (code)
        fail(error, STATUS_BAD_SCENE, "The URL is not valid (%s); write one like https://example.com/a.png.",
             curl_url_strerror(code));
    else
        fail(error, STATUS_FORBIDDEN, "The origin %s is not listed in the allow-origins setting.",
             origin.text);
    return NULL;
}
