/*
 * Gives a scene's references their bytes: assets from a folder or a mount, URLs from listed origins.
 *
 *     loading = loading_create(sources, parsed.references, deadline, error);
 *     while ((state = loading_advance(loading, error)) == LOADING_NEEDS_FETCH)
 *         loading_fetch(loading, done, context), and leave the worker until `done` is called;
 *     plan and render;
 *     loading_free(loading);
 */
#pragma once

#include "server/source/blob.h"
#include "server/source/evidence.h"
#include "server/source/listing.h"
#include "server/source/reference.h"

/* The texts are copied. */
struct source_options {
    const char *assets, *templates; /* Folders, or NULL. */
    const char *allow_origins;      /* Separated by commas or spaces; or NULL. */
    const char *mounts;             /* NAME=PLACE, separated by commas; or NULL. */
    size_t max_nbytes;              /* max-body: of one request's assets and URLs together. */
    size_t max_held_nbytes;         /* Of loading_nbytes, over all requests; past it, overloaded. 0: any. */
    size_t max_tls_nbytes;          /* What connections to https origins may take. 0: any. */
    int max_fetches;
    double fetch_timeout; /* Seconds, for one URL with its redirects. */
    struct cache *cache;  /* Borrowed; or NULL. */
};

/* Shared by every request; any thread may use it. */
struct sources;

/* Starts no thread. NULL on failure, and the error's detail starts with the setting that is wrong. */
struct sources *sources_create(const struct source_options *options, struct error *error);

/* After every loading has been freed, and before the cache is. Accepts NULL. */
void sources_free(struct sources *sources);

/* Reads NAME.json from the templates folder. On success the caller lets go of *held. `evidence` may be NULL.
 */
bool sources_read_template(struct sources *sources, const char *name, const struct deadline *deadline,
                           struct held_blob *held, struct evidence *evidence, struct error *error);

/* The files of one request. Used by one thread at a time, though not always the same one. */
struct loading;

/* Borrows its first three arguments until it is freed. `references` may be NULL. NULL on failure. */
struct loading *loading_create(struct sources *sources, const struct reference *references,
                               const struct deadline *deadline, struct error *error);

/* In place of loading files, fills a page of the assets by the same steps. Borrows as loading_create does. */
struct loading *loading_create_listing(struct sources *sources, struct page *page,
                                       const struct deadline *deadline, struct error *error);

/* Keeps the names of other files out of its errors, for a client that may not list them. */
void loading_withhold_names(struct loading *loading);

enum loading_state {
    LOADING_DONE, /* Every reference's source has its bytes; and its digest, if caching may pay. */
    LOADING_FAILED,
    LOADING_NEEDS_FETCH, /* Call loading_fetch, and after its callback this again. */
};

/* Does, on the calling thread, all that needs no network: reads assets, takes in what was fetched. */
enum loading_state loading_advance(struct loading *loading, struct error *error);

/*
 * Returns at once. `done` is called exactly once, on the fetching thread or on this one, perhaps before this
 * returns, and must not block. Until then the loading may not be touched. To cancel, set the deadline's
 * `cancelled`: then, or when the deadline passes, `done` follows within some 20 ms.
 */
void loading_fetch(struct loading *loading, void (*done)(void *context), void *context);

/* The memory that the loading holds, leaving out assets that the cache counts. */
size_t loading_nbytes(const struct loading *loading);

/* After LOADING_DONE: a SHA-256 that follows the content of every file used. */
void loading_digest(const struct loading *loading, uint8_t digest[DIGEST_NBYTES]);

/* How far a picture of the files may be shared and reused. */
struct reuse {
    bool is_private, no_store; /* As some origin said. */
    double until;              /* On the clock of seconds_now(); INFINITY if nothing limits it. */
    double browser_until;      /* The same for a cache that is not shared. */
    const char
        *fallback_reason; /* Static: why a fallback or an old copy stood in after a failure. Or NULL. */
};

/* After LOADING_DONE. Accepts NULL, for a scene without references. */
struct reuse loading_reuse(const struct loading *loading);

/* After LOADING_DONE. */
void loading_add_evidence(const struct loading *loading, struct evidence *evidence);

/* The sources' bytes go with it, so free the plan first. Accepts NULL. */
void loading_free(struct loading *loading);
