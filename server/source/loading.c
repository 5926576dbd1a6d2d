#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <glib.h>

#include "core/codec/decode.h"
#include "core/runtime/arena.h"
#include "server/source/ending.h"
#include "server/source/hint.h"
#include "server/source/walk.h"

/* How long a picture made during a failure may be reused. */
static const double MAKESHIFT_SECONDS = 60;

/* One reference of the scene. */
struct slot {
    struct source *source;
    const struct reference *trying; /* The reference itself, or the fallback that its turn has come to. */
    const struct blob *blob;        /* Borrowed from `held` or from the fetch; NULL for an inline fallback. */
    struct held_blob held;
    struct file_identity identity; /* Of a local file. */
    struct fetch *fetch;           /* Made for its first remote file. */
    bool is_remote, is_fetching, is_loaded;
};

struct loading {
    struct sources *sources;
    const struct deadline *deadline;
    struct quota quota;
    struct arena arena; /* Holds the fetches and their URLs. */
    struct fetch_batch batch;
    struct folder_walk *walk; /* For a listing, which has no slots. */
    bool withholds_names;
    struct reuse reuse;
    double fresh_until; /* Of the remote files. */
    size_t fetched_nbytes;
    int remote_count, slot_count;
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
                                .quota = {.shared = &sources->held, .max_nbytes = sources->max_nbytes},
                                .reuse = {.until = INFINITY, .browser_until = INFINITY},
                                .fresh_until = INFINITY};
    for (const struct reference *reference = references; reference; reference = reference->next)
        loading->slots[loading->slot_count++] =
            (struct slot){.source = reference->source, .trying = reference};
    return loading;
}

struct loading *loading_create_listing(struct sources *sources, struct page *page,
                                       const struct deadline *deadline, struct error *error)
{
    struct loading *loading = loading_create(sources, NULL, deadline, error);
    if (loading && !(loading->walk = walk_create(sources, page, deadline, error)))
        g_clear_pointer(&loading, loading_free);
    return loading;
}

void loading_withhold_names(struct loading *loading)
{
    loading->withholds_names = true;
}

static void note_makeshift(struct loading *loading, const char *reason)
{
    loading->reuse.fallback_reason = reason;
    loading->reuse.until = fmin(loading->reuse.until, seconds_now() + MAKESHIFT_SECONDS);
    loading->fresh_until = 0;
}

static bool use_copy(struct loading *loading, struct slot *slot, const struct copy *copy, struct error *error)
{
    const struct freshness *freshness = &copy->freshness;
    struct reuse *reuse = &loading->reuse;
    reuse->is_private |= freshness->is_private;
    reuse->no_store |= freshness->no_store;
    reuse->until = fmin(reuse->until, freshness->received_at + freshness->stated_lifetime);
    reuse->browser_until = fmin(reuse->browser_until, freshness->received_at + freshness->browser_lifetime);
    loading->fresh_until =
        fmin(loading->fresh_until,
             freshness_allows_a_copy(freshness) ? freshness->received_at + freshness->lifetime : 0);
    slot->blob = copy->file.blob;
    return quota_use(&loading->quota, slot->blob->nbytes, error);
}

/* Takes the file from the cache, or leaves the slot fetching. */
static bool start_fetch(struct loading *loading, struct slot *slot, struct remote_name name,
                        struct error *error)
{
    struct sources *sources = loading->sources;
    slot->is_remote = true;
    if (++loading->remote_count > sources->max_fetches)
        return fail_limit(
            error, "max-fetches",
            "The scene has more than %d URLs and mounted files; use fewer or raise max-fetches.",
            sources->max_fetches);
    if (!name.mount && !origins_allow(&sources->origins, name.url, error))
        return false;
    struct copy copy = copy_find(sources->cache, name);
    slot->held = copy.file;
    if (copy_is_fresh(&copy))
        return use_copy(loading, slot, &copy, error);
    blob_let_go(&slot->held);

    if (!slot->fetch && !(slot->fetch = ARENA_NEW(&loading->arena, struct fetch, 1)))
        return fail_memory(error);
    *slot->fetch = (struct fetch){.name = name,
                                  .shown = slot->trying->address,
                                  .has_fallback = slot->trying->fallback != NULL,
                                  .next = loading->batch.fetches};
    loading->batch.fetches = slot->fetch;
    slot->is_fetching = true;
    return true;
}

static bool finish_fetch(struct loading *loading, struct slot *slot, struct error *error)
{
    slot->is_fetching = false;
    if (slot->fetch->error.status != STATUS_OK) {
        *error = slot->fetch->error;
        return false;
    }
    const struct flight *flight = slot->fetch->flight;
    loading->fetched_nbytes += flight_nbytes(flight);
    if (flight->is_stale)
        note_makeshift(loading, "stale");
    return use_copy(loading, slot, &flight->copy, error);
}

static bool read_local(struct loading *loading, struct slot *slot, struct error *error)
{
    const struct folder *assets = &loading->sources->assets;
    const char *path = slot->trying->address;
    bool found = folder_read_file(assets, path, &loading->quota, loading->deadline, &slot->held,
                                  &slot->identity, error);
    if (!found && error->status == STATUS_NOT_FOUND && !slot->trying->fallback && !loading->withholds_names)
        hint_at_near_name(assets, path, loading->deadline, error);
    slot->blob = slot->held.blob;
    return found;
}

