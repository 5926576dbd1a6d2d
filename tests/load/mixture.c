#include "tests/load/mixture.h"

#include <stdatomic.h>
#include <unistd.h>
#include <xxhash.h>

#include "core/runtime/deadline.h"
#include "tests/load/features.h"
#include "tests/load/origin.h"
#include "tests/load/traffic.h"
#include "tests/support/scratch.h"
#include "tests/support/suite.h"

enum { VERSIONS = 2, REPLACEMENT_MICROSECONDS = 300000, SETTLING_SECONDS = 30 };

struct variant {
    struct question question;
    uint64_t reply_hashes[VERSIONS];
};

/* What is kept for each feature. */
struct stock {
    struct variant *variants;
    GString *contents[VERSIONS];
};

static struct {
    struct origin origin;
    struct stock *stocks;
    int total_weight, version, replacements;
    GThread *replacer;
    atomic_bool replacing;
} mixture;

struct daemon mixture_start_daemon(const char *const *flags)
{
    g_autofree char *mount = g_strconcat("origin=", mixture.origin.url, NULL);
    const char *all[32] = {"--assets",        scratch_path("assets"),
                           "--templates",     scratch_path("templates"),
                           "--fonts",         scratch_path("fonts"),
                           "--allow-origins", mixture.origin.url,
                           "--mounts",        mount,
                           "--timeout",       "60s",
                           "--fetch-timeout", "60s",
                           "--log-level",     "error"};
    for (int count = (int)g_strv_length((char **)all); *flags && count < COUNT_OF(all) - 1;)
        all[count++] = *flags++;
    return daemon_start(all);
}

static void write_files(int version, bool first)
{
    mixture.version = version;
    for (int i = 0; i < feature_count; i++) {
        const struct feature *feature = &features[i];
        if (!feature->file || (feature->replacement == NEVER_REPLACED && !first))
            continue;
        const GString *content = mixture.stocks[i].contents[version];
        bool renames = feature->replacement == RENAMED_OVER && !first;
        scratch_write(renames ? "draft" : feature->file, content->str, content->len);
        ck_assert(!renames || rename(scratch_path("draft"), scratch_path(feature->file)) == 0);
        mixture.replacements++;
    }
}

static struct response put_question(int *socket, const struct question *question)
{
    bool posts = question->body->len > 0;
    send_request(*socket, posts ? "POST" : "GET", question->target->str, NULL,
                 posts ? question->body->str : NULL, question->body->len);
    return take_response(socket);
}

static uint64_t hash_of(const struct response *response)
{
    return response->status == 200 ? XXH3_64bits(response->body, response->nbytes) : 0;
}

static void expect(bool right, int feature, const struct variant *variant, const struct response *response)
{
    if (!right)
        ck_abort_msg("%s: %s %.700s got %d %.500s", features[feature].name, variant->question.target->str,
                     variant->question.body->str, response->status,
                     response->json ? response->body : "and the wrong bytes");
}

static GPtrArray *system_families(void)
{
    struct daemon daemon = DAEMON_START(NULL);
    struct response response = daemon_get(&daemon, "/v1/capabilities", NULL);
    json_t *names = json_object_get(response.json, "fonts");
    GPtrArray *families = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < json_array_size(names); i++)
        g_ptr_array_add(families, g_strdup(json_string_value(json_array_get(names, i))));
    response_free(&response);
    daemon_stop(&daemon);
    ck_assert_uint_gt(families->len, 0);
    return families;
}

static struct stock make_stock(const struct feature *feature, const struct surroundings *surroundings)
{
    struct stock stock = {.variants = g_new0(struct variant, feature->variants)};
    for (int version = 0; feature->file && version < VERSIONS; version++)
        stock.contents[version] = feature->content(version);
    uint64_t seed = 1;
    for (int i = 0; i < feature->variants; i++) {
        struct question *question = &stock.variants[i].question;
        *question = (struct question){g_string_new("/v1/composite"), g_string_new("")};
        feature->ask(question, &seed, surroundings);
        g_strdelimit(question->body->str, "'", '"');
    }
    return stock;
}

