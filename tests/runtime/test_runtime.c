#include <semaphore.h>
#include <string.h>
#include <unistd.h>

#include "core/runtime/buffer.h"
#include "core/runtime/cache.h"
#include "core/runtime/pool.h"
#include "tests/support/suite.h"

START_TEST(a_released_buffer_is_used_again_until_it_is_trimmed)
{
    void *first = buffer_acquire(1 << 20);
    buffer_release(first);
    void *second = buffer_acquire((1 << 20) - 100);
    ck_assert_ptr_eq(second, first);
    buffer_release(second);
    ck_assert_uint_eq(buffers_usage().idle_nbytes, buffer_footprint(1 << 20));
    buffers_trim(0);
    ck_assert_uint_eq(buffers_usage().idle_nbytes + buffers_usage().in_use_nbytes, 0);
}
END_TEST

START_TEST(idle_buffers_make_way_under_the_limit)
{
    buffers_set_limit(5 << 20);
    buffer_release(buffer_acquire(4 << 20));
    void *other = buffer_acquire(2 << 20);
    ck_assert_uint_eq(buffers_usage().idle_nbytes, 0);
    buffer_release(other);
}
END_TEST

static struct cache_key key_of(const char *label, const void *content, size_t nbytes)
{
    return (struct cache_key){label, content, strlen(label), nbytes, cache_hash_content(content, nbytes)};
}

static void put(struct cache *cache, struct cache_key key, size_t nbytes)
{
    struct cache_entry *entry;
    ck_assert_int_eq(cache_look_up(cache, &key, &entry), CACHE_CLAIMED);
    cache_fill(entry, buffer_acquire(nbytes), nbytes);
    cache_let_go(entry, true);
}

static bool has(struct cache *cache, struct cache_key key)
{
    struct cache_entry *entry = cache_find(cache, &key);
    cache_let_go(entry, false);
    return entry != NULL;
}

START_TEST(equal_hashes_do_not_make_a_hit)
{
    static uint8_t first[50000], second[50000];
    second[25000] = 1;
    struct cache_key a = key_of("x", first, sizeof first), b = key_of("x", second, sizeof second);
    b.content_hash = a.content_hash;
    struct cache *cache = cache_create(1 << 20);
    put(cache, a, 100);
    ck_assert(has(cache, a));
    ck_assert(!has(cache, b));
    cache_free(cache);
}
END_TEST

START_TEST(the_least_recently_used_entry_goes_first)
{
    static const char *const labels[] = {"0", "1", "2", "3", "4", "5", "6", "7"};
    struct cache *cache = cache_create(1 << 20);
    for (int i = 0; i < COUNT_OF(labels); i++) {
        put(cache, key_of(labels[i], NULL, 0), 200 << 10);
        ck_assert(has(cache, key_of("0", NULL, 0)));
        ck_assert_uint_le(cache_usage(cache).nbytes, 1 << 20);
    }
    ck_assert(!has(cache, key_of("1", NULL, 0)));
    ck_assert(has(cache, key_of("7", NULL, 0)));
    cache_free(cache);
}
END_TEST

START_TEST(contents_that_differ_only_in_the_middle_are_kept_side_by_side)
{
    static uint8_t first[50000], second[50000];
    second[25000] = 1;
    struct cache_key a = key_of("x", first, sizeof first), b = key_of("x", second, sizeof second);
    struct cache *cache = cache_create(1 << 20);
    ck_assert(!cache_seen_before(cache, &a) && !cache_seen_before(cache, &b));
    put(cache, a, 100);
    put(cache, b, 100);
    ck_assert(has(cache, a) && has(cache, b));
    cache_free(cache);
}
END_TEST

/* Asks for each of `count` values of 20 KB, makes those that are missing, and returns the hits. */
static int ask_for(struct cache *cache, const char *label, int count)
{
    int hits = 0;
    for (int i = 0; i < count; i++) {
        if (has(cache, key_of(label, &i, sizeof i)))
            hits++;
        else
            put(cache, key_of(label, &i, sizeof i), 20 << 10);
    }
    return hits;
}

START_TEST(one_off_values_spare_the_popular_ones_which_yield_to_newly_popular_ones)
{
    struct cache *cache = cache_create(1 << 20);
    ask_for(cache, "popular", 30);
    ask_for(cache, "popular", 30);
    ask_for(cache, "one-off", 500);
    ck_assert_int_eq(ask_for(cache, "popular", 30), 30);
    for (int round = 0; round < 3; round++)
        ask_for(cache, "newly popular", 30);
    ck_assert_int_eq(ask_for(cache, "newly popular", 30), 30);
    cache_free(cache);
}
END_TEST

START_TEST(a_value_that_is_put_replaces_the_old_one_for_all_but_its_holders)
{
    struct cache *cache = cache_create(1 << 20);
    struct cache_key key = key_of("x", NULL, 0);
    struct cache_entry *old = cache_put(cache, &key, memcpy(buffer_acquire(4), "old", 4), 4);
    cache_let_go(cache_put(cache, &key, memcpy(buffer_acquire(4), "new", 4), 4), false);
    struct cache_entry *found = cache_find(cache, &key);
    ck_assert_str_eq(cache_value(old), "old");
    ck_assert_str_eq(cache_value(found), "new");
    ck_assert_uint_eq(cache_usage(cache).entries, 1);
    cache_let_go(old, false);
    cache_let_go(found, false);
    cache_free(cache);
}
END_TEST

