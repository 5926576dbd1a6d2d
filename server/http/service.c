#include "server/http/service.h"

#include <malloc.h>
#include <sys/random.h>

#include "core/paint/fonts.h"
#include "core/runtime/buffer.h"
#include "server/http/budget.h"
#include "server/http/build.h"
#include "server/http/lending.h"

enum { MAPPED_FROM_NBYTES = 2 << 20 };

static void bound_idle_memory(const struct settings *settings)
{
    /* Libraries take part of what requests reserve from malloc, so idle buffers must leave room for that. */
    buffers_set_limit(settings->memory / 3 * 2);
    fonts_set_limit(settings->memory / 16);
    /* Left to itself, glibc raises both thresholds until each thread keeps tens of megabytes. */
    mallopt(M_MMAP_THRESHOLD, MAPPED_FROM_NBYTES);
    mallopt(M_TRIM_THRESHOLD, 2 * MAPPED_FROM_NBYTES);
}

bool service_start(struct service *service, const struct settings *settings, const struct route *routes,
                   struct error *error)
{
    *service = (struct service){
        .settings = settings, .routes = routes, .renderer = {.limits = settings->render_limits}};
    if (getrandom(&service->instance, sizeof service->instance, 0) < 0)
        return fail(error, STATUS_OVERLOADED, "The system gives no random numbers.");
    bound_idle_memory(settings);

    struct cache *cache = service->renderer.cache = cache_create(settings->cache);
    if (!cache || !(service->results = results_create(cache)) ||
        !(service->budget = budget_create(settings->memory, settings->max_body, cache)))
        return fail_memory(error);

    describe_set_lender(lender_from(service->budget));
    build_digest(service->build);

    struct source_options options = settings_source_options(settings);
    options.cache = cache;
    options.max_held_nbytes = budget_largest_body(service->budget);
    options.max_tls_nbytes = settings->memory / 2;
    if (!(service->sources = sources_create(&options, error)))
        return false;

    service->renderer.pool = pool_create(settings->threads);
    return service->renderer.pool ||
           fail(error, STATUS_NO_MEMORY, "threads is %d, and so many cannot be started.", settings->threads);
}

void service_free(struct service *service)
{
    /* The fetching thread may not yet have returned from handing its last request to the pool. */
    sources_free(service->sources);
    pool_free(service->renderer.pool);
    describe_set_lender((struct lender){0});
    budget_free(service->budget);
    results_free(service->results);
    cache_free(service->renderer.cache);
}