/* From a daemon of its own, so that the soaked one meets every font and profile first on many threads. */
static void learn_answers(int version)
{
    struct daemon daemon = mixture_start_daemon((const char *const[]){"--threads", "1", NULL});
    int socket = daemon_connect(&daemon);
    for (int i = 0; i < feature_count; i++) {
        for (struct variant *each = mixture.stocks[i].variants;
             each < mixture.stocks[i].variants + features[i].variants; each++) {
            struct response response = put_question(&socket, &each->question);
            expect(response.status == 200, i, each, &response);
            each->reply_hashes[version] = hash_of(&response);
            response_free(&response);
        }
        const uint64_t *hashes = mixture.stocks[i].variants->reply_hashes;
        ck_assert_msg(features[i].replacement == NEVER_REPLACED || hashes[0] != hashes[1],
                      "%s: both versions look alike", features[i].name);
    }
    close(socket);
    daemon_stop(&daemon);
}

void mixture_prepare(void)
{
    mixture.origin = origin_start();
    mixture.stocks = g_new(struct stock, feature_count);
    g_autoptr(GPtrArray) families = system_families();
    for (int i = 0; i < feature_count; i++) {
        mixture.stocks[i] = make_stock(&features[i], &(struct surroundings){mixture.origin.url, families});
        mixture.total_weight += features[i].weight;
    }
    for (int version = 0; version < VERSIONS; version++) {
        write_files(version, version == 0);
        learn_answers(version);
    }
}

void mixture_free(void)
{
    for (int i = 0; i < feature_count; i++) {
        struct stock *stock = &mixture.stocks[i];
        for (int j = 0; j < features[i].variants; j++) {
            g_string_free(stock->variants[j].question.target, true);
            g_string_free(stock->variants[j].question.body, true);
        }
        for (int version = 0; features[i].file && version < VERSIONS; version++)
            g_string_free(stock->contents[version], true);
        g_free(stock->variants);
    }
    g_free(mixture.stocks);
    origin_stop(&mixture.origin);
}

bool mixture_request(int *socket, uint64_t *seed)
{
    int i = 0;
    for (int left = random_between(seed, 0, mixture.total_weight - 1); (left -= features[i].weight) >= 0;)
        i++;
    const struct variant *variant =
        &mixture.stocks[i].variants[random_between(seed, 0, features[i].variants - 1)];
    struct response response = put_question(socket, &variant->question);
    uint64_t hash = hash_of(&response);
    bool shed = response.status == 503 && response_header(&response, "Retry-After");
    bool torn = features[i].replacement == OVERWRITTEN && (response.status == 200 || response.status == 422);
    bool killed = features[i].confined && response.status == 422 &&
                  (strstr(response.body, "decoder crashed") || strstr(response.body, "encoder failed"));
    expect(shed || torn || killed || hash == variant->reply_hashes[0] || hash == variant->reply_hashes[1], i,
           variant, &response);
    response_free(&response);
    return !shed;
}

static void *keep_replacing(void *unused)
{
    for (; mixture.replacing; usleep(REPLACEMENT_MICROSECONDS))
        write_files(!mixture.version, false);
    return unused;
}

void mixture_begin_replacing(void)
{
    mixture.replacements = 0;
    mixture.replacing = true;
    mixture.replacer = g_thread_new("replacer", keep_replacing, NULL);
}

static void await_present_version(int *socket, int feature, const struct variant *variant)
{
    for (double end = seconds_now() + SETTLING_SECONDS;; usleep(100000)) {
        struct response response = put_question(socket, &variant->question);
        bool present = hash_of(&response) == variant->reply_hashes[mixture.version];
        expect(present || seconds_now() < end, feature, variant, &response);
        response_free(&response);
        if (present)
            return;
    }
}

int mixture_end_replacing(const struct daemon *daemon)
{
    mixture.replacing = false;
    g_thread_join(mixture.replacer);
    int socket = daemon_connect(daemon);
    for (int i = 0; i < feature_count; i++)
        for (int j = 0; j < features[i].variants && features[i].replacement != NEVER_REPLACED; j++)
            await_present_version(&socket, i, &mixture.stocks[i].variants[j]);
    close(socket);
    return mixture.replacements;
}
