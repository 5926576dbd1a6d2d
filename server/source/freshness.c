#include "server/source/freshness.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <curl/curl.h>

/* People who type a header into a store's console often separate its items with semicolons. */
const char *header_find_item(const char *list, const char *name)
{
    size_t length = strlen(name);
    for (const char *item = list; item; item = strpbrk(item, ",;")) {
        item += strspn(item, ",; \t");
        if (strncasecmp(item, name, length) == 0 && strchr("=,; \t", item[length]))
            return item + length + strspn(item + length, "=\"");
    }
    return NULL;
}

static double read_seconds(const char *text)
{
    return text ? fmax((double)strtol(text, NULL, 10), 0) : 0;
}

/* From the time at which the origin made the response. */
static double whole_lifetime(const struct caching_headers *headers, time_t date, bool is_shared)
{
    if (header_find_item(headers->cache_control, "no-cache"))
        return 0;
    const char *seconds = is_shared ? header_find_item(headers->cache_control, "s-maxage") : NULL;
    if (seconds || (seconds = header_find_item(headers->cache_control, "max-age")))
        return read_seconds(seconds);
    /* An unreadable Expires gives -1, which is long past, as the RFC wants. */
    return headers->expires ? difftime(curl_getdate(headers->expires, NULL), date) : INFINITY;
}

static bool must_revalidate(const char *cache_control)
{
    return header_find_item(cache_control, "must-revalidate") ||
           header_find_item(cache_control, "proxy-revalidate") || header_find_item(cache_control, "no-cache");
}

static double seconds_stale_on_error(const char *cache_control)
{
    return must_revalidate(cache_control) ? 0
                                          : read_seconds(header_find_item(cache_control, "stale-if-error"));
}

static void set_condition(struct freshness *freshness, const struct caching_headers *headers)
{
    const char *validator = headers->etag ? headers->etag : headers->last_modified;
    int capacity = sizeof freshness->condition;
    if (validator && snprintf(freshness->condition, (size_t)capacity, "%s: %s",
                              headers->etag ? "If-None-Match" : "If-Modified-Since", validator) >= capacity)
        freshness->condition[0] = '\0';
}

static void set_age(struct freshness *freshness, double age)
{
    double shared = freshness->granted.shared, left = (isinf(shared) ? 0 : shared) - age;
    freshness->age = age;
    freshness->lifetime = fmax(left, 0);
    freshness->stated_lifetime = fmax(shared - age, 0);
    freshness->browser_lifetime = fmax(freshness->granted.browser - age, 0);
    freshness->error_lifetime = fmax(left + freshness->granted.stale_on_error, 0);
}

struct freshness freshness_from_headers(const struct caching_headers *headers, time_t now)
{
    time_t date = headers->date ? curl_getdate(headers->date, NULL) : -1;
    date = date < 0 ? now : date;
    struct freshness freshness = {.granted = {whole_lifetime(headers, date, true),
                                              whole_lifetime(headers, date, false),
                                              seconds_stale_on_error(headers->cache_control)},
                                  .is_private = header_find_item(headers->cache_control, "private"),
                                  .no_store = header_find_item(headers->cache_control, "no-store") ||
                                              header_find_item(headers->vary, "*"),
                                  .must_revalidate = must_revalidate(headers->cache_control)};
    set_age(&freshness, fmax(read_seconds(headers->age), difftime(now, date)));
    set_condition(&freshness, headers);
    return freshness;
}

void freshness_restrict(struct freshness *file, const struct freshness *redirect)
{
    file->lifetime = fmin(file->lifetime, redirect->lifetime);
    file->stated_lifetime = fmin(file->stated_lifetime, redirect->stated_lifetime);
    file->browser_lifetime = fmin(file->browser_lifetime, redirect->browser_lifetime);
    if (redirect->must_revalidate)
        file->error_lifetime = fmin(file->error_lifetime, redirect->lifetime);
    file->must_revalidate |= redirect->must_revalidate;
    file->is_private |= redirect->is_private;
    file->no_store |= redirect->no_store;
    file->condition[0] = '\0'; /* It is about another URL than the one that would be asked. */
}

struct freshness freshness_renewed(const struct freshness *copy, const struct freshness *confirmation)
{
    struct freshness renewed = isinf(confirmation->stated_lifetime) ? *copy : *confirmation;
    set_age(&renewed, confirmation->age);
    renewed.received_at = confirmation->received_at;
    renewed.is_private = confirmation->is_private;
    renewed.no_store = confirmation->no_store;
    memcpy(renewed.condition, copy->condition, sizeof renewed.condition);
    return renewed;
}

bool freshness_allows_a_copy(const struct freshness *freshness)
{
    return !freshness->is_private && !freshness->no_store &&
           (freshness->lifetime > 0 || freshness->error_lifetime > 0 || freshness->condition[0]);
}
