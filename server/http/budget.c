#include "server/http/budget.h"

#include <stdlib.h>

#include "core/paint/fonts.h"
#include "core/runtime/buffer.h"
#include "core/runtime/numbers.h"

/* One request may take all but a 32nd of a share, so that small ones find room beside the largest. */
enum { HEADROOM_DIVISOR = 32 };

struct budget {
    pthread_mutex_t lock;
    struct cache *cache;
    struct budget_usage usage;
    size_t overtaken_nbytes; /* Held by those who overtook. */
    TAILQ_HEAD(, reservation) queue;
};

static size_t without_headroom(size_t share)
{
    return share - share / HEADROOM_DIVISOR;
}

struct budget *budget_create(size_t nbytes, size_t max_body, struct cache *cache)
{
    struct budget *budget = calloc(1, sizeof *budget);
    if (!budget)
        return NULL;
    pthread_mutex_init(&budget->lock, NULL);
    TAILQ_INIT(&budget->queue);
    budget->cache = cache;
    size_t for_largest_body = buffer_footprint(max_body) / 8 * 9;
    budget->usage.body_share = CLAMP(for_largest_body, nbytes / 4, nbytes / 3);
    budget->usage.work_share = nbytes - budget->usage.body_share;
    return budget;
}

void budget_free(struct budget *budget)
{
    free(budget);
}

struct budget_usage budget_usage(struct budget *budget)
{
    pthread_mutex_lock(&budget->lock);
    struct budget_usage usage = budget->usage;
    pthread_mutex_unlock(&budget->lock);
    return usage;
}

size_t budget_largest_body(const struct budget *budget)
{
    return without_headroom(budget->usage.body_share);
}

size_t budget_largest_reservation(const struct budget *budget)
{
    return without_headroom(budget->usage.work_share);
}

enum grant budget_hold_body(struct budget *budget, size_t *held, size_t nbytes, bool promised)
{
    size_t share = budget->usage.body_share;
    if (nbytes == *held)
        return GRANT_NOW;
    if (nbytes > without_headroom(share))
        return GRANT_NEVER;
    /* Only small bodies may use the headroom. */
    size_t most = promised                                ? share / 2
                  : nbytes > share / HEADROOM_DIVISOR / 4 ? without_headroom(share)
                                                          : share;

    pthread_mutex_lock(&budget->lock);
    size_t total = budget->usage.body_nbytes - *held + nbytes;
    bool granted = nbytes < *held || total <= most;
    if (granted) {
        budget->usage.body_nbytes = total;
        *held = nbytes;
    }
    pthread_mutex_unlock(&budget->lock);
    return granted ? GRANT_NOW : GRANT_LATER;
}

/* The next three are called with the lock. */

/*
 * Requests that overtake the head of the queue may together hold only what it leaves of the share. So the
 * head always fits once those that came before it are done, and cannot starve. Fonts take from the share too,
 * and so do cache entries that are held, such as results on their way to slow clients. Neither keeps out a
 * request that would run alone, since nothing would wake it when they are freed.
 */
static bool try_to_grant(struct budget *budget, struct reservation *reservation)
{
    struct budget_usage *usage = &budget->usage;
    const struct reservation *first = TAILQ_FIRST(&budget->queue);
    size_t nbytes = reservation->wanted_nbytes;
    bool overtakes = first && first != reservation;
    size_t share = usage->work_share - MIN(fonts_loaded_nbytes(), usage->work_share / 2);
    size_t room = share - MIN(cache_usage(budget->cache).held_nbytes, share);
    if (usage->reserved_nbytes + nbytes > (usage->reserved_nbytes > 0 ? room : usage->work_share) ||
        (overtakes && budget->overtaken_nbytes + nbytes + first->wanted_nbytes > room))
        return false;

    reservation->held_nbytes = nbytes;
    reservation->overtook = overtakes;
    usage->reserved_nbytes += nbytes;
    usage->granted_nbytes += nbytes;
    budget->overtaken_nbytes += overtakes ? nbytes : 0;
    cache_shrink(budget->cache, share - MIN(usage->reserved_nbytes, share));
    return true;
}

static void leave_queue(struct budget *budget, struct reservation *reservation)
{
    TAILQ_REMOVE(&budget->queue, reservation, link);
    reservation->waiting = false;
    budget->usage.waiting--;
}

static void serve_queue(struct budget *budget)
{
    for (struct reservation *next = TAILQ_FIRST(&budget->queue), *reservation; (reservation = next);) {
        next = TAILQ_NEXT(reservation, link);
        if (try_to_grant(budget, reservation)) {
            leave_queue(budget, reservation);
            reservation->granted(reservation);
        }
    }
}

enum grant budget_reserve(struct budget *budget, struct reservation *reservation, size_t nbytes)
{
    if (nbytes > budget_largest_reservation(budget))
        return GRANT_NEVER;
    pthread_mutex_lock(&budget->lock);
    reservation->wanted_nbytes = nbytes;
    bool granted = try_to_grant(budget, reservation);
    if (!granted && reservation->granted) {
        TAILQ_INSERT_TAIL(&budget->queue, reservation, link);
        reservation->waiting = true;
        budget->usage.waiting++;
    }
    pthread_mutex_unlock(&budget->lock);
    return granted ? GRANT_NOW : GRANT_LATER;
}

bool budget_withdraw(struct budget *budget, struct reservation *reservation)
{
    pthread_mutex_lock(&budget->lock);
    bool waiting = reservation->waiting;
    if (waiting) {
        leave_queue(budget, reservation);
        serve_queue(budget);
    }
    pthread_mutex_unlock(&budget->lock);
    return waiting;
}

struct reservation reservation_split(struct reservation *reservation, size_t nbytes)
{
    struct reservation part = {.held_nbytes = MIN(nbytes, reservation->held_nbytes),
                               .overtook = reservation->overtook};
    reservation->held_nbytes -= part.held_nbytes;
    return part;
}

void budget_keep(struct budget *budget, struct reservation *reservation, size_t nbytes)
{
    if (reservation->held_nbytes <= nbytes)
        return;
    size_t freed_nbytes = reservation->held_nbytes - nbytes;
    pthread_mutex_lock(&budget->lock);
    reservation->held_nbytes = nbytes;
    budget->usage.reserved_nbytes -= freed_nbytes;
    budget->overtaken_nbytes -= reservation->overtook ? freed_nbytes : 0;
    serve_queue(budget);
    pthread_mutex_unlock(&budget->lock);
}
