#include "core/render/plan/image.h"

#include <string.h>

#include "core/probe/findings.h"
#include "core/render/plan/decoding.h"
#include "core/render/plan/held.h"

/* All that a picture made from an image depends on, besides the image's bytes. It has no padding. */
struct recipe {
    char kind; /* Pixels, YCbCr planes or a vector image's view: 'p', 'y' or 'v'. */
    bool converted;
    struct light light;
    int frame;
    double scale;
    struct resampling resampling; /* All zero for the decoded picture itself. */
    uint8_t digest[DIGEST_NBYTES];
};

struct version {
    struct recipe recipe;
    struct node *node, *opacity_scan;
    struct version *next;
};

/* What has been planned of one file so far. */
struct planned_image {
    struct version *versions;
};

static struct planned_image *image_of(struct planner *planner, const struct image_facts *facts)
{
    if (!planner->images)
        planner->images = planner_allocate(planner, planner->probe->image_count * sizeof *planner->images);
    return planner->failed ? NULL : &planner->images[facts->index];
}

static bool is_resampled(const struct version *version)
{
    return version->recipe.resampling.across.count > 0;
}

/* Uploads are recognised by all their bytes, which is too dear to do again for every size of them. */
static void offer_to_cache(const struct planner *planner, const struct image_facts *facts,
                           struct version *version)
{
    const struct source *source = facts->source;
    /* The frames of an animation would only push everything else out. */
    if (!facts->worth_caching || planner->held || (is_resampled(version) && !source->digest))
        return;
    struct cache_key key = {&version->recipe, source->bytes, sizeof version->recipe,
                            source->digest ? 0 : source->nbytes, facts->hash};
    if (cache_would_keep(planner->renderer->cache,
                         picture_nbytes(&version->node->picture) + key.content_nbytes))
        version->node->key = key;
}

static bool take_kept(const struct findings *findings, struct version *version)
{
    if (!findings->kept_recipe ||
        memcmp(findings->kept_recipe, (const char *)&version->recipe, sizeof version->recipe) != 0)
        return false;
    struct node *node = version->node;
    node->lent_buffer = findings->kept_buffer;
    node->premade = true;
    node->inputs = NULL;
    node->working_nbytes = 0;
    return true;
}

static struct node *add_version(struct planner *planner, const struct image_facts *facts,
                                struct recipe recipe, struct node *node)
{
    struct version *version = node ? PLANNER_NEW(planner, struct version) : NULL;
    if (!version)
        return NULL;
    struct planned_image *image = &planner->images[facts->index];
    *version = (struct version){recipe, node, .next = image->versions};
    image->versions = version;
    if (!take_kept(facts->findings, version))
        offer_to_cache(planner, facts, version);
    return node;
}

static struct node *decoder_of(struct planner *planner, const struct image_facts *facts,
                               struct decode_plan plan, struct recipe *recipe)
{
    if (format_has(facts->header.format, FORMAT_IS_VECTOR))
        planner_charge(planner, (double)plan.width * plan.height, 0);
    struct node *node = facts->frames ? played_node(planner, facts, recipe->frame)
                                      : decoder_node(planner, &facts->header, plan);
    if (!node)
        return NULL;
    node->pointer = facts->source->pointer;
    node->layer_name = facts->layer_name;
    if (facts->source->digest)
        memcpy(recipe->digest, facts->source->digest, DIGEST_NBYTES);
    return node;
}

struct node *image_drawn(struct planner *planner, const struct image_facts *facts, struct axis across,
                         struct axis down)
{
    const struct planned_image *image = image_of(planner, facts);
    if (!image)
        return NULL;
    struct recipe recipe = {'v', .resampling = {.across = across, .down = down}};
    for (const struct version *version = image->versions; version; version = version->next)
        if (memcmp((const char *)&version->recipe, (const char *)&recipe, offsetof(struct recipe, digest)) ==
            0)
            return version->node;
    struct view view = {across.origin, down.origin, across.step, down.step};
    struct node *node =
        decoder_of(planner, facts, decode_plan_view(&facts->header, view, across.count, down.count), &recipe);
    return node ? add_version(planner, facts, recipe, node) : NULL;
}

/*
 * A larger picture will do, and RGBA for planes. But a frame must find the same version each time that it is
 * planned, whatever others have added meanwhile.
 */
