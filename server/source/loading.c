#include <stdlib.h>
#include <string.h>

#include "core/codec/decode.h"
#include "core/runtime/arena.h"
#include "server/source/shared.h"

/* One reference of the scene. */
struct slot {
    struct source *source;
    const struct reference *trying; /* The reference itself, or the fallback that its turn has come to. */
    struct held_blob content;       /* While fetching, a stale copy or none. */
    struct fetch *fetch;            /* Made for its first URL. */
    bool fetching, loaded;
};

struct loading {
    struct sources *sources;
    const struct deadline *deadline;
    struct quota quota;
    struct arena arena; /* Holds the fetches. */
    struct fetch_batch batch;
    int url_count, slot_count;
    struct slot slots[];
};

struct loading *loading_create(struct sources *sources, const struct reference *references,
                               const struct deadline *deadline, struct error *error)
{
    size_t count = 0;
    for (const struct reference *reference = references; reference; reference = reference->next)
        count++;
    struct loading *loading = malloc(sizeof *loading + count * sizeof(struct slot));
    if (!loading) {
        fail_memory(error);
        return NULL;
    }
    *loading = (struct loading){.sources = sources,
                                .deadline = deadline,
                                .quota = {.shared = &sources->held, .max_nbytes = sources->max_nbytes}};
    for (const struct reference *reference = references; reference; reference = reference->next)
        loading->slots[loading->slot_count++] =
            (struct slot){.source = reference->source, .trying = reference};
    return loading;
}

static struct cache_key key_of_url(const char *address)
{
    return (struct cache_key){"url", address, sizeof "url", strlen(address),
                              cache_hash_content(address, strlen(address))};
}

static bool is_fresh(const struct blob *blob)
{
    return seconds_now() < blob->freshness.received_at + blob->freshness.lifetime;
}

/* Takes the file from the cache, or leaves the slot fetching. */
static bool start_url(struct loading *loading, struct slot *slot, struct error *error)
{
    struct sources *sources = loading->sources;
    if (++loading->url_count > sources->max_fetches)
        return fail_limit(error, "max-fetches",
                          "The scene has more than %d URLs; use fewer or raise max-fetches.",
                          sources->max_fetches);
    if (!slot->fetch && !(slot->fetch = ARENA_NEW(&loading->arena, struct fetch, 1)))
        return fail_memory(error);
    struct download *download = &slot->fetch->download;
    *download = (struct download){
        .address = slot->trying->address, .origins = &sources->origins, .quota = &loading->quota};
    if (!download_admit(download)) {
        *error = download->error;
        return false;
    }

    struct cache_key key = key_of_url(download->address);
    struct cache_entry *entry = sources->cache ? cache_find(sources->cache, &key) : NULL;
    if (entry)
        slot->content = (struct held_blob){download->stale = cache_value(entry), entry};
    if (entry && is_fresh(download->stale))
        return quota_use(&loading->quota, download->stale->nbytes, error);

    slot->fetching = true;
    slot->fetch->has_fallback = slot->trying->fallback != NULL;
    slot->fetch->next = loading->batch.fetches;
    loading->batch.fetches = slot->fetch;
    return true;
}

static struct cache_entry *claim_url(struct cache *cache, const struct download *download)
{
    const struct freshness *freshness = &download->blob->freshness;
    if (!cache || freshness->forbidden || (freshness->lifetime <= 0 && !freshness->condition[0]) ||
        !cache_would_keep(cache, download->capacity))
        return NULL;
    struct cache_key key = key_of_url(download->address);
    struct cache_entry *entry;
    if (cache_look_up(cache, &key, &entry) == CACHE_CLAIMED)
        return entry;
    cache_let_go(entry, false);
    return NULL;
}

static bool finish_url(struct loading *loading, struct slot *slot, struct error *error)
{
    struct download *download = &slot->fetch->download;
    slot->fetching = false;
    if (download->error.status != STATUS_OK) {
        *error = download->error;
        return false;
    }
    if (slot->content.entry)
        cache_forget(slot->content.entry);
    blob_let_go(&slot->content);

    struct blob *blob = download->blob;
    struct cache_entry *claim = claim_url(loading->sources->cache, download);
    if (claim) {
        if (!blob->has_digest)
            blob_set_digest(blob);
        /* The cache is told of the spare room too, which it has to count. */
        cache_fill(claim, blob, sizeof *blob + download->capacity);
        quota_release(&loading->quota, download->capacity);
    }
    slot->content = (struct held_blob){blob, claim};
    download->blob = NULL;
    download->capacity = 0;
    return true;
}

