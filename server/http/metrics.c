#include "server/http/metrics.h"

#include "core/paint/fonts.h"
#include "core/runtime/buffer.h"
#include "core/simd/isa.h"

static const double bucket_seconds[] = {0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025,
                                        0.05,   0.1,     0.25,   0.5,   1,      2.5,   5,    10};

enum { BUCKETS = COUNT_OF(bucket_seconds), FIRST_STATUS = 200, STATUSES = 400, NO_ROUTE = MAX_ROUTES };

/* The request's phases, then the renderer's stages. */
static const char *const stage_names[PHASE_COUNT + STAGE_COUNT] = {
    "upload", "wait", "parse", "load", "plan", "render", "send", "decode", "filter", "blend", "encode"};

struct duration_histogram {
    atomic_ulong counts[BUCKETS + 1], nanoseconds;
};

static struct {
    atomic_ulong requests[NO_ROUTE + 1][STATUSES], received_nbytes, sent_nbytes;
    struct duration_histogram by_route[NO_ROUTE + 1], by_stage[COUNT_OF(stage_names)];
} counts;

static void observe(struct duration_histogram *histogram, double seconds)
{
    int bucket = 0;
    while (bucket < BUCKETS && seconds > bucket_seconds[bucket])
        bucket++;
    histogram->counts[bucket]++;
    histogram->nanoseconds += (unsigned long)(seconds * 1e9);
}

void metrics_count(const struct request *request, int status, size_t sent_nbytes)
{
    int route = request->route ? (int)(request->route - request->service->routes) : NO_ROUTE;
    counts.requests[route][status - FIRST_STATUS]++;
    counts.received_nbytes += request->body.nbytes;
    counts.sent_nbytes += sent_nbytes;
    observe(&counts.by_route[route], request->phase_since - request->started_at);
    /* Requests that took no step, such as probes, are left out, or they would outnumber the real work. */
    for (int i = 0; i < COUNT_OF(stage_names) && request->next_step > 0; i++) {
        double seconds =
            i < PHASE_COUNT ? request->phase_seconds[i] : request->stage_seconds[i - PHASE_COUNT];
        if (seconds > 0)
            observe(&counts.by_stage[i], seconds);
    }
}

static void print_heading(FILE *stream, const char *name, const char *type, const char *help)
{
    fprintf(stream, "# HELP blendd_%s %s\n# TYPE blendd_%s %s\n", name, help, name, type);
}

static void print_histogram(FILE *stream, const char *name, const char *labels,
                            const struct duration_histogram *histogram)
{
    unsigned long total = 0;
    for (int bucket = 0; bucket < BUCKETS; bucket++)
        fprintf(stream, "blendd_%s_bucket{%s,le=\"%g\"} %lu\n", name, labels, bucket_seconds[bucket],
                total += histogram->counts[bucket]);
    total += histogram->counts[BUCKETS];
    fprintf(stream, "blendd_%s_bucket{%s,le=\"+Inf\"} %lu\n", name, labels, total);
    fprintf(stream, "blendd_%s_sum{%s} %.9f\n", name, labels, (double)histogram->nanoseconds / 1e9);
    fprintf(stream, "blendd_%s_count{%s} %lu\n", name, labels, total);
}

struct labels {
    char text[128];
};

/* Only the table's paths become labels, so no client can add a series. */
static struct labels labels_of(const struct route *routes, int route)
{
    struct labels labels = {"route=\"other\",method=\"other\""};
    if (route != NO_ROUTE)
        snprintf(labels.text, sizeof labels.text, "route=\"%s\",method=\"%s\"", routes[route].path,
                 routes[route].method == METHOD_GET ? "GET" : "POST");
    return labels;
}

