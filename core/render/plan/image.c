#include "core/render/plan/image.h"

#include <string.h>

#include "core/render/plan/decoding.h"

struct known_source {
    const uint8_t *bytes;
    size_t nbytes;
    uint64_t hash;
    struct image *image;
    struct known_source *next;
};

/* All that a picture made from an image depends on, besides the image's bytes. It has no padding. */
struct recipe {
    char kind[7];
    bool converted;
    double scale;
    struct resampling resampling; /* All zero for the decoded picture itself. */
    uint8_t digest[DIGEST_NBYTES];
};

struct version {
    struct recipe recipe;
    struct node *node;
    struct version *next;
};

/* A digest has been worked out already, and saves reading the file again. */
static uint64_t hash_of(const struct source *source)
{
    return source->digest ? cache_hash_content(source->digest, DIGEST_NBYTES)
                          : cache_hash_content(source->bytes, source->nbytes);
}

static struct image *new_image(struct planner *planner, const struct source *source, uint64_t hash)
{
    struct image *image = PLANNER_NEW(planner, struct image);
    if (!image)
        return NULL;
    struct image_header *header = &image->header;
    planner_check(planner, image_read_header(source->bytes, source->nbytes, header, planner->error));
    if (!planner_admit_size(planner, "The image", header->width, header->height) ||
        !planner_charge(planner, (double)header->width * header->height, 0)) {
        fail_at(planner->error, source->pointer, planner->layer->name);
        return NULL;
    }
    bool transposed = header->orientation >= 5;
    image->source = source;
    image->hash = hash;
    image->width = transposed ? header->height : header->width;
    image->height = transposed ? header->width : header->height;

    struct cache *cache = planner->renderer->cache;
    struct cache_key key = {"image", source->bytes, sizeof "image", source->nbytes, hash};
    image->comes_back = cache && (source->digest || cache_seen_before(cache, &key));
    return image;
}

struct image *image_of(struct planner *planner, const struct source *source)
{
    struct known_source **bucket = &planner->sources[source->nbytes % IMAGE_BUCKETS];
    for (const struct known_source *known = *bucket; known; known = known->next)
        if (known->bytes == source->bytes && known->nbytes == source->nbytes)
            return known->image;

    uint64_t hash = hash_of(source);
    const struct known_source *alike = *bucket;
    while (alike && (alike->hash != hash || alike->nbytes != source->nbytes))
        alike = alike->next;
    struct known_source *known = PLANNER_NEW(planner, struct known_source);
    if (!known)
        return NULL;
    /* Only one is compared, so that files crafted to look alike cost no more than reading them. */
    bool same = alike && memcmp(alike->bytes, source->bytes, source->nbytes) == 0;
    *known = (struct known_source){source->bytes, source->nbytes, hash,
                                   same ? alike->image : new_image(planner, source, hash), *bucket};
    *bucket = known;
    return known->image;
}

static bool is_resampled(const struct version *version)
{
    return version->recipe.resampling.across.count > 0;
}

/* Uploads are recognised by all their bytes, which is too dear to do again for every size of them. */
static void offer_to_cache(const struct planner *planner, const struct image *image, struct version *version)
{
    const struct source *source = image->source;
    if (!image->comes_back || (is_resampled(version) && !source->digest))
        return;
    struct cache_key key = {&version->recipe, source->bytes, sizeof version->recipe,
                            source->digest ? 0 : source->nbytes, image->hash};
    if (cache_would_keep(planner->renderer->cache,
                         picture_nbytes(&version->node->picture) + key.content_nbytes))
        version->node->key = key;
}

static struct node *add_version(struct planner *planner, struct image *image, struct recipe recipe,
                                struct node *node)
{
    struct version *version = PLANNER_NEW(planner, struct version);
    if (!version)
        return NULL;
    *version = (struct version){recipe, node, image->versions};
    image->versions = version;
    offer_to_cache(planner, image, version);
    return node;
}

struct node *image_decoded(struct planner *planner, struct image *image, struct version_choice choice,
                           double *scale)
{
    const struct image_header *header = &image->header;
    struct decode_plan plan = decode_plan(header, MIN(choice.scale, 1));
    bool converted = header->model == MODEL_CMYK || (header->has_profile && !choice.as_stored);
    for (const struct version *version = image->versions; version; version = version->next) {
        if (!is_resampled(version) && version->recipe.converted == converted &&
            version->recipe.scale >= plan.scale) {
            *scale = version->recipe.scale;
            return version->node;
        }
    }

    struct node *node = decoder_node(planner, header, plan);
    if (!node)
        return NULL;
    node->pointer = image->source->pointer;
    node->layer_name = planner->layer->name;
    struct recipe recipe = {"pixels", converted, *scale = plan.scale, .digest = {0}};
    if (image->source->digest)
        memcpy(recipe.digest, image->source->digest, DIGEST_NBYTES);
    return add_version(planner, image, recipe, converted ? converter_node(planner, header, node) : node);
}

struct node *image_resampled(struct planner *planner, struct image *image, struct node *decoded,
                             struct resampling how)
{
    const struct version *version = image->versions;
    while (version->node != decoded)
        version = version->next;
    struct recipe recipe = version->recipe;
    recipe.resampling = how;

    for (version = image->versions; version; version = version->next)
        if (memcmp((const char *)&version->recipe, (const char *)&recipe, sizeof recipe) == 0)
            return version->node;
    return add_version(planner, image, recipe, resample_node(planner, decoded, how));
}

struct node *image_surveyor(struct planner *planner, struct image *image)
{
    double scale;
    if (!image->surveyor)
        image->surveyor =
            surveyor_node(planner, image_decoded(planner, image, (struct version_choice){1, true}, &scale));
    return image->surveyor;
}
