#include "core/probe/probe.h"

#include <string.h>

#include "core/probe/findings.h"
#include "core/probe/header.h"
#include "core/runtime/buffer.h"

struct known_source {
    const uint8_t *bytes;
    size_t nbytes;
    const struct image_facts *facts;
    struct known_source *next;
};

struct prober {
    const struct probe_request *request;
    struct probe *probe;
    struct error *error;
};

/* A vector image is held to the limits at the size at which it is drawn. */
static bool is_only_a_shape(const struct image_header *header)
{
    return format_has(header->format, FORMAT_IS_VECTOR) &&
           MAX(header->width, header->height) <= MAX_COORDINATE;
}

static bool read_headers(const struct prober *prober, struct image_facts *facts)
{
    static const struct question question = {.name = "headers"};
    const struct source *source = facts->source;
    struct {
        struct image_header header;
        struct colour_plan colour;
    } found = {0};
    if (!recall_answer(prober->request->cache, source, question, &found, sizeof found)) {
        if (!probe_header(prober->request->cache, source, prober->request->deadline, &found.header,
                          prober->error) ||
            !(is_only_a_shape(&found.header) ||
              limits_admit_size(prober->request->account->limits, "The image", found.header.width,
                                found.header.height, prober->error)))
            return false;
        if ((found.header.has_profile || found.header.model == MODEL_CMYK) &&
            !colour_plan(&found.header, decode_plan(&found.header, 1).format, &found.colour, prober->error))
            return false;
        remember_answer(prober->request->cache, source, question, &found, sizeof found);
    }
    facts->header = found.header;
    facts->header.bytes = source->bytes;
    facts->colour = found.colour;
    return true;
}

static bool read_frames(const struct prober *prober, struct image_facts *facts)
{
    struct account *account = prober->request->account;
    struct frame_list counted;
    if (!frames_list(&facts->header, NULL, &counted, prober->error))
        return false;
    if (counted.count == 1)
        return true;
    if (counted.count > account->limits->max_frames)
        return fail_limit(prober->error, "max-frames", "The image has %d frames; it may have %d.",
                          counted.count, account->limits->max_frames);
    if (!limits_admit_size(account->limits, "A frame", counted.widest, counted.tallest, prober->error))
        return false;
    struct frame_list *frames = ARENA_NEW(&prober->probe->arena, struct frame_list, 1);
    struct file_frame *items = ARENA_NEW(&prober->probe->arena, struct file_frame, counted.count);
    if (!frames || !items)
        return fail_memory(prober->error);
    facts->frames = frames;
    facts->header.opaque &= counted.opaque;
    prober->probe->has_frames = true;
    return frames_list(&facts->header, items, frames, prober->error);
}

static bool examine(const struct prober *prober, struct image_facts *facts)
{
    const struct source *source = facts->source;
    const struct image_header *header = &facts->header;
    if (!deadline_check(prober->request->deadline, prober->error) || !read_headers(prober, facts) ||
        (prober->request->plays && !read_frames(prober, facts)) ||
        !account_charge(prober->request->account,
                        is_only_a_shape(header) ? 0 : (double)header->width * header->height, 0,
                        prober->error))
        return fail_at(prober->error, source->pointer, facts->layer_name);
    bool transposed = header->orientation >= 5;
    facts->width = transposed ? header->height : header->width;
    facts->height = transposed ? header->width : header->height;

    struct cache *cache = prober->request->cache;
    struct cache_key key = {"image", source->bytes, sizeof "image", source->nbytes, facts->hash};
    facts->worth_caching = cache && (source->digest || cache_seen_before(cache, &key));
    return true;
}

const struct image_facts *probe_facts(const struct probe *probe, const struct source *source)
{
    for (const struct known_source *known = probe->sources[source->nbytes % PROBE_BUCKETS]; known;
         known = known->next)
        if (known->bytes == source->bytes && known->nbytes == source->nbytes)
            return known->facts;
    return NULL;
}

/* Only one is compared, so that files crafted to look alike cost no more than reading them. */
static const struct image_facts *facts_of_equal(const struct known_source *known, const struct source *source,
                                                uint64_t hash)
{
    while (known && (known->facts->hash != hash || known->nbytes != source->nbytes))
        known = known->next;
    return known && memcmp(known->bytes, source->bytes, source->nbytes) == 0 ? known->facts : NULL;
}

static bool probe_source(const struct prober *prober, const struct source *source, const struct layer *layer)
{
    struct probe *probe = prober->probe;
    if (!source || probe_facts(probe, source))
        return true;
    /* A digest has been worked out already, and saves reading the file again. */
    uint64_t hash = source->digest ? cache_hash_content(source->digest, DIGEST_NBYTES)
                                   : cache_hash_content(source->bytes, source->nbytes);
    struct known_source **bucket = &probe->sources[source->nbytes % PROBE_BUCKETS];
    const struct image_facts *equal = facts_of_equal(*bucket, source, hash);
    struct known_source *known = ARENA_NEW(&probe->arena, struct known_source, 1);
    struct image_facts *facts = equal ? NULL : ARENA_NEW(&probe->arena, struct image_facts, 1);
    struct findings *findings = equal ? NULL : ARENA_NEW(&probe->arena, struct findings, 1);
    if (!known || !(equal || (facts && findings)))
        return fail_memory(prober->error);
    *known = (struct known_source){source->bytes, source->nbytes, equal ? equal : facts, *bucket};
    *bucket = known;
    if (equal)
        return true;
    *facts = (struct image_facts){.source = source,
                                  .layer_name = layer->name,
                                  .index = probe->image_count++,
                                  .hash = hash,
                                  .findings = findings};
    return examine(prober, facts);
}

static bool check_sprites(const struct prober *prober, const struct source *source, const struct layer *layer)
{
    for (int i = 0; source && source->sprites && i < MAX(source->cel_count, 1); i++) {
        const struct image_facts *sheet = probe_facts(prober->probe, source);
        const struct sprite *sprite = &source->sprites[i];
        bool fits = rect_holds(whole_picture(sheet, NULL), sprite->packed) ||
                    fail(prober->error, STATUS_BAD_SCENE,
                         "The atlas puts the sprite outside its image, which is %d by %d pixels.",
                         sheet->width, sheet->height);
        if (!fits || !limits_admit_size(prober->request->account->limits, "The sprite", sprite->width,
                                        sprite->height, prober->error))
            return fail_at(prober->error, source->pointer, layer->name);
    }
    return true;
}

static bool probe_layers(const struct prober *prober, struct layer_list list)
{
    for (int i = 0; i < list.count; i++) {
        const struct layer *layer = &list.layers[i];
        if (layer->visible &&
            !(probe_source(prober, layer->image, layer) && probe_layers(prober, layer->group) &&
              probe_source(prober, layer->mask.image, layer) && check_sprites(prober, layer->image, layer) &&
              check_sprites(prober, layer->mask.image, layer)))
            return false;
    }
    return true;
}

bool probe_scene(const struct probe_request *request, struct probe *probe, struct error *error)
{
    *probe = (struct probe){0};
    return probe_layers(&(struct prober){request, probe, error}, request->scene->stack);
}

void probe_free(struct probe *probe)
{
    for (int i = 0; i < PROBE_BUCKETS && probe->kept_nbytes; i++) {
        for (const struct known_source *known = probe->sources[i]; known; known = known->next) {
            buffer_release(known->facts->findings->kept_buffer);
            known->facts->findings->kept_buffer = NULL;
        }
    }
    arena_free(&probe->arena);
}