static bool start_asset(struct loading *loading, struct slot *slot, struct error *error)
{
    const struct sources *sources = loading->sources;
    const char *address = slot->trying->address, *rest;
    char path[PATH_MAX];
    if (!folder_tidy_path(&sources->assets, address, path, error))
        return false;
    const struct mount *mount = mounts_find(&sources->mounts, path, &rest);
    if (!mount)
        return read_local(loading, slot, error);
    /* Some servers take a backslash for a slash, after which a dot would start a name. */
    if (!*rest || strstr(rest, "\\."))
        return fail(error, STATUS_NOT_FOUND, "\"%.160s\" names no file in its mount.", address);
    g_autofree char *url = mount_url(mount, rest);
    const char *kept = arena_print(&loading->arena, "%s", url);
    return kept ? start_fetch(loading, slot, (struct remote_name){kept, mount}, error) : fail_memory(error);
}

static bool arrived_in_part(const struct slot *slot)
{
    const struct flight *flight = slot->fetch ? slot->fetch->flight : NULL;
    return flight && flight->download.may_be_cut_off &&
           file_is_cut_off(slot->blob->bytes, slot->blob->nbytes);
}

/* Servers answer 200 with an error page, or with part of a file, often enough that a fallback covers both. */
static bool is_usable(const struct slot *slot, struct error *error)
{
    return !slot->is_remote || !slot->blob || !slot->trying->fallback ||
           (!arrived_in_part(slot) && image_looks_sound(slot->blob->bytes, slot->blob->nbytes)) ||
           fail(error, STATUS_FETCH_FAILED, "The URL does not give an image.");
}

static bool try_reference(struct loading *loading, struct slot *slot, struct error *error)
{
    if (slot->is_fetching)
        return finish_fetch(loading, slot, error);
    switch (slot->trying->kind) {
    case REFERENCE_ASSET:
        return start_asset(loading, slot, error);
    case REFERENCE_URL:
        return start_fetch(loading, slot, (struct remote_name){slot->trying->address, NULL}, error);
    default:
        return true;
    }
}

static void clear_slot(struct slot *slot)
{
    if (slot->fetch)
        g_clear_pointer(&slot->fetch->flight, flight_let_go);
    blob_let_go(&slot->held);
    slot->blob = NULL;
    slot->is_remote = false;
}

static void fill_source(struct slot *slot)
{
    const struct blob *blob = slot->blob;
    *slot->source = *slot->trying->source;
    if (blob) {
        slot->source->bytes = blob->bytes;
        slot->source->nbytes = blob->nbytes;
        slot->source->digest = blob->has_digest ? blob->digest : NULL;
    }
    slot->is_loaded = true;
}

/* An address that was left empty asks for the fallback, which is no failure. */
static void fall_back(struct loading *loading, struct slot *slot, const struct error *failure)
{
    if (slot->trying->address[0])
        note_makeshift(loading, failure->status == STATUS_NOT_FOUND ? "not-found" : "fetch-failed");
    clear_slot(slot);
    slot->trying = slot->trying->fallback;
}

static bool advance_slot(struct loading *loading, struct slot *slot, struct error *error)
{
    /* Kept apart, so that a failure which a fallback covers does not become the request's. */
    struct error failure;
    while (!try_reference(loading, slot, &failure) || !is_usable(slot, &failure)) {
        if (!slot->trying->fallback || !fallback_covers(&failure)) {
            *error = failure;
            return fail_at(error, slot->trying->source->pointer, slot->trying->layer_name);
        }
        fall_back(loading, slot, &failure);
    }
    if (slot->is_fetching)
        return true;
    fill_source(slot);
    return !slot->trying->loaded || slot->trying->loaded(slot->trying->context, error);
}

enum loading_state loading_advance(struct loading *loading, struct error *error)
{
    const struct fetch *failed = loading->batch.failed;
    loading->batch = (struct fetch_batch){.deadline = loading->deadline, .quota = &loading->quota};
    if (loading->walk)
        return walk_advance(loading->walk, &loading->batch.fetches, error);
    for (int i = 0; i < loading->slot_count; i++) {
        struct slot *slot = &loading->slots[i];
        bool awaits_address = slot->trying->kind == REFERENCE_ASSET && !slot->trying->address;
        if (slot->is_loaded || awaits_address || (failed && slot->fetch != failed))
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
    if (loading->batch.fetches)
        fetcher_submit(loading->sources->fetcher, &loading->batch);
    else
        done(context);
}

size_t loading_nbytes(const struct loading *loading)
{
    return loading->quota.held_nbytes + loading->fetched_nbytes;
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

struct reuse loading_reuse(const struct loading *loading)
{
    return loading ? loading->reuse : (struct reuse){.until = INFINITY, .browser_until = INFINITY};
}

void loading_add_evidence(const struct loading *loading, struct evidence *evidence)
{
    evidence->good_until = fmin(evidence->good_until, loading->fresh_until);
    for (const struct slot *slot = loading->slots; slot < loading->slots + loading->slot_count; slot++)
        if (slot->blob && !slot->is_remote)
            evidence_add_file(evidence, &loading->sources->assets, slot->trying->address, &slot->identity);
}

void loading_free(struct loading *loading)
{
    if (!loading)
        return;
    for (int i = 0; i < loading->slot_count; i++)
        clear_slot(&loading->slots[i]);
    walk_free(loading->walk);
    quota_release(&loading->quota, loading->quota.held_nbytes);
    arena_free(&loading->arena);
    free(loading);
}
