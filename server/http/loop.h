/*
 * An HTTP thread, with an instance of libmicrohttpd that it runs itself, so that callbacks and the watchdog
 * need no locks. Other threads reach it only through the functions here.
 */
#pragma once

#include "server/http/connection.h"

struct loop {
    struct service *service;
    atomic_int load;      /* Its connections, with those on their way to it. */
    atomic_bool finished; /* It has drained. */

    /* Its thread's own. */
    LIST_HEAD(, connection) connections;
    double turn_began, drain_end; /* The second is INFINITY until a drain. */
    struct MHD_Daemon *library;
    int mailbox[2];
    pthread_t thread;
};

/* Overwrites *loop. After a failure there is nothing to free. */
bool loop_start(struct loop *loop, struct service *service, struct error *error);

/* Takes over an accepted socket. */
void loop_adopt(struct loop *loop, int socket);

/* Hands back a connection whose request was lent to the workers. */
void loop_return(struct loop *loop, struct connection *connection);

/* Has it finish its requests, stop those left at `end`, and then stop itself. A later call moves the end. */
void loop_drain(struct loop *loop, double end);

/* After loop_drain. */
void loop_join(struct loop *loop);

/* After loop_join, and once no worker can still be in loop_return. */
void loop_free(struct loop *loop);
