/* Small facts about an asset, kept in the cache by its digest. Any thread may call these. */
#pragma once

#include "core/runtime/cache.h"
#include "core/scene.h"

/* What was asked of the file. Two questions are the same if all their bytes are. */
struct question {
    char name[16];
    int32_t arguments[16];
};

/* False if the source has no digest, `cache` is NULL, or the answer is not there. */
bool recall_answer(struct cache *cache, const struct source *source, struct question question, void *answer,
                   size_t nbytes);

/* Keeps a copy, if it can. */
void remember_answer(struct cache *cache, const struct source *source, struct question question,
                     const void *answer, size_t nbytes);
