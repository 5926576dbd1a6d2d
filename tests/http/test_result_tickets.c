/* How equal requests wait for one render, step by step and without threads. */
#include <string.h>

#include "server/http/results.h"
#include "tests/support/suite.h"

static struct cache *cache;
static struct results *results;
static struct result_ticket tickets[3];
static int wakes;

static void wake(void *context)
{
    (void)context;
    wakes++;
}

static enum result_answer ask(int index)
{
    struct cache_entry *entry;
    tickets[index].wake = wake;
    enum result_answer answer = results_ask(results, &tickets[index], &entry);
    cache_let_go(entry, false);
    return answer;
}

static void set_up(void)
{
    results = results_create(cache = cache_create(1 << 20));
    ck_assert_int_eq(ask(0), RESULT_TO_RENDER);
    ck_assert_int_eq(ask(1), RESULT_AWAITED);
    ck_assert_int_eq(ask(2), RESULT_AWAITED);
}

static void tear_down(void)
{
    for (int i = 0; i < COUNT_OF(tickets); i++) {
        results_withdraw(results, &tickets[i]);
        results_close(results, &tickets[i], &(struct error){0});
    }
    results_free(results);
    cache_free(cache);
}

START_TEST(those_who_wait_get_the_file_whether_or_not_it_is_kept)
{
    struct iovec pieces[] = {{(char *)"ab", 2}, {(char *)"c", 1}};
    struct shared_file shared = {.file = {.pieces = pieces, .piece_count = 2, .nbytes = 3}, .holders = 1};
    ck_assert(results_withdraw(results, &tickets[2]));
    ck_assert(!_i || results_keep(results, tickets[0].key, &shared.file));
    ck_assert(results_are_awaited(results, &tickets[0]));
    results_share(results, &tickets[0], &shared);
    ck_assert_int_eq(wakes, 1);
    ck_assert_ptr_eq(tickets[1].shared, &shared);
    results_close(results, &tickets[1], &(struct error){0});
    ck_assert_int_eq(shared.holders, 1);
    ck_assert_int_eq(ask(2), _i ? RESULT_KEPT : RESULT_TO_RENDER);
}
END_TEST

START_TEST(another_takes_over_from_a_client_that_has_left)
{
    results_close(results, &tickets[0], &(struct error){.status = STATUS_CANCELLED});
    ck_assert_int_eq(wakes, 2);
    ck_assert_int_eq(tickets[1].failure.status, STATUS_OK);
    ck_assert_int_eq(ask(2), RESULT_TO_RENDER);
    ck_assert_int_eq(ask(1), RESULT_AWAITED);
}
END_TEST

START_TEST(a_failure_that_would_recur_is_shared)
{
    results_close(results, &tickets[0], &(struct error){.status = STATUS_BAD_IMAGE});
    ck_assert_int_eq(tickets[1].failure.status, STATUS_BAD_IMAGE);
    ck_assert_int_eq(tickets[2].failure.status, STATUS_BAD_IMAGE);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, those_who_wait_get_the_file_whether_or_not_it_is_kept, 0, 2);
    tcase_add_test(tests, another_takes_over_from_a_client_that_has_left);
    tcase_add_test(tests, a_failure_that_would_recur_is_shared);
}