static bool serves(const struct planner *planner, const struct version *version, const struct recipe *wanted)
{
    const struct recipe *own = &version->recipe;
    if (is_resampled(version) || own->converted != wanted->converted || own->frame != wanted->frame ||
        own->light.linear != wanted->light.linear || own->light.unbounded != wanted->light.unbounded)
        return false;
    if (planner->is_common)
        return own->kind == wanted->kind && own->scale == wanted->scale;
    return (wanted->kind == 'y' || own->kind != 'y') && own->scale >= wanted->scale;
}

/* A vector image has a version for every size, which would add up over the frames. */
static bool is_shared_by_frames(const struct planner *planner, const struct image_facts *facts)
{
    return planner->held && !facts->frames && !format_has(facts->header.format, FORMAT_IS_VECTOR);
}

static struct node *common_version(struct planner *planner, const struct image_facts *facts,
                                   struct version_choice choice, struct recipe recipe)
{
    struct node *node = image_decoded(planner->held->common, facts, choice, &recipe.scale);
    return planner_check(planner, node) ? add_version(planner, facts, recipe, node) : NULL;
}

struct node *image_decoded(struct planner *planner, const struct image_facts *facts,
                           struct version_choice choice, double *scale)
{
    const struct planned_image *image = image_of(planner, facts);
    if (!image)
        return NULL;
    const struct image_header *header = &facts->header;
    struct decode_plan plan =
        facts->frames ? (struct decode_plan){.scale = 1} : decode_plan(header, MIN(choice.scale, 1));
    if (plan.format == PIXELS_FLOAT)
        plan.light = choice.light;
    bool converted = header->model == MODEL_CMYK || (header->has_profile && !choice.as_stored);
    /* Shrinking a JPEG's planes, and converting what is left, touches far fewer samples. */
    bool planar = choice.only_resampled && choice.scale < plan.scale && is_planar(plan.planes) &&
                  !(converted && facts->colour.needed);
    plan.format = planar ? plan.planes : plan.format;
    char kind = facts->frames ? 'f' : planar ? 'y' : 'p';
    struct recipe recipe = {kind, converted, plan.light, choice.frame, *scale = plan.scale, .digest = {0}};
    for (const struct version *version = image->versions; version; version = version->next) {
        if (serves(planner, version, &recipe)) {
            *scale = version->recipe.scale;
            return version->node;
        }
    }

    if (is_shared_by_frames(planner, facts))
        return common_version(planner, facts, choice, recipe);
    struct node *node = decoder_of(planner, facts, plan, &recipe);
    if (!node)
        return NULL;
    return add_version(planner, facts, recipe, converted ? converter_node(planner, facts, node) : node);
}

static struct version *version_with(const struct planned_image *image, const struct node *node)
{
    struct version *version = image->versions;
    while (version->node != node)
        version = version->next;
    return version;
}

struct decoded_version image_last_decoded(const struct planner *planner, const struct image_facts *facts)
{
    const struct version *version = planner->images ? planner->images[facts->index].versions : NULL;
    while (version && is_resampled(version))
        version = version->next;
    return version ? (struct decoded_version){version->node, version->recipe.scale, &version->recipe,
                                              sizeof version->recipe}
                   : (struct decoded_version){0};
}

struct node *image_resampled(struct planner *planner, const struct image_facts *facts, struct node *decoded,
                             struct resampling how)
{
    const struct planned_image *image = &planner->images[facts->index];
    struct recipe recipe = version_with(image, decoded)->recipe;
    recipe.resampling = how;

    for (const struct version *version = image->versions; version; version = version->next)
        if (memcmp((const char *)&version->recipe, (const char *)&recipe, sizeof recipe) == 0)
            return version->node;
    return add_version(planner, facts, recipe, resample_node(planner, decoded, how));
}

struct node *image_opacity_scan(struct planner *planner, const struct image_facts *facts, int frame)
{
    /* A vector image's own size may be anything. */
    enum { LONGEST_DRAWN = 1024 };
    bool is_vector = format_has(facts->header.format, FORMAT_IS_VECTOR);
    double scale = is_vector ? (double)LONGEST_DRAWN / MAX(facts->width, facts->height) : 1;
    struct node *decoded =
        image_decoded(planner, facts, (struct version_choice){scale, true, .frame = frame}, &scale);
    if (!decoded)
        return NULL;
    struct version *version = version_with(&planner->images[facts->index], decoded);
    if (!version->opacity_scan)
        version->opacity_scan = opacity_scan_node(planner, decoded);
    return version->opacity_scan;
}
