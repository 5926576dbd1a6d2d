#include "server/source/quota.h"

bool quota_allows(const struct quota *quota, size_t nbytes, struct error *error)
{
    return nbytes <= quota->max_nbytes - quota->used_nbytes ||
           fail_limit(error, "max-body",
                      "The files that this request uses come to more than %zu bytes; use smaller ones or "
                      "raise max-body.",
                      quota->max_nbytes);
}

bool quota_use(struct quota *quota, size_t nbytes, struct error *error)
{
    if (!quota_allows(quota, nbytes, error))
        return false;
    quota->used_nbytes += nbytes;
    return true;
}

bool quota_hold(struct quota *quota, size_t nbytes, struct error *error)
{
    struct shared_quota *shared = quota->shared;
    size_t before = atomic_fetch_add(&shared->held_nbytes, nbytes);
    /* A request that is alone goes on, since trying again could not help it; max-body bounds it. */
    bool fits = !shared->max_nbytes || before + nbytes <= shared->max_nbytes || before == quota->held_nbytes;
    quota->held_nbytes += nbytes;
    if (fits)
        return true;
    quota_release(quota, nbytes);
    return fail(error, STATUS_OVERLOADED, "Too many files are being loaded at once; try again shortly.");
}

void quota_release(struct quota *quota, size_t nbytes)
{
    atomic_fetch_sub(&quota->shared->held_nbytes, nbytes);
    quota->held_nbytes -= nbytes;
}
