/* A source's header. Any thread may call this. */
#pragma once

#include "core/codec/decode.h"
#include "core/runtime/cache.h"
#include "core/scene.h"

/* An asset's is remembered if reading it takes a job in the helper. `cache` may be NULL. */
bool probe_header(struct cache *cache, const struct source *source, const struct deadline *deadline,
                  struct image_header *header, struct error *error);
