#include "server/http/delivery.h"

#include <string.h>

#include <glib.h>

#include "core/paint/fonts.h"
#include "core/runtime/buffer.h"
#include "server/http/caching.h"
#include "server/http/route.h"

/* Leads from a request, as it was sent, to its result key, for as long as the evidence holds. */
struct shortcut {
    struct validity validity;
    struct evidence evidence; /* Last, and kept only as far as it is used. */
};

struct shortcut_label {
    char kind[8];
    uint8_t target[DIGEST_NBYTES];
};

/* Clients send few different Accept headers, so each may have a shortcut of its own. */
static struct cache_key key_of_shortcut(const struct request *request, struct shortcut_label *label)
{
    *label = (struct shortcut_label){.kind = "request"};
    memcpy(label->target, request->target_digest, DIGEST_NBYTES);
    const char *accept = request_header(request, "Accept");
    size_t length = accept ? strlen(accept) + 1 : 0;
    return (struct cache_key){label, accept, sizeof *label, length,
                              accept ? cache_hash_content(accept, length) : 0};
}

static void keep_shortcut(struct request *request)
{
    struct cache *cache = request->service->renderer.cache;
    struct shortcut shortcut;
    shortcut.validity = request->validity;
    if (request->template_evidence)
        memcpy(&shortcut.evidence, request->template_evidence, evidence_nbytes(request->template_evidence));
    else
        evidence_begin(&shortcut.evidence);
    if (request->loading)
        loading_add_evidence(request->loading, &shortcut.evidence);

    size_t nbytes = offsetof(struct shortcut, evidence) + evidence_nbytes(&shortcut.evidence);
    bool is_useful = shortcut.evidence.good_until > seconds_now() && cache_would_keep(cache, nbytes);
    void *copy = is_useful ? buffer_acquire(nbytes) : NULL;
    if (!copy)
        return;
    struct shortcut_label label;
    struct cache_key key = key_of_shortcut(request, &label);
    cache_let_go(cache_put(cache, &key, memcpy(copy, &shortcut, nbytes), nbytes), false);
}

/* Takes over the entry. Without one the client has the file, and reply.withheld_nbytes is set. */
static void reply_with_hit(struct request *request, const struct validity *validity,
                           struct cache_entry *entry)
{
    const struct result *result = entry ? cache_value(entry) : NULL;
    request->service->result_hits++;
    request->reply.kept = entry;
    if (result)
        reply_bytes(&request->reply, format_media_type(result->format), result->bytes, result->nbytes);
    caching_complete_reply(request, validity, "hit");
}

static void follow_shortcut(struct request *request, const struct shortcut *shortcut)
{
    const struct validity *validity = &shortcut->validity;
    if (validity->fonts != fonts_fingerprint() || !evidence_holds(&shortcut->evidence))
        return;
    struct cache_entry *entry = NULL;
    request->reply.withheld_nbytes = caching_held_nbytes(request, validity);
    if (request->reply.withheld_nbytes || (entry = results_find(request->service->results, validity->key)))
        reply_with_hit(request, validity, entry);
}

void delivery_recall(struct request *request)
{
    if (!request->route->cacheable)
        return;
    caching_digest_target(request, request->target_digest);
    struct shortcut_label label;
    struct cache_key key = key_of_shortcut(request, &label);
    struct cache_entry *entry = cache_find(request->service->renderer.cache, &key);
    if (entry)
        follow_shortcut(request, cache_value(entry));
    cache_let_go(entry, false);
}

static enum delivery_state take_shared(struct request *request, struct error *error)
{
    struct result_ticket *ticket = &request->ticket;
    if (!ticket->shared) {
        *error = ticket->failure;
        return DELIVERY_FAILED;
    }
    request->service->shared_renders++;
    request->reply.shared = g_steal_pointer(&ticket->shared);
    reply_image(&request->reply, request->reply.shared->file);
    caching_complete_reply(request, &request->validity, "fwd=miss; collapsed");
    return DELIVERY_GOES_ON;
}

enum delivery_state delivery_consult(struct request *request, void (*wake)(void *request),
                                     struct error *error)
{
    struct result_ticket *ticket = &request->ticket;
    if (!request->route->cacheable)
        return DELIVERY_GOES_ON;
    if (ticket->shared || ticket->failure.status != STATUS_OK)
        return take_shared(request, error);

    request->validity = caching_validity(request);
    memcpy(ticket->key, request->validity.key, DIGEST_NBYTES);
    ticket->wake = wake;
    ticket->context = request;
    struct cache_entry *entry = NULL;
    request->reply.withheld_nbytes = caching_held_nbytes(request, &request->validity);
    enum result_answer answer =
        request->reply.withheld_nbytes ? RESULT_KEPT : results_ask(request->service->results, ticket, &entry);
    if (answer == RESULT_KEPT) {
        keep_shortcut(request);
        reply_with_hit(request, &request->validity, entry);
    }
    return answer == RESULT_AWAITED ? DELIVERY_WAITS : DELIVERY_GOES_ON;
}

void delivery_publish(struct request *request)
{
    if (!request->route->cacheable)
        return;
    struct validity *validity = &request->validity;
    /* Fonts that changed during the render leave it unknown which of them drew the picture. */
    validity->reuse.no_store |= validity->fonts != fonts_fingerprint();
    bool may_keep = !validity->reuse.is_private && !validity->reuse.no_store;
    struct service *service = request->service;
    struct reply *reply = &request->reply;
    bool kept = may_keep && results_keep(service->results, validity->key, &reply->file);
    if (results_are_awaited(service->results, &request->ticket))
        reply->shared = shared_file_create(reply->file, service->budget, &request->reservation);
    results_share(service->results, &request->ticket, reply->shared);
    if (kept)
        keep_shortcut(request);
    caching_complete_reply(request, validity, kept ? "fwd=miss; stored" : "fwd=miss");
}
