/* How long a fetched file may be reused, by the rules of RFC 9111 for a shared cache. Pure functions. */
#pragma once

#include <stdbool.h>
#include <time.h>

/* Each is NULL if absent; repeated ones are joined by commas. */
struct caching_headers {
    const char *cache_control, *expires, *date, *age, *vary, *etag, *last_modified;
};

/* Lifetimes are in seconds from `received_at`. */
struct freshness {
    double received_at;      /* On the clock of seconds_now(); the caller sets it. */
    double lifetime;         /* Of blendd's own copy. None is ever guessed. */
    double stated_lifetime;  /* What the origin allows a shared cache; INFINITY if it does not say. */
    double browser_lifetime; /* The same without s-maxage. */
    double error_lifetime;   /* Of the copy while its origin is down, by stale-if-error (RFC 5861). */
    /* What those follow from, by the origin's headers: its age when it came, and the lifetimes at an age of
     * 0. */
    double age;
    struct {
        double shared, browser, stale_on_error;
    } granted;
    bool is_private, no_store, must_revalidate;
    char condition[160]; /* The request header that asks whether the file has changed; or empty. */
};

struct freshness freshness_from_headers(const struct caching_headers *headers, time_t now);

/* Holds a file to what a redirect on the way to it allows. */
void freshness_restrict(struct freshness *file, const struct freshness *redirect);

/* The freshness of a copy that the origin has confirmed with a 304. */
struct freshness freshness_renewed(const struct freshness *copy, const struct freshness *confirmation);

/* Whether a copy may be kept, and could be of any use. */
bool freshness_allows_a_copy(const struct freshness *freshness);

/* What follows a name in a header's list, past any "="; or NULL. `list` may be NULL. */
const char *header_find_item(const char *list, const char *name);
