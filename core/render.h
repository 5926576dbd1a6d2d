/* From a scene to an image file, in two steps, so that memory can be reserved between them. */
#pragma once

#include "core/codec/encode.h"
#include "core/runtime/cache.h"
#include "core/runtime/limits.h"
#include "core/runtime/pool.h"
#include "core/scene.h"

/* Shared by every request, and outliving them. */
struct renderer {
    struct render_limits limits;
    struct pool *pool;   /* Whose idle workers help; NULL to work alone. */
    struct cache *cache; /* Or NULL. */
};

/* Used by one thread at a time, though not always the same one. */
struct plan;

/*
 * Probes the images, lays out the layers and checks every limit, but allocates no pixels. The first three
 * arguments are borrowed until the plan is freed. NULL on failure.
 */
struct plan *plan_create(const struct renderer *renderer, const struct scene *scene,
                         const struct deadline *deadline, struct error *error);

struct plan_cost {
    size_t nbytes;  /* The most that plan_render holds at once, the finished file included. */
    double seconds; /* A rough estimate, for one core. */
};
struct plan_cost plan_cost(const struct plan *plan);

/*
 * A scene with `trim` or `attention` cannot be planned until some pixels have been looked at. While that is
 * so, its cost is that of plan_survey, which brings it a step further; only then can it be rendered.
 */
bool plan_awaits_survey(const struct plan *plan);
bool plan_survey(struct plan *plan, size_t max_held_nbytes, struct error *error);

/* The decoded pixels that it keeps from the survey until it is freed. They are not in its cost. */
size_t plan_held_nbytes(const struct plan *plan);

/* Stages overlap, so these are the seconds that threads spent in each, added up. */
enum stage { STAGE_DECODE, STAGE_FILTER, STAGE_BLEND, STAGE_ENCODE, STAGE_COUNT };

struct rendering {
    struct encoded file;
    int width, height;
    uint64_t changed_pixels; /* Of a scene that compares. */
    double stage_seconds[STAGE_COUNT];
};

/*
 * Does the work on the calling thread, with any idle workers, once for a plan. On success the caller owns
 * result->file, which needs neither plan nor scene. All other pixels are released before it returns.
 */
bool plan_render(struct plan *plan, struct rendering *result, struct error *error);

/* Accepts NULL. */
void plan_free(struct plan *plan);
