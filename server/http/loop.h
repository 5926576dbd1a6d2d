/*
 * An HTTP thread, with instances of libmicrohttpd that it runs itself, so that callbacks and the watchdog
 * need no locks. Other threads reach it only through the functions here.
 */
#pragma once

#include "server/http/connection.h"

/*
 * The library maps, fills and unmaps a large buffer for each connection, which is much of what a refusal
 * costs. So a connection that comes while the queue is full goes to a second instance, with small buffers.
 */
enum { LIBRARY_USUAL, LIBRARY_LEAN, LIBRARY_COUNT };

struct loop {
    struct connection_group group;
    atomic_bool finished; /* It has drained. */

    atomic_bool room_wanted; /* It has yet to answer loop_make_room. */

    /* Its thread's own. */
    struct MHD_Daemon *libraries[LIBRARY_COUNT];
    double next_watch;
    int mailbox[2];
    pthread_t thread;
};

/* Overwrites *loop. After a failure there is nothing to free. */
bool loop_start(struct loop *loop, struct service *service, struct error *error);

/* Takes over an accepted socket. */
void loop_adopt(struct loop *loop, int socket);

/* Has it close some idle connections, because clients wait to be accepted. */
void loop_make_room(struct loop *loop);

/* Has it finish its requests, stop those left at `end`, and then stop itself. A later call moves the end. */
void loop_drain(struct loop *loop, double end);

/* After loop_drain. */
void loop_join(struct loop *loop);

/* After loop_join, and once no worker can still be handing a connection back. */
void loop_free(struct loop *loop);