/* Servers answer 200 with an error page often enough that a fallback should cover it. */
static bool is_usable(const struct slot *slot, struct error *error)
{
    struct image_header header;
    const struct blob *blob = slot->content.blob;
    return slot->fetching || !slot->trying->fallback ||
           image_read_header(blob->bytes, blob->nbytes, &header, error) ||
           fail(error, STATUS_FETCH_FAILED, "The URL does not give an image.");
}

static bool try_reference(struct loading *loading, struct slot *slot, struct error *error)
{
    switch (slot->trying->kind) {
    case REFERENCE_ASSET:
        return folder_read_file(&loading->sources->assets, slot->trying->address, &loading->quota,
                                loading->deadline, &slot->content, error);
    case REFERENCE_URL:
        return (slot->fetching ? finish_url : start_url)(loading, slot, error) && is_usable(slot, error);
    default:
        return true;
    }
}

static void clear_slot(struct slot *slot)
{
    if (slot->fetch)
        download_clear(&slot->fetch->download);
    blob_let_go(&slot->content);
}

static void fill_source(struct slot *slot)
{
    const struct blob *blob = slot->content.blob;
    if (blob)
        *slot->source = (struct source){blob->bytes, blob->nbytes, slot->trying->source->pointer,
                                        blob->has_digest ? blob->digest : NULL};
    else
        *slot->source = *slot->trying->source;
    slot->loaded = true;
}

static bool advance_slot(struct loading *loading, struct slot *slot, struct error *error)
{
    /* Kept apart, so that a failure which a fallback covers leaves no trace. */
    struct error failure;
    while (!try_reference(loading, slot, &failure)) {
        if (!slot->trying->fallback || !fallback_covers(&failure)) {
            *error = failure;
            return fail_at(error, slot->trying->source->pointer, NULL);
        }
        clear_slot(slot);
        slot->trying = slot->trying->fallback;
    }
    if (!slot->fetching)
        fill_source(slot);
    return true;
}

enum loading_state loading_advance(struct loading *loading, struct error *error)
{
    const struct fetch *failed = loading->batch.failed;
    loading->batch = (struct fetch_batch){.deadline = loading->deadline};
    for (int i = 0; i < loading->slot_count; i++) {
        struct slot *slot = &loading->slots[i];
        if (slot->loaded || (failed && slot->fetch != failed))
            continue;
        if (!deadline_check(loading->deadline, error) || !advance_slot(loading, slot, error))
            return LOADING_FAILED;
    }
    return loading->batch.fetches ? LOADING_NEEDS_FETCH : LOADING_DONE;
}

void loading_fetch(struct loading *loading, void (*done)(void *context), void *context)
{
    loading->batch.done = done;
    loading->batch.context = context;
    fetcher_submit(loading->sources->fetcher, &loading->batch);
}

size_t loading_nbytes(const struct loading *loading)
{
    return loading->quota.held_nbytes;
}

void loading_digest(const struct loading *loading, uint8_t digest[DIGEST_NBYTES])
{
    memset(digest, 0, DIGEST_NBYTES);
    for (int i = 0; i < loading->slot_count; i++) {
        const struct source *source = loading->slots[i].source;
        uint8_t computed[DIGEST_NBYTES];
        if (!source->digest)
            digest_of(source->bytes, source->nbytes, computed);
        digest_extend(digest, source->digest ? source->digest : computed, DIGEST_NBYTES);
    }
}

void loading_free(struct loading *loading)
{
    if (!loading)
        return;
    for (int i = 0; i < loading->slot_count; i++)
        clear_slot(&loading->slots[i]);
    quota_release(&loading->quota, loading->quota.held_nbytes);
    arena_free(&loading->arena);
    free(loading);
}
