#include "server/source/sigv4.h"

#include <glib.h>

enum { SHA256_NBYTES = 32 };

/* The SHA-256 of a request's empty body. */
#define EMPTY_DIGEST "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"

/* The key is the secret, hashed with each part of the scope in turn. The caller g_frees the signature. */
static char *signature(const char *secret, const char *scope, const char *text)
{
    g_autoptr(GString) key = g_string_append(g_string_new("AWS4"), secret);
    g_auto(GStrv) parts = g_strsplit(scope, "/", -1);
    for (char **part = parts; *part; part++) {
        g_autoptr(GHmac) hmac = g_hmac_new(G_CHECKSUM_SHA256, (const guchar *)key->str, key->len);
        g_hmac_update(hmac, (const guchar *)*part, -1);
        g_string_set_size(key, SHA256_NBYTES);
        g_hmac_get_digest(hmac, (guint8 *)key->str, &key->len);
    }
    return g_compute_hmac_for_string(G_CHECKSUM_SHA256, (const guchar *)key->str, key->len, text, -1);
}

/* Empty if the URL has no such part. The caller g_frees it. */
static char *url_part(CURLU *url, CURLUPart name)
{
    char *part = NULL;
    char *copy = g_strdup(curl_url_get(url, name, &part, CURLU_NO_DEFAULT_PORT) ? "" : part);
    curl_free(part);
    return copy;
}

char **sigv4_headers(CURLU *url, const struct aws_keys *keys, const char *region)
{
    g_autofree char *host = url_part(url, CURLUPART_HOST);
    g_autofree char *port = url_part(url, CURLUPART_PORT);
    g_autofree char *path = url_part(url, CURLUPART_PATH);
    g_autofree char *query = url_part(url, CURLUPART_QUERY);
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *date = g_date_time_format(now, "%Y%m%dT%H%M%SZ");
    g_autofree char *scope = g_strdup_printf("%.8s/%s/s3/aws4_request", date, region);

    g_autoptr(GString) lines = g_string_new("");
    g_string_printf(lines, "host:%s%s%s\nx-amz-content-sha256:" EMPTY_DIGEST "\nx-amz-date:%s\n", host,
                    *port ? ":" : "", port, date);
    if (keys->session_token)
        g_string_append_printf(lines, "x-amz-security-token:%s\n", keys->session_token);
    g_autofree char *names = g_strconcat("host;x-amz-content-sha256;x-amz-date",
                                         keys->session_token ? ";x-amz-security-token" : "", NULL);

    g_autofree char *request = g_strjoin("\n", "GET", path, query, lines->str, names, EMPTY_DIGEST, NULL);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, request, -1);
    g_autofree char *text = g_strjoin("\n", "AWS4-HMAC-SHA256", date, scope, digest, NULL);
    g_autofree char *proof = signature(keys->secret, scope, text);
    g_string_append_printf(lines,
                           "Authorization: AWS4-HMAC-SHA256 Credential=%s/%s, SignedHeaders=%s, Signature=%s",
                           keys->id, scope, names, proof);
    return g_strsplit(lines->str, "\n", -1);
}
