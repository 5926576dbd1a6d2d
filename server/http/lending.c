#include "server/http/lending.h"

#include <stdlib.h>
#include <unistd.h>

#include "server/http/reply.h"

/*
 * A worker must not join the budget's queue, since those ahead of it may be waiting for a worker. So it takes
 * room in either share, and waits for some only briefly, or for as long as other loans are being repaid.
 */
static const double PATIENCE_SECONDS = 2;
enum { RETRY_MICROSECONDS = 2000 };

static atomic_uint repaid_count;

struct loan {
    struct reservation reservation;
    size_t body_nbytes;
};

static bool await_room(struct budget *budget, struct loan *loan, size_t nbytes,
                       const struct deadline *deadline, struct error *error)
{
    unsigned repaid = repaid_count;
    double since = seconds_now();
    while (budget_reserve(budget, &loan->reservation, nbytes) != GRANT_NOW &&
           budget_hold_body(budget, &loan->body_nbytes, nbytes, false) != GRANT_NOW) {
        if (!deadline_check(deadline, error))
            return false;
        if (repaid != repaid_count) {
            repaid = repaid_count;
            since = seconds_now();
        }
        if (seconds_now() - since > PATIENCE_SECONDS)
            return fail_overloaded(error, "memory", "There is no memory free to read the image's header");
        usleep(RETRY_MICROSECONDS);
    }
    return true;
}

static void *lend(void *budget, size_t nbytes, const struct deadline *deadline, struct error *error)
{
    size_t most = budget_largest_reservation(budget);
    if (nbytes > most) {
        fail_limit(
            error, "memory",
            "Reading the image needs %zu MiB, and memory allows a request %zu MiB; use a smaller file.",
            DIVIDE_UP(nbytes, 1 << 20), most >> 20);
        return NULL;
    }
    struct loan *loan = calloc(1, sizeof *loan);
    if (loan ? await_room(budget, loan, nbytes, deadline, error) : fail_memory(error))
        return loan;
    free(loan);
    return NULL;
}

static void repay(void *budget, void *lent)
{
    struct loan *loan = lent;
    budget_keep(budget, &loan->reservation, 0);
    budget_hold_body(budget, &loan->body_nbytes, 0, false);
    free(loan);
    repaid_count++;
}

struct lender lender_from(struct budget *budget)
{
    return (struct lender){lend, repay, budget, budget_largest_reservation(budget)};
}
