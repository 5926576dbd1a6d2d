/* What one request's assets and URLs may take. One thread at a time uses a quota. */
#pragma once

#include <stdatomic.h>
#include <stddef.h>

#include "core/runtime/error.h"

/* Memory outside the cache, over all requests. */
struct shared_quota {
    size_t max_nbytes; /* 0: any. */
    atomic_size_t held_nbytes;
};

struct quota {
    struct shared_quota *shared;
    size_t max_nbytes, used_nbytes; /* Of files, cached or not. */
    size_t held_nbytes;             /* This request's part of the shared quota. */
};

/* Whether quota_use would succeed. */
bool quota_allows(const struct quota *quota, size_t nbytes, struct error *error);

/* Counts a file's bytes against max-body. */
bool quota_use(struct quota *quota, size_t nbytes, struct error *error);

/* Fails as overloaded. */
bool quota_hold(struct quota *quota, size_t nbytes, struct error *error);
void quota_release(struct quota *quota, size_t nbytes);
