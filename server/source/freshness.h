/* How long a fetched file may be reused, by the rules of RFC 9111 for a shared cache. Pure functions. */
#pragma once

#include <stdbool.h>
#include <time.h>

/* Each is NULL if absent; repeated ones are joined by commas. */
struct caching_headers {
    const char *cache_control, *expires, *date, *age, *vary, *etag, *last_modified;
};

struct freshness {
    double lifetime;     /* Seconds from `received_at`. */
    double received_at;  /* On the clock of seconds_now(); the caller sets it. */
    bool stated;         /* The headers gave a lifetime, or forbade one. None is ever guessed. */
    bool forbidden;      /* Not to be kept at all. */
    char condition[160]; /* The request header that asks whether the file has changed; or empty. */
};

struct freshness freshness_from_headers(const struct caching_headers *headers, time_t now);