START_TEST(a_second_miss_waits_for_the_first)
{
    struct cache *cache = cache_create(1 << 20);
    struct cache_key key = key_of("x", NULL, 0);
    struct cache_entry *maker, *waiter;
    struct error error;
    ck_assert_int_eq(cache_look_up(cache, &key, &maker), CACHE_CLAIMED);
    ck_assert_int_eq(cache_look_up(cache, &key, &waiter), CACHE_BUSY);
    ck_assert(!cache_wait(waiter, &(struct deadline){.cancelled = true}, &error));
    cache_let_go(maker, true);
    ck_assert(cache_wait(waiter, &(struct deadline){0}, &error));
    cache_let_go(waiter, false);
    ck_assert(!has(cache, key));
    cache_free(cache);
}
END_TEST

struct gated_job {
    struct job job;
    sem_t started, gate;
};

static void run_gated(struct job *job)
{
    sem_post(&((struct gated_job *)job)->started);
    sem_wait(&((struct gated_job *)job)->gate);
}

START_TEST(a_brief_job_runs_while_long_ones_hold_every_worker)
{
    struct pool *pool = pool_create(1);
    struct gated_job jobs[3];
    for (int i = 0; i < 3; i++) {
        jobs[i] = (struct gated_job){.job.run = run_gated};
        sem_init(&jobs[i].started, 0, 0);
        sem_init(&jobs[i].gate, 0, i == 2);
        pool_submit(pool, &jobs[i].job, i < 2 ? JOB_LONG : JOB_BRIEF);
    }
    sem_wait(&jobs[0].started);
    sem_wait(&jobs[2].started);
    ck_assert(!pool_withdraw(pool, &jobs[0].job));
    ck_assert(pool_withdraw(pool, &jobs[1].job));
    sem_post(&jobs[0].gate);
    pool_free(pool);
    ck_assert_int_ne(sem_trywait(&jobs[1].started), 0);
}
END_TEST

static sem_t overrunners_left;
static atomic_bool overrunners_released;

/* Claims to be brief, and runs until it is preempted. */
static void run_overrunning(struct job *job)
{
    (void)job;
    while (!*pool_preemption_flag() && !overrunners_released)
        usleep(1000);
    sem_post(&overrunners_left);
}

START_TEST(a_brief_job_runs_however_many_before_it_overrun)
{
    struct pool *pool = pool_create(2);
    struct job overrunners[12];
    struct gated_job small = {.job.run = run_gated};
    sem_init(&overrunners_left, 0, 0);
    sem_init(&small.started, 0, 0);
    sem_init(&small.gate, 0, 1);
    for (int i = 0; i < COUNT_OF(overrunners); i++) {
        overrunners[i] = (struct job){.run = run_overrunning};
        pool_submit(pool, &overrunners[i], JOB_BRIEF);
        if (i == COUNT_OF(overrunners) - 3)
            pool_submit(pool, &small.job, JOB_BRIEF);
    }
    sem_wait(&small.started);
    sem_wait(&overrunners_left);
    overrunners_released = true;
    pool_free(pool);
}
END_TEST

START_TEST(a_brief_job_passes_ones_that_overrun_and_cannot_be_interrupted)
{
    struct pool *pool = pool_create(1);
    struct gated_job jobs[4];
    for (int i = 0; i < COUNT_OF(jobs); i++) {
        jobs[i] = (struct gated_job){.job.run = run_gated};
        sem_init(&jobs[i].started, 0, 0);
        sem_init(&jobs[i].gate, 0, 0);
        pool_submit(pool, &jobs[i].job, JOB_BRIEF);
        sem_wait(&jobs[i].started);
    }
    for (int i = 0; i < COUNT_OF(jobs); i++)
        sem_post(&jobs[i].gate);
    pool_free(pool);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_released_buffer_is_used_again_until_it_is_trimmed);
    tcase_add_test(tests, idle_buffers_make_way_under_the_limit);
    tcase_add_test(tests, equal_hashes_do_not_make_a_hit);
    tcase_add_test(tests, the_least_recently_used_entry_goes_first);
    tcase_add_test(tests, contents_that_differ_only_in_the_middle_are_kept_side_by_side);
    tcase_add_test(tests, one_off_values_spare_the_popular_ones_which_yield_to_newly_popular_ones);
    tcase_add_test(tests, a_value_that_is_put_replaces_the_old_one_for_all_but_its_holders);
    tcase_add_test(tests, a_second_miss_waits_for_the_first);
    tcase_add_test(tests, a_brief_job_runs_while_long_ones_hold_every_worker);
    tcase_add_test(tests, a_brief_job_runs_however_many_before_it_overrun);
    tcase_add_test(tests, a_brief_job_passes_ones_that_overrun_and_cannot_be_interrupted);
}
