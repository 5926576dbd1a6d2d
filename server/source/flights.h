/* The flights that are under way, and their transfers in libcurl. Only the fetching thread uses them. */
#pragma once

#include "server/source/flight.h"

struct flights {
    struct fetch_context context;
    CURLM *transfers;
    LIST_HEAD(, flight) running; /* Each is held. One that has ended stays while its transfer does. */
    struct flight *renewal;      /* The request for new S3 keys, if one is running. */
};

/* *flights has its context, and is otherwise zero. After a failure there is nothing to close. */
bool flights_open(struct flights *flights);
void flights_close(struct flights *flights);

/* The flight for this name, begun now if there was none; held, and with one more waiter. NULL on failure. */
struct flight *flights_join(struct flights *flights, struct remote_name name, const char *shown);

/* Moves the transfers on without blocking, and ends the flights that are done or late, or have no waiter. */
void flights_advance(struct flights *flights);
