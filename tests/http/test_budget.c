#include "server/http/budget.h"

#include "core/runtime/buffer.h"
#include "tests/support/suite.h"

enum { MEMORY = 64 << 20 };

static struct cache *cache;
static struct budget *budget;
static size_t share;

static void start(void)
{
    cache = cache_create(MEMORY / 4);
    budget = budget_create(MEMORY, 1 << 20, cache);
    share = budget_usage(budget).work_share;
}

static void stop(void)
{
    budget_free(budget);
    cache_free(cache);
}

static void note_nothing(struct reservation *reservation)
{
    (void)reservation;
}

static enum grant ask(struct reservation *reservation, size_t nbytes)
{
    *reservation = (struct reservation){.granted = note_nothing};
    return budget_reserve(budget, reservation, nbytes);
}

START_TEST(a_stream_of_small_requests_cannot_starve_a_large_one)
{
    struct reservation early, large, small[3];
    ck_assert_int_eq(ask(&early, share / 2), GRANT_NOW);
    ck_assert_int_eq(ask(&large, share / 4 * 3), GRANT_LATER);
    ck_assert_int_eq(ask(&small[0], share / 8), GRANT_NOW);
    ck_assert_int_eq(ask(&small[1], share / 8), GRANT_NOW);
    ck_assert_int_eq(ask(&small[2], share / 8), GRANT_LATER);
    budget_keep(budget, &early, 0);
    ck_assert(large.held_nbytes && !small[2].held_nbytes);
    budget_keep(budget, &small[0], 0);
    ck_assert(small[2].held_nbytes && !budget_withdraw(budget, &small[2]));
}
END_TEST

START_TEST(the_largest_request_leaves_room_for_small_ones)
{
    struct reservation largest, next, small;
    ck_assert_int_eq(ask(&largest, budget_largest_reservation(budget) + 1), GRANT_NEVER);
    ck_assert_int_eq(ask(&largest, budget_largest_reservation(budget)), GRANT_NOW);
    ck_assert_int_eq(ask(&next, budget_largest_reservation(budget)), GRANT_LATER);
    ck_assert_int_eq(ask(&small, 1 << 20), GRANT_NOW);
}
END_TEST

START_TEST(the_cache_is_evicted_before_anyone_waits)
{
    struct cache_entry *entry;
    ck_assert_int_eq(cache_look_up(cache, &(struct cache_key){.label = "a", .label_nbytes = 1}, &entry),
                     CACHE_CLAIMED);
    cache_fill(entry, buffer_acquire(3 << 20), 3 << 20);
    cache_let_go(entry, true);
    struct reservation first, second;
    ck_assert_int_eq(ask(&first, share / 2), GRANT_NOW);
    ck_assert_int_eq(cache_usage(cache).entries, 1);
    ck_assert_int_eq(ask(&second, share / 2), GRANT_NOW);
    ck_assert_int_eq(cache_usage(cache).entries, 0);
}
END_TEST

START_TEST(a_held_cache_entry_makes_all_but_a_lone_request_wait)
{
    struct cache_key key = {.label = "a", .label_nbytes = 1};
    struct cache_entry *entry = cache_put(cache, &key, buffer_acquire(3 << 20), 3 << 20);
    struct reservation first, second;
    ck_assert_int_eq(ask(&first, share / 2), GRANT_NOW);
    ck_assert_int_eq(ask(&second, share / 2), GRANT_LATER);
    budget_keep(budget, &first, 0);
    ck_assert(second.held_nbytes);
    cache_let_go(entry, false);
    ck_assert_int_eq(ask(&first, share / 2), GRANT_NOW);
}
END_TEST

START_TEST(any_order_of_events_keeps_the_bound_and_ends_with_all_served)
{
    struct reservation all[24] = {0};
    uint64_t seed = (uint64_t)_i;
    for (int step = 0; step < 5000; step++) {
        struct reservation *one = &all[random_between(&seed, 0, COUNT_OF(all) - 1)];
        if (one->held_nbytes)
            budget_keep(budget, one, random_between(&seed, 0, 1) ? 0 : one->held_nbytes / 2);
        else if (!one->waiting)
            ask(one, 1 + (budget_largest_reservation(budget) >> random_between(&seed, 0, 8)) / 8 * 7);
        else if (random_between(&seed, 0, 9) == 0)
            budget_withdraw(budget, one);
        struct budget_usage usage = budget_usage(budget);
        if (usage.reserved_nbytes > share || (usage.waiting && !usage.reserved_nbytes))
            ck_abort_msg("step %d: %zu reserved, %d waiting", step, usage.reserved_nbytes, usage.waiting);
    }
    for (int round = 0; round < COUNT_OF(all) * COUNT_OF(all); round++)
        budget_keep(budget, &all[round % COUNT_OF(all)], 0);
    ck_assert(budget_usage(budget).waiting == 0 && budget_usage(budget).reserved_nbytes == 0);
}
END_TEST

START_TEST(promised_bytes_get_half_of_the_bodies_share_and_small_bodies_the_last_of_it)
{
    size_t body_share = budget_usage(budget).body_share, first = 0, second = 0, third = 0;
    ck_assert_int_eq(budget_hold_body(budget, &first, body_share, false), GRANT_NEVER);
    ck_assert_int_eq(budget_hold_body(budget, &first, body_share / 2, true), GRANT_NOW);
    ck_assert_int_eq(budget_hold_body(budget, &second, 1000, true), GRANT_LATER);
    ck_assert_int_eq(budget_hold_body(budget, &second, body_share / 2, false), GRANT_LATER);
    ck_assert_int_eq(budget_hold_body(budget, &second, budget_largest_body(budget) - first, false),
                     GRANT_NOW);
    ck_assert_int_eq(budget_hold_body(budget, &third, 64 << 10, false), GRANT_NOW);
    ck_assert_int_eq(budget_hold_body(budget, &first, 0, false), GRANT_NOW);
    ck_assert_uint_eq(budget_usage(budget).body_nbytes, second + third);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, start, stop);
    tcase_add_test(tests, a_stream_of_small_requests_cannot_starve_a_large_one);
    tcase_add_test(tests, the_largest_request_leaves_room_for_small_ones);
    tcase_add_test(tests, the_cache_is_evicted_before_anyone_waits);
    tcase_add_test(tests, a_held_cache_entry_makes_all_but_a_lone_request_wait);
    tcase_add_loop_test(tests, any_order_of_events_keeps_the_bound_and_ends_with_all_served, 1, 5);
    tcase_add_test(tests, promised_bytes_get_half_of_the_bodies_share_and_small_bodies_the_last_of_it);
}
