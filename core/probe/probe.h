/*
 * Learns all that geometry needs of a scene's images, before anything is laid out. It may be slow, so it runs
 * under the deadline, and what it learns of an asset is kept for later requests. Once surveyed it never
 * changes, and any number of threads may read it.
 */
#pragma once

#include "core/codec/colour.h"
#include "core/codec/frames/list.h"
#include "core/runtime/arena.h"
#include "core/runtime/cache.h"
#include "core/runtime/limits.h"
#include "core/scene.h"

/* One file. Sources with equal bytes share these. */
struct image_facts {
    const struct source *source; /* The first that has these bytes. */
    const char *layer_name;      /* Of the first layer to use it, for errors; or NULL. */
    int index;                   /* From 0 up to the probe's image_count. */
    uint64_t hash;               /* Of the file, for the cache. */
    bool worth_caching;          /* It is an asset, or an upload that has been seen before. */

    struct image_header header;
    struct colour_plan colour; /* Of its conversion to sRGB. */
    int width, height;         /* Upright. */
    /* NULL unless it is animated and to be played. The header is then opaque only if every frame is. */
    const struct frame_list *frames;
    struct findings *findings;
};

/* From (0, 0): the sprite, or without one the upright file. */
static inline struct rect whole_picture(const struct image_facts *facts, const struct sprite *sprite)
{
    return sprite ? rect_at(0, 0, sprite->width, sprite->height) : rect_at(0, 0, facts->width, facts->height);
}

enum { PROBE_BUCKETS = 256 };

struct probe {
    int image_count;
    bool has_frames;    /* Some file has. */
    size_t kept_nbytes; /* Of the pictures in its findings. */

    struct arena arena;
    struct known_source *sources[PROBE_BUCKETS];
};

/* All of it is borrowed: the scene until the probe is freed, the rest for the call. */
struct probe_request {
    const struct scene *scene;
    struct account *account; /* Is charged each image's pixels. */
    struct cache *cache;     /* Or NULL. */
    const struct deadline *deadline;
    bool plays; /* Animated files are wanted whole, rather than their first frames. */
};

/* Overwrites *probe, which is to be freed whether or not this succeeds. */
bool probe_scene(const struct probe_request *request, struct probe *probe, struct error *error);

/* Of a source that a visible layer of the scene uses. */
const struct image_facts *probe_facts(const struct probe *probe, const struct source *source);

void probe_free(struct probe *probe);
