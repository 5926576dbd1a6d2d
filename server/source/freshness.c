#include "server/source/freshness.h"

#include <stdlib.h>
#include <string.h>

#include <curl/curl.h>

#include "core/runtime/numbers.h"

/* What follows the directive's name in a comma-separated list, or NULL. */
static const char *find_directive(const char *list, const char *name)
{
    size_t length = strlen(name);
    for (const char *item = list; item; item = strchr(item, ',')) {
        item += strspn(item, ", \t");
        if (strncasecmp(item, name, length) == 0 && strchr("=, \t", item[length]))
            return item + length + strspn(item + length, "=\"");
    }
    return NULL;
}

static double read_seconds(const char *text)
{
    long seconds = text ? strtol(text, NULL, 10) : 0;
    return (double)MAX(seconds, 0);
}

static double stated_lifetime(const struct caching_headers *headers, time_t now, bool *stated)
{
    *stated = true;
    if (find_directive(headers->cache_control, "no-cache"))
        return 0;
    const char *seconds = find_directive(headers->cache_control, "s-maxage");
    if (seconds || (seconds = find_directive(headers->cache_control, "max-age")))
        return read_seconds(seconds);
    *stated = headers->expires != NULL;
    if (!*stated)
        return 0;
    /* An unreadable Expires gives -1, which is long past, as the RFC wants. */
    time_t date = headers->date ? curl_getdate(headers->date, NULL) : -1;
    return difftime(curl_getdate(headers->expires, NULL), date < 0 ? now : date);
}

struct freshness freshness_from_headers(const struct caching_headers *headers, time_t now)
{
    struct freshness freshness = {.forbidden = find_directive(headers->cache_control, "no-store") ||
                                               find_directive(headers->cache_control, "private") ||
                                               find_directive(headers->vary, "*")};
    double lifetime = stated_lifetime(headers, now, &freshness.stated) - read_seconds(headers->age);
    freshness.lifetime = MAX(lifetime, 0);

    const char *validator = headers->etag ? headers->etag : headers->last_modified;
    int capacity = sizeof freshness.condition;
    if (validator && snprintf(freshness.condition, (size_t)capacity, "%s: %s",
                              headers->etag ? "If-None-Match" : "If-Modified-Since", validator) >= capacity)
        freshness.condition[0] = '\0';
    return freshness;
}
