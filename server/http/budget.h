/*
 * The `memory` setting, in two shares: one for request bodies, and one for pixels, replies, fonts and the
 * cache. Nobody waits for the first, and nobody who has some of the second waits for more, so there is no
 * deadlock. Any thread may call these.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <sys/queue.h>

#include "core/runtime/cache.h"

struct budget;

/* `cache` is borrowed, and shrunk to make room. NULL when memory runs out. */
struct budget *budget_create(size_t nbytes, size_t max_body, struct cache *cache);

/* Accepts NULL. */
void budget_free(struct budget *budget);

struct budget_usage {
    size_t body_share, body_nbytes;
    size_t work_share, reserved_nbytes;
    uint64_t granted_nbytes; /* All reservations so far, added up. */
    int waiting;
};
struct budget_usage budget_usage(struct budget *budget);

enum grant { GRANT_NOW, GRANT_LATER, GRANT_NEVER };

/*
 * Changes what a request holds of the bodies' share from *held to `nbytes`, or else changes nothing: here
 * GRANT_LATER means that the client may try again. Memory for bytes that are only `promised` is granted
 * while half of the share stays free, so that clients who send nothing cannot keep out those who do.
 */
enum grant budget_hold_body(struct budget *budget, size_t *held, size_t nbytes, bool promised);

/* The most that budget_hold_body, and budget_reserve, ever grant. */
size_t budget_largest_body(const struct budget *budget);
size_t budget_largest_reservation(const struct budget *budget);

/* Embedded in the caller's own struct. */
struct reservation {
    /* Called when one that had to wait is granted. Must neither block nor use the budget. */
    void (*granted)(struct reservation *reservation);

    /* The budget's own; zero at first. */
    TAILQ_ENTRY(reservation) link;
    size_t wanted_nbytes, held_nbytes;
    bool waiting, overtook;
};

/*
 * First come, first served; but one may overtake if that cannot delay the head of the queue. After
 * GRANT_LATER it waits in the queue, provided that it has a `granted`.
 */
enum grant budget_reserve(struct budget *budget, struct reservation *reservation, size_t nbytes);

/* True if it was still waiting, and now is never granted. */
bool budget_withdraw(struct budget *budget, struct reservation *reservation);

/* Moves up to `nbytes` of what a granted reservation holds into a new one. */
struct reservation reservation_split(struct reservation *reservation, size_t nbytes);

/* Gives back all but at most `nbytes`. */
void budget_keep(struct budget *budget, struct reservation *reservation, size_t nbytes);