static void print_requests(FILE *stream, const struct route *routes)
{
    print_heading(stream, "requests_total", "counter", "Finished requests.");
    for (int route = 0; route <= NO_ROUTE; route++)
        for (int i = 0; i < STATUSES; i++)
            if (counts.requests[route][i])
                fprintf(stream, "blendd_requests_total{%s,status=\"%d\"} %lu\n",
                        labels_of(routes, route).text, FIRST_STATUS + i, counts.requests[route][i]);

    print_heading(stream, "request_duration_seconds", "histogram",
                  "From a request's first line to its reply's last byte.");
    for (int route = 0; routes[route].path; route++)
        print_histogram(stream, "request_duration_seconds", labels_of(routes, route).text,
                        &counts.by_route[route]);
    print_histogram(stream, "request_duration_seconds", labels_of(routes, NO_ROUTE).text,
                    &counts.by_route[NO_ROUTE]);

    print_heading(
        stream, "stage_duration_seconds", "histogram",
        "A request's time in each stage. Decode, filter, blend and encode are thread time within render.");
    for (int i = 0; i < COUNT_OF(stage_names); i++) {
        struct labels labels;
        snprintf(labels.text, sizeof labels.text, "stage=\"%s\"", stage_names[i]);
        print_histogram(stream, "stage_duration_seconds", labels.text, &counts.by_stage[i]);
    }
}

static void print_totals(FILE *stream, struct service *service)
{
    struct budget_usage budget = budget_usage(service->budget);
    struct cache_usage cache = cache_usage(service->renderer.cache);
    struct buffer_usage buffers = buffers_usage();
    int running = service->running, waiting = service->admitted - running;
    const struct {
        const char *name, *type, *help;
        uint64_t value;
    } rows[] = {
        {"received_bytes_total", "counter", "Request bodies.", counts.received_nbytes},
        {"sent_bytes_total", "counter", "Reply bodies.", counts.sent_nbytes},
        {"log_dropped_lines_total", "counter", "Log lines that standard error had no room for.",
         log_dropped_lines()},
        {"preemptions_total", "counter", "Requests that outran their estimate and were queued again.",
         service->preemptions},
        {"connections", "gauge", "Open connections.", service->connections},
        {"threads", "gauge", "Workers.", service->settings->threads},
        {"requests_running", "gauge", "Requests that have a worker.", running},
        {"queue_length", "gauge", "Requests that wait for a worker, memory, a URL or a large upload.",
         MAX(waiting, 0)},
        {"queue_limit", "gauge", "The max-queue setting.", service->settings->max_queue},
        {"memory_waiting", "gauge", "Requests that wait for memory.", budget.waiting},
        {"memory_limit_bytes", "gauge", "The memory setting.", service->settings->memory},
        {"memory_body_bytes", "gauge", "Held by bodies, their scenes and fetched files.", budget.body_nbytes},
        {"memory_reserved_bytes", "gauge", "Reserved for pixels and replies.", budget.reserved_nbytes},
        {"memory_granted_bytes_total", "counter", "All reservations, added up.", budget.granted_nbytes},
        {"memory_idle_bytes", "gauge", "Buffers kept for the next request.", buffers.idle_nbytes},
        {"memory_font_bytes", "gauge", "Held by the fonts that are loaded.", fonts_loaded_nbytes()},
        {"cache_bytes", "gauge", "Held by the cache.", cache.nbytes},
        {"cache_entries", "gauge", "Values in the cache.", cache.entries},
        {"cache_hits_total", "counter", "Look-ups that found their value.", cache.hits},
        {"cache_misses_total", "counter", "Look-ups that did not.", cache.misses},
        {"cache_evictions_total", "counter", "Values dropped to make room.", cache.evictions},
        {"result_hits_total", "counter", "GETs answered by a kept result or a 304.", service->result_hits},
        {"shared_renders_total", "counter", "GETs answered by an equal request's render.",
         service->shared_renders},
        {"fallbacks_total", "counter", "Requests in which a fallback or an old copy covered a failure.",
         service->fallbacks},
    };
    for (int i = 0; i < COUNT_OF(rows); i++) {
        print_heading(stream, rows[i].name, rows[i].type, rows[i].help);
        fprintf(stream, "blendd_%s %llu\n", rows[i].name, (unsigned long long)rows[i].value);
    }
    print_heading(stream, "build_info", "gauge", "The version and the instruction set in use.");
    fprintf(stream, "blendd_build_info{version=\"%s\",isa=\"%s\"} 1\n", BLENDD_VERSION,
            isa_names[isa_chosen()]);
}

void metrics_print(FILE *stream, struct service *service)
{
    print_totals(stream, service);
    print_requests(stream, service->routes);
}
