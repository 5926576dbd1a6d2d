/* A loader with an origin that it may fetch from and one that it may not, for one test program. */
#pragma once

#include <semaphore.h>
#include <unistd.h>

#include "core/runtime/arena.h"
#include "server/source/sources.h"
#include "tests/support/scratch.h"
#include "tests/support/site.h"
#include "tests/support/suite.h"

enum { MAX_NBYTES = 300000 };

static struct site *listed, *unlisted;
static struct source_options options;
static struct sources *sources;
static struct deadline deadline;
static struct arena arena;
static struct error error;
static const GString *red, *blue;
static bool cancels_once_heard;

static inline void set_up(void)
{
    scratch_create();
    scratch_write_png("blue.png", SOLID_BLUE);
    red = solid_png(SOLID_RED);
    blue = solid_png(SOLID_BLUE);
    listed = site_start();
    unlisted = site_start();
    site_serve(listed, "/red", "200 OK", red, SITE_PROMPT);
    site_serve(listed, "/stall", "200 OK", red, SITE_STALLING);
    options = (struct source_options){.assets = scratch_path(""),
                                      .allow_origins = site_url(listed, ""),
                                      .max_nbytes = MAX_NBYTES,
                                      .max_fetches = 4,
                                      .fetch_timeout = 1000,
                                      .cache = cache_create(8 << 20)};
}

static inline void tear_down(void)
{
    sources_free(sources);
    cache_free(options.cache);
    arena_free(&arena);
    ck_assert_int_eq(site_hits(unlisted), 0);
    site_stop(listed);
    site_stop(unlisted);
    scratch_remove();
}

static inline struct reference *refer(enum reference_kind kind, const char *address,
                                      struct reference *fallback)
{
    struct reference *reference = ARENA_NEW(&arena, struct reference, 1);
    *reference = (struct reference){kind, address, ARENA_NEW(&arena, struct source, 1), .fallback = fallback};
    reference->source->pointer = address;
    return reference;
}

static inline struct reference *url(const char *path)
{
    return refer(REFERENCE_URL, site_url(listed, path), NULL);
}

static inline struct reference *or_blue(struct reference *reference)
{
    reference->fallback = refer(REFERENCE_ASSET, "blue.png", NULL);
    return reference;
}

static inline struct reference *both(struct reference *first, struct reference *rest)
{
    first->next = rest;
    return first;
}

static inline void wake(void *semaphore)
{
    sem_post(semaphore);
}

/* NULL on failure. */
static inline struct loading *load(const struct reference *references)
{
    if (!sources)
        sources = sources_create(&options, &error);
    struct loading *loading = loading_create(sources, references, &deadline, &error);
    sem_t fetched;
    sem_init(&fetched, 0, 0);
    enum loading_state state;
    while ((state = loading_advance(loading, &error)) == LOADING_NEEDS_FETCH) {
        loading_fetch(loading, wake, &fetched);
        while (cancels_once_heard && !site_heard(listed, "GET"))
            usleep(1000);
        deadline.cancelled = cancels_once_heard;
        sem_wait(&fetched);
    }
    if (state == LOADING_FAILED)
        g_clear_pointer(&loading, loading_free);
    return loading;
}

static inline void expect_bytes(const struct reference *references, const GString *wanted)
{
    struct loading *loading = load(references);
    ck_assert_msg(loading, "%s", error.detail);
    for (; references; references = references->next) {
        ck_assert_uint_eq(references->source->nbytes, wanted->len);
        ck_assert(memcmp(references->source->bytes, wanted->str, wanted->len) == 0);
    }
    loading_free(loading);
}

static inline void expect_failure(const struct reference *references, enum status status, const char *words)
{
    ck_assert_ptr_null(load(references));
    ck_assert_msg(error.status == status && strstr(error.detail, words), "%d: %s", error.status,
                  error.detail);
}

static inline void redirect(const char *path, const char *status, const char *location)
{
    site_serve(listed, path, arena_print(&arena, "%s\r\nLocation: %s", status, location), blue, SITE_PROMPT);
}

static inline GString *filler(size_t nbytes)
{
    GString *text = g_string_set_size(solid_png(0), nbytes);
    for (size_t i = 0; i < nbytes; i++)
        text->str[i] = (char)(i % 251);
    return text;
}
